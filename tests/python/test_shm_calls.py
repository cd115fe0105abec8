"""Calls on the shared-memory socket, as shm_call.proto describes them."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import cv2
import grpc
import numpy as np
import pytest

from faults import FaultyServer
from harness import NOT_SERVING, PIXEL, SERVICE, assert_same, eventually
from ocula.v1.integral_pb2 import IntegralRequest, IntegralResponse
from ocula.v1.shm_call_pb2 import ShmAnswer, ShmCall
from regions import MIB, Region, offer

TOKEN = {"authorization": "Bearer reader-51be07"}
CONNECTIONS = "ocula_shm_call_connections"
MOST_PACKET_BYTES = 65_536
OK, INVALID, LATE, DENIED, EXHAUSTED, UNIMPLEMENTED, UNAUTHENTICATED = 0, 3, 4, 7, 8, 12, 16


@pytest.fixture(scope="module")
def flags():
    with tempfile.TemporaryDirectory() as folder:
        (tokens := Path(folder, "tokens")).write_text("reader-51be07 read")
        yield {"shm_socket": f"{folder}/shm", "token_file": tokens}


@pytest.fixture(scope="module")
def server(flags):
    with FaultyServer(**flags) as running:
        running.ready_client().close()
        yield running


@pytest.fixture
def stack(server):
    with ExitStack() as opened:
        yield opened
    eventually(lambda: server.metric(CONNECTIONS) == 0)
    assert server.open_calls() == server.metric("ocula_host_bytes") == 0


def name_over_grpc(server, region, metadata):
    request = IntegralRequest(image=region.put(PIXEL)).SerializeToString()
    with server.channel() as channel:
        channel.unary_unary(SERVICE + "Integral")(request, 300, list(metadata.items()))


def ask_for_calls(stack, path, region):
    return offer(stack, path, [], f"ocula/1 calls {region.handle}".encode())


class ShmConnection:
    def __init__(self, server, stack, path):
        self.region = Region(stack, path)
        name_over_grpc(server, self.region, TOKEN)
        self.socket, verdict = ask_for_calls(stack, path, self.region)
        assert verdict == "ok "

    def send(self, image=PIXEL, **changes):
        request = IntegralRequest(image=self.region.put(image)).SerializeToString()
        fields = {"method": SERVICE + "Integral", "metadata": TOKEN, "request": request}
        self.socket.send(ShmCall(**{**fields, **changes}).SerializeToString())

    def receive(self):
        packet = self.socket.recv(MIB)
        assert 0 < len(packet) <= MOST_PACKET_BYTES
        return packet

    def answer(self):
        return ShmAnswer.FromString(self.receive())

    def sums(self):
        answer = self.answer()
        assert answer.code == OK
        reply = bytearray(answer.reply)
        while len(reply) < answer.following_bytes:
            reply += self.receive()
        table = IntegralResponse.FromString(bytes(reply)).sum
        return np.frombuffer(table.data, np.int32).reshape(table.shape)


@pytest.fixture
def connection(server, stack, flags):
    return ShmConnection(server, stack, flags["shm_socket"])


def test_replies_of_every_size_come_whole(connection, random):
    for width in (1, *range(8040, 8200, 8), 300_000 // 8):
        connection.send(image := random.integers(0, 256, (1, width), np.uint8))
        assert_same(connection.sums(), cv2.integral(image))


def test_a_caller_must_first_have_been_let_in_over_grpc(server, stack, flags):
    path = flags["shm_socket"]
    region = Region(stack, path)
    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        name_over_grpc(server, region, {})
    assert ask_for_calls(stack, path, region)[1].startswith("error calls need the handle")
    name_over_grpc(server, region, TOKEN)
    assert ask_for_calls(stack, path, region)[1] == "ok "
    region.connection.close()
    eventually(lambda: ask_for_calls(stack, path, region)[1].startswith("error "))


@pytest.mark.parametrize(
    ("changes", "code", "text"),
    [
        ({"metadata": {}}, UNAUTHENTICATED, "token"),
        ({"method": SERVICE + "CreateCollection"}, DENIED, "read"),
        ({"method": SERVICE + "FlowStream"}, UNIMPLEMENTED, "no unary method"),
        ({"method": "x" * 60_000}, UNIMPLEMENTED, "no unary method"),
        ({"request": b"\xff"}, INVALID, "IntegralRequest"),
        ({"request": b""}, INVALID, "image"),
        ({"request": bytes(MOST_PACKET_BYTES)}, EXHAUSTED, "use gRPC"),
        ({"timeout": {"seconds": -(2**63)}}, LATE, "deadline"),
    ],
)
def test_a_bad_call_is_refused_and_the_next_is_served(connection, changes, code, text):
    connection.send(**changes)
    answer = connection.answer()
    assert answer.code == code
    assert text in answer.message.decode()
    connection.send(timeout={"seconds": 2**63 - 1})
    assert connection.sums()[1, 1] == 7


def test_any_packet_is_answered(connection, random):
    good = ShmCall(method=SERVICE + "Integral", metadata=TOKEN).SerializeToString()
    for packet in (good + b"\x78\x01", *(random.bytes(n) for n in range(1, 200))):
        connection.socket.send(packet)
        assert connection.answer().code in (INVALID, UNIMPLEMENTED)


def test_an_error_has_grpcs_trailers(connection):
    lost = {**connection.region.put(PIXEL), "shared": {"region": "0", "length": 1}}
    request = IntegralRequest(image=lost).SerializeToString()
    connection.send(request=request, metadata={**TOKEN, "x-request-id": "job-7"})
    assert connection.answer().trailers == {
        "ocula-error-reason": "UNKNOWN_REGION",
        "x-request-id": "job-7",
    }


@pytest.mark.parametrize(
    "misdeed", [lambda connection: connection.socket.close(), ShmConnection.send]
)
def test_leaving_or_speaking_out_of_turn_cancels_the_call(server, connection, misdeed):
    def cancelled():
        return server.metric("grpc_server_handled_total", grpc_code="Canceled")

    before, held = cancelled(), server.strikes("hold")
    with server.suffering("hold"):
        connection.send()
        eventually(lambda: server.strikes("hold") > held)
        misdeed(connection)
        time.sleep(0.2)  # Nothing shows that the server has noticed until the device lets go.
    eventually(lambda: cancelled() == before + 1)


def test_connections_are_limited(server, stack, flags, connection):
    def verdict():
        return ask_for_calls(stack, flags["shm_socket"], connection.region)[1]

    assert [verdict() for _ in range(63)] == ["ok "] * 63
    assert verdict().startswith("full ")
    connection.socket.close()
    eventually(lambda: verdict() == "ok ")


def test_an_idle_connection_is_ended(server, connection):
    eventually(lambda: server.metric(CONNECTIONS) == 0)
    with pytest.raises(BrokenPipeError):
        connection.send()


def test_a_caller_that_does_not_read_is_dropped(flags):
    path = flags["shm_socket"] + "2"
    with (
        FaultyServer(**{**flags, "shm_socket": path}, stream_idle_timeout="300ms") as server,
        ExitStack() as stack,
    ):
        server.ready_client().close()
        (connection := ShmConnection(server, stack, path)).send(np.ones((1000, 1000), np.uint8))
        assert connection.answer().following_bytes > 4_000_000
        eventually(lambda: server.metric("ocula_host_bytes") == server.metric(CONNECTIONS) == 0)


def test_stopping_answers_the_call_that_is_under_way(flags):
    path = flags["shm_socket"] + "3"
    with (
        FaultyServer(**{**flags, "shm_socket": path}, shutdown_grace="10m") as server,
        ExitStack() as stack,
    ):
        server.ready_client().close()
        busy, idle = ShmConnection(server, stack, path), ShmConnection(server, stack, path)
        with server.suffering("hold"):
            busy.send(image := np.ones((700, 700), np.uint8))
            eventually(lambda: server.strikes("hold"))
            server.process.terminate()
            eventually(lambda: server.health() == NOT_SERVING)
            idle.send()
            assert idle.answer().trailers["ocula-error-reason"] == "SHUTTING_DOWN"
        assert_same(busy.sums(), cv2.integral(image))
        assert server.exit_status() == 0
