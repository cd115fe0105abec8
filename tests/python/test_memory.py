"""Memory stays bounded whatever callers do, and carries nothing from one to another."""

import gzip
import threading
from contextlib import ExitStack
from pathlib import Path

import grpc
import numpy as np
import pytest

import ocula
from faults import FaultyServer
from harness import PIXEL, SERVICE, Server, eventually
from ocula.v1.integral_pb2 import IntegralRequest
from ocula.v1.pipeline_pb2 import PipelineStreamRequest

MIB = 1 << 20
HOST_BYTES = 48 * MIB
# The buffers of the transport and the device, which on a CPU are the process's too.
ALLOWED_GROWTH = HOST_BYTES + 200 * MIB


@pytest.fixture(scope="module")
def server():
    flags = {"max_host_bytes": HOST_BYTES, "max_message_bytes": 20 * MIB, "max_batch_size": 1}
    with FaultyServer(**flags, stream_idle_timeout="2s") as running:
        yield running


@pytest.fixture(scope="module")
def shared_client(server):
    with server.ready_client(retries=100) as connected:
        yield connected


@pytest.fixture
def bounded(server, client):
    """Checks the most memory that the server took during the test, and that it lets go."""
    Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # The peak starts again.
    before = server.memory()
    yield
    assert server.memory("VmHWM") - before < ALLOWED_GROWTH
    eventually(lambda: server.metric("ocula_host_bytes") == 0)
    assert client.integral(PIXEL).sum[1, 1] == 7


def integral_request(height, width, **options):
    image = {"element_type": 1, "shape": [height, width], "data": bytes(height * width)}
    return IntegralRequest(image=image, options=options).SerializeToString()


@pytest.mark.parametrize("declared", ["its size", "nothing", "too little"])
def test_many_large_uploads(server, bounded, declared):
    request = integral_request(4000, 4000, region={"width": 1, "height": 1})
    sizes = {"its size": [len(request)], "nothing": [], "too little": [1]}[declared]
    metadata = [("ocula-request-bytes", str(size)) for size in sizes]
    with ExitStack() as stack:
        channels = [stack.enter_context(server.channel()) for _ in range(8)]
        with server.suffering("hold"):
            calls = [
                channel.unary_unary(SERVICE + "Integral").future(request, 60, metadata)
                for channel in channels * 5
            ]
            eventually(lambda: sum(call.done() for call in calls) > len(calls) // 2)
            assert 0 < server.metric("ocula_host_bytes") <= HOST_BYTES
        codes = {call.code() for call in calls}
    if declared == "too little":  # The transport ends those that overfill its buffers.
        codes.discard(grpc.StatusCode.RESOURCE_EXHAUSTED)
    assert codes == {grpc.StatusCode.OK, grpc.StatusCode.UNAVAILABLE}
    # Each upload that found no pinned block has asked for one. Warm-up's staging counts too.
    assert server.metric("ocula_device_memory_bytes", use="pinned") <= HOST_BYTES + 16 * MIB


@pytest.mark.parametrize("size", ["-1", "many"])
def test_a_declared_size_must_be_one(server, bounded, size):
    with server.channel() as channel, pytest.raises(grpc.RpcError) as raised:
        channel.unary_unary(SERVICE + "Integral")(
            integral_request(1000, 1000), 60, [("ocula-request-bytes", size)]
        )
    assert raised.value.code() is grpc.StatusCode.INVALID_ARGUMENT
    assert "ocula-request-bytes" in raised.value.details()


def test_compressed_messages_expand_only_as_far_as_the_limits(server, bounded):
    bomb = gzip.compress(bytes(2 * ALLOWED_GROWTH), 1)
    with server.channel() as channel:
        paths = [SERVICE + "Integral"] * 8 + ["/grpc.health.v1.Health/Check"] * 8
        calls = [
            channel.unary_unary(path).future(bomb, 60, [("ocula-request-bytes", "1")])
            for path in paths
        ]
        codes = [call.exception().code().name for call in calls]
    assert set(codes) <= {"RESOURCE_EXHAUSTED", "UNAVAILABLE"}
    assert "expands to over 65536 bytes" in calls[-1].details()


@pytest.mark.parametrize("chunked", ["0", "1"])
def test_replies_that_nobody_reads(server, bounded, chunked):
    request = integral_request(2000, 2000)  # Its reply is 16 MB.
    metadata = [("ocula-request-bytes", str(len(request))), ("ocula-chunked-reply", chunked)]
    refusals = server.metric("ocula_refusals_total")
    # Called as a stream, a method's reply is read only when asked for.
    with server.channel(bdp_probe=0) as channel:
        unread = []
        for _ in range(24):
            unread.append(channel.unary_stream(SERVICE + "Integral")(request, 300, metadata))
            assert server.metric("ocula_host_bytes") <= HOST_BYTES
        eventually(lambda: server.metric("ocula_refusals_total") > refusals)
        eventually(lambda: server.metric("ocula_host_bytes") == 0)


def test_a_streams_unread_results_are_counted(server, bounded):
    pixels = {"element_type": 1, "shape": [1000, 1000], "data": bytes(10**6)}
    step = {"name": "sums", "integral": {"image": {"value": "image"}}}
    opening = PipelineStreamRequest(options={"pipeline": {"steps": [step], "outputs": ["sums"]}})
    frame = PipelineStreamRequest(inputs=[{"name": "image", "tensor": pixels}])
    requests = (request.SerializeToString() for request in [opening, *[frame] * 20])
    with server.channel(bdp_probe=0) as channel:
        unread = channel.stream_stream(SERVICE + "PipelineStream")(requests, 300)
        # One result of 4 MB is being written, and three wait.
        eventually(lambda: server.metric("ocula_host_bytes") > 16e6)
        unread.cancel()


def computed(server):
    return server.metric("ocula_phase_seconds_count", phase="compute")


def test_slow_readers_cannot_drain_the_pinned_pool():
    request = integral_request(1000, 1000)  # Its reply is 4 MB.
    with (
        Server(max_host_bytes=16 * 10 * MIB, max_batch_size=1) as server,
        server.ready_client() as client,
        server.channel(bdp_probe=0) as channel,
    ):
        unread = []
        for count in range(1, 31):
            unread.append(channel.unary_stream(SERVICE + "Integral")(request, 300))
            # One at a time, since calls that are being computed need pinned memory too.
            eventually(lambda count=count: computed(server) == count)
        assert server.metric("ocula_host_bytes") > 30 * 4e6
        assert server.metric("ocula_device_memory_bytes", use="pinned") < 24 * MIB
        assert client.integral(np.ones((1000, 1000), np.uint8)).sum[-1, -1] == 10**6
        assert all(len(next(call)) > 4e6 for call in unread)


def test_an_upload_that_never_arrives_gives_its_room_back(server, bounded):
    finished = threading.Event()
    metadata = [("ocula-request-bytes", str(16 * MIB))]
    with server.channel() as channel:
        call = channel.stream_unary(SERVICE + "Integral").future(
            iter(finished.wait, True), 300, metadata
        )
        try:
            eventually(call.done)
        finally:
            finished.set()
    assert call.code() is grpc.StatusCode.CANCELLED
    assert "--stream_idle_timeout" in call.details()


def test_recycled_buffers_show_nothing_of_earlier_calls(client, random):
    secret = random.integers(1, 256, (300, 300), np.uint8)
    for height, width in [(1, 1), (3, 67), (65, 2), (130, 257)]:
        blank = np.zeros((height, width), np.uint8)
        for call in (
            lambda a: client.morphology(a, "gradient", ocula.diamond(9)),
            lambda a: client.integral(a, squared=True).sqsum,
            lambda a: client.flow(a, a[::-1], levels=1, iterations=1),
            lambda a: client.match(np.resize(a, (len(a), 128)), np.resize(a[::-1], (9, 128)), k=20)[
                "distance"
            ],
        ):
            call(secret)
            assert not call(blank).any()
