"""Shared memory as service.proto describes it, from a caller that has no Ocula client."""

import fcntl
import os
import socket
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

import cv2
import grpc
import numpy as np
import pytest

from faults import FaultyServer
from harness import PIXEL, SERVICE, Server, assert_same, eventually, refusal
from ocula.v1.flow_pb2 import FlowRequest
from ocula.v1.integral_pb2 import IntegralRequest, IntegralResponse
from ocula.v1.morphology_pb2 import MorphologyRequest
from regions import MIB, Region, memfd, offer


@pytest.fixture(scope="module")
def server(shm_path):
    with FaultyServer(shm_socket=shm_path, max_shm_regions=3, max_shm_bytes=40 * MIB) as running:
        yield running


@pytest.fixture
def stack(server, client):
    with ExitStack() as opened:
        yield opened
    eventually(lambda: server.metric("ocula_shm_regions") == 0)
    assert server.metric("ocula_shm_bytes") == 0
    assert client.integral(PIXEL).sum[1, 1] == 7


@pytest.fixture
def method(server, stack):
    channel = stack.enter_context(server.channel())
    return lambda name, reply=None: channel.unary_unary(
        SERVICE + name, lambda request: request.SerializeToString(), reply and reply.FromString
    )


def failure(call, request):
    with pytest.raises(grpc.RpcError) as raised:
        call(request, 300)
    return raised.value


@pytest.mark.parametrize("width", [7, 640, 701])
@pytest.mark.parametrize("offset", [0, 3])
def test_results_go_in_their_room_and_nowhere_else(stack, shm_path, method, random, width, offset):
    region, image = Region(stack, shm_path), random.integers(0, 256, (600, width), np.uint8)
    region.bytes[:] = 0xA5
    # It has room for the sums, and not for the squares too.
    start, room = MIB + offset, 601 * (width + 1) * 8
    request = IntegralRequest(
        image=region.put(image, offset=offset),
        options={"squared": True},
        output={"shared": region.range(start, room)},
    )
    before = region.bytes.copy()
    reply = method("Integral", IntegralResponse)(request, 300)
    shared = [each for each in (reply.sum, reply.squared_sum) if each.HasField("shared")]
    assert [each.shared.offset for each in shared] == [start]
    for tensor, expected in zip((reply.sum, reply.squared_sum), cv2.integral2(image), strict=True):
        if tensor.HasField("shared"):
            assert_same(region.get(tensor, expected.dtype), expected)
        else:
            assert tensor.data == expected.tobytes()
    written = slice(start, start + shared[0].shared.length)
    region.bytes[written] = before[written]
    assert_same(region.bytes, before)


def test_padded_rows(stack, shm_path, method, random):
    region, padded = Region(stack, shm_path), random.integers(0, 256, (500, 1024), np.uint8)
    image = {**region.put(padded), "shape": [500, 999], "row_stride": 1024}
    reply = method("Integral", IntegralResponse)(IntegralRequest(image=image), 300)
    assert reply.sum.data == cv2.integral(padded[:, :999]).tobytes()


@pytest.mark.parametrize(
    ("offset", "length"),
    [(-1, 4), (0, -1), (8 * MIB - 3, 4), (8 * MIB + 1, 0), (2**63 - 1, 4), (4, 2**63 - 1)],
)
def test_every_range_is_checked(stack, shm_path, method, offset, length):
    region = Region(stack, shm_path)
    good, bad = region.put(np.ones((2, 2), np.uint8)), region.range(offset, length)
    for field, request in {
        "image": IntegralRequest(image={**good, "shared": bad}),
        "output": IntegralRequest(image=good, output={"shared": bad}),
    }.items():
        error = failure(method("Integral"), request)
        assert error.code() is grpc.StatusCode.INVALID_ARGUMENT
        assert error.details().startswith(f"{field}.shared.offset is {offset} and length is")


def test_a_range_must_hold_its_tensor(stack, shm_path, method):
    image = {**Region(stack, shm_path).put(np.ones((2, 2), np.uint8)), "shape": [2, 3]}
    assert "needs 6" in failure(method("Integral"), IntegralRequest(image=image)).details()


def test_a_handle_is_a_secret_that_ends_with_its_connection(server, stack, shm_path, method):
    region, other = Region(stack, shm_path), Region(stack, shm_path)
    assert len(region.handle) == 32
    assert sum(a != b for a, b in zip(region.handle, other.handle, strict=True)) > 16
    request = IntegralRequest(image=region.put(PIXEL))
    method("Integral")(request, 300)
    region.connection.close()
    eventually(lambda: server.metric("ocula_shm_regions") == 1)
    error = failure(method("Integral"), request)
    assert error.code() is grpc.StatusCode.NOT_FOUND
    assert ("ocula-error-reason", "UNKNOWN_REGION") in error.trailing_metadata()
    assert region.handle not in error.details() + server.log


def ordinary_file():
    with tempfile.TemporaryFile() as file:
        file.truncate(MIB)
        return os.dup(file.fileno())


@pytest.mark.parametrize(
    ("make", "text"),
    [
        (lambda: [memfd(MIB, seals=0)], "could shrink"),
        (lambda: [memfd(MIB, seals=fcntl.F_SEAL_GROW)], "could shrink"),
        (lambda: [memfd(MIB, fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_WRITE)], "cannot be mapped"),
        (lambda: [memfd(0)], "empty"),
        (lambda: [ordinary_file()], "memfd"),
        (lambda: [os.eventfd(0)], "not a memfd"),
        (list, "one descriptor"),
        (lambda: [memfd(MIB) for _ in range(5)], "one descriptor"),
    ],
)
def test_unsafe_descriptors_are_refused_and_closed(server, stack, shm_path, make, text):
    connection, answer = offer(stack, shm_path, make())
    assert answer.startswith("error ")
    assert text in answer
    assert connection.recv(1) == b""
    links = Path(f"/proc/{server.process.pid}/fd").iterdir()
    assert not [link for link in links if "memfd:test" in os.path.realpath(link)]


def test_a_name_is_never_opened(stack, shm_path):
    assert offer(stack, shm_path, [memfd(MIB)], b"/dev/shm/x")[1].startswith(
        "error the first message"
    )


def test_regions_are_limited_in_size_and_number(stack, shm_path):
    assert offer(stack, shm_path, [memfd(1 << 40)])[1].endswith(f"max_shm_bytes is {40 * MIB}")
    regions = [Region(stack, shm_path, 13 * MIB) for _ in range(3)]
    assert (
        offer(stack, shm_path, [memfd(1)])[1]
        == "full there are too many regions; max_shm_regions is 3"
    )
    regions.pop().connection.close()
    eventually(lambda: "max_shm_bytes" in offer(stack, shm_path, [memfd(15 * MIB)])[1])
    Region(stack, shm_path, 14 * MIB)


def test_a_caller_that_dies_in_mid_call(server, stack, shm_path, method):
    region = Region(stack, shm_path)
    image = region.put(np.ones((900, 900), np.uint8))
    request = IntegralRequest(image=image, output={"shared": region.range(MIB, 7 * MIB)})
    with server.suffering("hold"):
        held = server.strikes("hold")
        call = method("Integral").future(request, 300)
        eventually(lambda: server.strikes("hold") > held)
        call.cancel()
        region.connection.close()
        del region
        assert server.metric("ocula_shm_regions") == 1, "the device may still write there"


def test_bytes_that_change_in_mid_call_harm_nothing(stack, shm_path, method):
    region, over = Region(stack, shm_path), threading.Event()
    image = region.put(np.zeros((64, 64), np.uint8))
    # What the server checks and then relies on: points, rectangles and an element.
    points = region.put(np.zeros((20_000, 2), np.float32), 8, offset=MIB)
    rectangles = region.put(np.ones((10_000, 4), np.int32), 5, offset=MIB)
    mask = region.put(np.ones((31, 31), np.uint8), offset=MIB)

    def scribble():
        words = region.bytes[MIB : MIB + 160_000].view(np.int32)
        while not over.is_set():
            for value in (1, -1, 1, 0x7F7FFFFF, 1, 0):
                words[:] = value

    requests = {
        "Flow": FlowRequest(first=image, second=image, result={"points": points}),
        "Integral": IntegralRequest(image=image, options={"rectangles": rectangles}),
        "Morphology": MorphologyRequest(
            image=image, options={"operation": 1, "element": {"mask": mask}}
        ),
    }
    (scribbler := threading.Thread(target=scribble)).start()
    try:
        codes = {method(name).future(requests[name], 300).code() for name in [*requests] * 25}
    finally:
        over.set()
        scribbler.join()
    assert codes == {grpc.StatusCode.OK, grpc.StatusCode.INVALID_ARGUMENT}


def test_the_socket_replaces_only_a_dead_one(server, shm_path, tmp_path):
    assert "--shm_socket" in refusal(shm_socket=shm_path)
    (precious := tmp_path / "file").write_text("kept")
    assert "--shm_socket" in refusal(shm_socket=precious)
    assert precious.read_text() == "kept"
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as dead:
        dead.bind(shm_path + "2")
    with Server(shm_socket=shm_path + "2"), ExitStack() as stack:
        Region(stack, shm_path + "2")
    assert not Path(shm_path + "2").exists()
