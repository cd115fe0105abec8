"""The Python client through shared memory."""

import asyncio
import gc
import uuid

import cv2
import numpy as np
import pytest

import ocula
from faults import FaultyServer
from harness import Server, assert_same, eventually
from ocula._operations.morphology import morphology
from regions import is_shared

SQUARE = np.ones((3, 3), np.uint8)


@pytest.fixture(scope="module")
def server(shm_path):
    with FaultyServer(shm_socket=shm_path) as running:
        yield running


@pytest.fixture(scope="module")
def shared_client(server):
    with server.ready_client(shm_socket="off") as connected:
        yield connected


@pytest.fixture
def sharing(server, shm_path, client):
    with server.ready_client(shm_socket=shm_path) as connected:
        connected.empty(32 << 20)  # So that all of a test's calls are in one region.
        yield connected
    eventually(lambda: server.metric("ocula_shm_regions") == 0)


@pytest.fixture
def image(random):
    return random.integers(0, 256, (700, 901), np.uint8)


def test_every_operation_gives_the_same_results(client, sharing, image, random):
    rows = random.integers(0, 160, (900, 128)).astype(np.float32)
    big_endian = image.astype(">u2")[::-1, ::2]
    for call in (
        lambda c: c.morphology(image, "open", ocula.ellipse(5, 5)),
        lambda c: c.morphology(big_endian, "erode"),
        lambda c: c.morphology(image > 9, "erode"),
        lambda c: c.morphology(image, "erode", encoding="png"),
        lambda c: c.integral(image, squared=True).sqsum,
        lambda c: c.flow(image[:300], image[1:301], levels=1, iterations=1),
        lambda c: c.block_flow(image, image[::-1], max_range=1, cost=True)[1],
        lambda c: c.match_template(image, image[:9, :9], "sqdiff"),
        lambda c: c.match(rows, rows[::-1], k=30),
        lambda c: c.distance_matrix(rows, rows[:200]).distances,
    ):
        for _ in range(2):
            assert_same(call(sharing), call(client))
    assert is_shared(sharing.integral(image).sum)
    assert not is_shared(client.integral(image).sum)

    gallery = sharing.create_collection(str(uuid.uuid4()))
    for _ in range(2):
        assert gallery.add(rows, request_id="once") == 0
        assert_same(gallery.get(0).descriptors, rows)


def test_a_result_owns_its_range_until_its_last_view_is_freed(sharing, image):
    result = sharing.morphology(image, "erode")
    assert is_shared(result)
    assert result.flags.writeable
    assert result.flags.c_contiguous
    address, view = result.ctypes.data, result[5:].T
    del result
    for _ in range(4):
        assert sharing.morphology(~image, "erode").ctypes.data != address
    assert_same(view, cv2.erode(image, SQUARE)[5:].T)
    del view
    assert sharing.morphology(image, "erode").ctypes.data == address


def test_results_outlive_their_regions_and_client(server, shm_path, image):
    with server.ready_client(shm_socket=shm_path) as client:
        tables = [client.integral(image // (n + 1)).sum for n in range(30)]
        assert all(map(is_shared, tables))
        eventually(lambda: server.metric("ocula_shm_regions") == 1)
    gc.collect()
    for n, table in enumerate(tables):
        assert_same(table, cv2.integral(image // (n + 1)))


def filled(client, array):
    target = client.empty(array.shape, array.dtype)
    target[...] = array
    return target


def is_read_in_place(client, array):
    """Whether a request for it names the place where it lies."""
    call = client._describe(morphology, array, "erode")
    with client._stage(call, client._new_attempts()) as staged:
        start = staged.uses[0].region.mapping().address + call.request.image.shared.offset
    return start == array.ctypes.data


def test_an_input_in_shared_memory_is_not_copied(sharing, image):
    frame = sharing.empty(image.shape)
    for source in (image, ~image):
        cv2.flip(source, 0, dst=frame)
        twice = sharing.morphology(sharing.morphology(frame, "erode"), "erode")
        assert_same(twice, cv2.erode(source[::-1], SQUARE, iterations=2))
    assert is_read_in_place(sharing, frame)
    assert is_read_in_place(sharing, twice)
    assert not is_read_in_place(sharing, image)


def test_any_view_of_shared_memory_is_an_input(client, sharing, image):
    frame, wide = filled(sharing, image), filled(sharing, image.astype(">u2"))
    odd = frame.ravel()[1:400001].view(np.uint16).reshape(400, 500)
    for view in (
        frame[3:],
        frame[:, 1:],
        frame[::-1],
        frame.T,
        odd,
        wide,
        filled(sharing, image > 9),
    ):
        assert_same(sharing.morphology(view, "erode"), client.morphology(view, "erode"))
    assert_same(
        sharing.block_flow(frame, image, max_range=1), client.block_flow(image, image, max_range=1)
    )


def test_empty_keeps_its_region_open(server, sharing, image):
    frames = [filled(sharing, image + np.uint8(n)) for n in range(120)]
    assert all(map(is_shared, frames))
    assert server.metric("ocula_shm_regions") == 3
    assert is_read_in_place(sharing, frames[0])
    assert_same(sharing.integral(frames[5]).sum, cv2.integral(image + np.uint8(5)))


def test_empty_needs_no_shared_memory(client, sharing):
    for array in (client.empty((700, 901), "float32"), sharing.empty((0, 901), "float32")):
        assert (array.shape[1], array.dtype, is_shared(array)) == (901, np.float32, False)
    with pytest.raises(ocula.InvalidArgumentError, match="dtype holds object"):
        sharing.empty(100_000, object)


def test_a_stream_may_refill_one_array(client, sharing, image):
    frames = [image[n : n + 260, :333] for n in range(6)]
    buffer = sharing.empty((260, 333))
    refilled = (cv2.copyTo(frame, None, buffer) for frame in frames)
    options = {"levels": 1, "iterations": 1}
    assert_same(
        np.array(list(sharing.flow_stream(refilled, **options))),
        np.array(list(client.flow_stream(frames, **options))),
    )


def test_a_write_has_its_own_copy(sharing, random):
    """It may be made after its caller has given up, and has changed the array."""
    rows = filled(sharing, random.random((900, 128), np.float32))
    gallery = sharing.create_collection(str(uuid.uuid4()))
    after = sharing.empty(rows.shape, rows.dtype)
    next_range = after.ctypes.data
    del after
    gallery.add(rows)
    after = sharing.empty(rows.shape, rows.dtype)
    assert after.ctypes.data == next_range
    assert_same(after, rows)


def test_an_abandoned_range_is_not_used_again(server, sharing, image, pool):
    first = sharing.morphology(image, "erode").ctypes.data
    with server.suffering("hold"):
        with pytest.raises(ocula.DeadlineExceededError):
            sharing.morphology(image, "erode", timeout=0.3)
        later = pool.submit(sharing.morphology, ~image, "dilate")
    assert later.result(60).ctypes.data > first
    eventually(lambda: server.open_calls() == 0)
    assert_same(later.result(), cv2.dilate(~image, SQUARE))


def test_a_refused_call_gives_its_range_back(sharing, image):
    first = sharing.morphology(image, "erode").ctypes.data
    with pytest.raises(ocula.InvalidArgumentError, match="iterations"):
        sharing.morphology(image, "erode", iterations=-1)
    assert sharing.morphology(image, "erode").ctypes.data == first


def test_threads_share_a_client(sharing, image, pool):
    calls = [pool.submit(sharing.morphology, image + np.uint8(n), "erode") for n in range(48)]
    for n, call in enumerate(calls):
        assert_same(call.result(60), cv2.erode(image + np.uint8(n), SQUARE))


def test_streams_and_asyncio(server, shm_path, client, sharing, image):
    frames = [image[n : n + 260, :333] for n in range(6)]
    options = {"levels": 1, "iterations": 1}
    expected = list(client.flow_stream(frames, **options))

    async def run():
        async with ocula.AsyncClient(server.address, shm_socket=shm_path) as other:
            flows = [flow async for flow in other.flow_stream(frames[:-1], **options)]
            return [*flows, await other.flow(*frames[-2:], **options)]

    for flows in (list(sharing.flow_stream(frames, **options)), asyncio.run(run())):
        assert all(map(is_shared, flows))
        assert_same(np.array(flows), np.array(expected))


def test_a_wrong_socket_is_an_error(server, client, image, tmp_path):
    with (
        ocula.Client(server.address, shm_socket=tmp_path / "none") as lost,
        pytest.raises(ocula.UnavailableError, match="running with that --shm_socket"),
    ):
        lost.integral(image)


def test_calls_go_on_without_it_when_the_server_has_no_room(shm_path, image):
    with (
        Server(shm_socket=shm_path + "2", max_shm_bytes=1000) as server,
        server.ready_client(shm_socket=shm_path + "2") as client,
    ):
        assert client.info().limits.max_shm_bytes == 1000
        assert_same(client.integral(image).sum, cv2.integral(image))
        assert not is_shared(client.empty(image.shape))


def test_another_servers_regions_and_a_restart(server, shm_path, image):
    address = f"unix:{shm_path}.grpc"
    with (
        ocula.Client(address, shm_socket=shm_path + "3") as client,
        ocula.Client(address, shm_socket=shm_path) as confused,
    ):
        frames = []
        for _ in range(2):
            with Server(listen=address, shm_socket=shm_path + "3"):
                client.wait_until_ready(300)
                assert is_shared(client.integral(image).sum)
                confused.wait_until_ready(300)
                frames += [image, filled(client, image), filled(confused, image)]
                for frame in frames:
                    assert_same(client.integral(frame).sum, cv2.integral(image))
                    assert_same(confused.integral(frame).sum, cv2.integral(image))
