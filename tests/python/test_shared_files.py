"""Image files that reach the server through shared memory."""

import asyncio
from contextlib import ExitStack

import cv2
import grpc
import numpy as np
import pytest
from skimage import data

import ocula
from harness import SERVICE, Server, assert_same
from ocula.v1.integral_pb2 import IntegralRequest
from regions import MIB, Region

SQUARE = np.ones((3, 3), np.uint8)


@pytest.fixture(scope="module")
def server(shm_path):
    with Server(shm_socket=shm_path, max_host_bytes=64 * MIB) as running:
        yield running


@pytest.fixture
def image(random):
    return random.integers(0, 256, (500, 801), np.uint8)


def received(server, work):
    """The bytes that it sends through gRPC, and through shared memory."""

    def totals():
        return [server.metric("ocula_received_bytes_total", transport=t) for t in ("grpc", "shm")]

    before = totals()
    work()
    return np.subtract(totals(), before)


@pytest.mark.parametrize(("shm_socket", "copies"), [(None, [0, 1]), ("off", [1, 0])])
def test_any_buffer_gives_the_same_result_either_way(server, image, shm_socket, copies):
    file = cv2.imencode(".png", image)[1].ravel()
    with server.ready_client(shm_socket=shm_socket) as client:
        in_place = client.empty(file.size)
        in_place[:] = file
        for buffer in (
            file.tobytes(),
            bytearray(file),
            file[:, None],
            np.repeat(file, 2)[::2],
            in_place,
        ):

            def erode(buffer=buffer):
                eroded = client.morphology(ocula.Encoded(buffer), "erode")
                assert_same(eroded, cv2.erode(image, SQUARE))

            assert np.round(received(server, erode) / file.size, 1).tolist() == copies


def test_the_command_shares_its_files(server, command, tmp_path):
    path = tmp_path / "camera.bmp"
    cv2.imwrite(str(path), data.camera())
    sent = received(server, lambda: command("morph", "erode", path, "-o", "eroded.npy"))
    assert np.round(sent / path.stat().st_size, 1).tolist() == [0, 1]
    assert_same(np.load("eroded.npy"), cv2.erode(data.camera(), SQUARE))


def test_a_collection_takes_and_finds_files(client):
    file = ocula.Encoded(cv2.imencode(".bmp", data.camera())[1])
    photos = client.create_collection("photos", features={})
    photos.add_image(file)
    hits = photos.search(file)
    assert hits["image"].tolist() == [0]
    np.testing.assert_allclose(hits["matrix"][0], np.eye(3), atol=0.01)


def test_pages_and_errors(server, client, image):
    file = cv2.imencodemulti(".tiff", [image, ~image])[1]

    async def second_page():
        async with ocula.AsyncClient(server.address) as other:
            return await other.morphology(ocula.Encoded(file, page=1), "erode")

    assert_same(asyncio.run(second_page()), cv2.erode(~image, SQUARE))
    with pytest.raises(ocula.InvalidArgumentError, match=r"image\.encoded: .*page"):
        client.morphology(ocula.Encoded(file), "erode")
    with pytest.raises(ocula.InvalidArgumentError, match=r"image\.encoded: .*truncated"):
        client.morphology(ocula.Encoded(cv2.imencode(".png", image)[1][:-9999]), "erode")


def test_a_stream_may_refill_one_buffer(client, image):
    frames = [np.roll(image, n, 0) for n in range(20)]
    buffer = bytearray(cv2.imencode(".bmp", image)[1])

    def refilled():
        for frame in frames:
            buffer[:] = cv2.imencode(".bmp", frame)[1].tobytes()
            yield ocula.Encoded(buffer)

    p = ocula.Pipeline()
    p.output(eroded=p.morphology(p.input("frame"), "erode"))
    for outputs, frame in zip(client.stream(p, refilled()), frames, strict=True):
        assert_same(outputs["eroded"], cv2.erode(frame, SQUARE))


@pytest.mark.parametrize(
    ("offset", "length", "more", "code", "message"),
    [
        (-1, 4, {}, "INVALID_ARGUMENT", "image.shared_file.offset is -1"),
        (1, 80 * MIB, {}, "INVALID_ARGUMENT", "image.shared_file.offset is 1"),
        (0, 0, {}, "INVALID_ARGUMENT", "image.encoded: "),
        (0, 99, {"shape": [99]}, "INVALID_ARGUMENT", "shape"),
        (0, 99, {"hash": bytes(32)}, "INVALID_ARGUMENT", "hash"),
        (0, 80 * MIB, {}, "RESOURCE_EXHAUSTED", "max_host_bytes"),
    ],
)
def test_a_bad_range_is_refused(server, client, shm_path, offset, length, more, code, message):
    with ExitStack() as stack, server.channel() as channel:
        file = Region(stack, shm_path, 80 * MIB).range(offset, length)
        request = IntegralRequest(image={"shared_file": file, **more})
        with pytest.raises(grpc.RpcError) as raised:
            channel.unary_unary(SERVICE + "Integral")(request.SerializeToString(), 60)
    assert raised.value.code().name == code
    assert message in raised.value.details()
