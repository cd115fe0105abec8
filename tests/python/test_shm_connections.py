"""The Python client's calls on the shared-memory socket."""

import asyncio
from contextlib import ExitStack
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

import ocula
from faults import FaultyServer
from harness import assert_same, eventually
from regions import offer

CONNECTIONS = "ocula_shm_call_connections"
IMAGE = np.random.default_rng(0).integers(0, 256, (700, 901), np.uint8)
SUMS = cv2.integral(IMAGE)


@pytest.fixture(scope="module")
def server(shm_path):
    with FaultyServer(shm_socket=shm_path) as running:
        yield running


def prime(client):
    """The first call shows that the client may reach the server. The second connects."""
    client.empty(16 << 20)  # So that both use one region.
    for _ in range(2):
        assert_same(client.integral(IMAGE).sum, SUMS)


@pytest.fixture
def sharing(server, shm_path):
    with server.ready_client(shm_socket=shm_path) as client:
        prime(client)
        assert server.metric(CONNECTIONS) == 1
        yield client
    eventually(lambda: server.metric(CONNECTIONS) == 0)


def start_and_hold(server, start):
    held = server.strikes("hold")
    call = start()
    eventually(lambda: server.strikes("hold") > held)
    return call


def test_one_connection_carries_results_that_do_not_fit_and_errors(server, sharing):
    assert_same(sharing.integral(IMAGE, squared=True).sqsum, cv2.integral2(IMAGE)[1])
    with ocula.log_id("job-7"), pytest.raises(ocula.InvalidArgumentError) as raised:
        sharing.morphology(IMAGE, "erode", iterations=-1)
    assert raised.value.log_id == "job-7"
    assert "iterations is -1" in str(raised.value)
    assert server.metric(CONNECTIONS) == 1


def test_a_request_too_large_for_a_packet_goes_through_grpc(sharing, random, monkeypatch):
    serialize = Mock(wraps=sharing._serialize)
    monkeypatch.setattr(sharing, "_serialize", serialize)
    small = random.integers(0, 256, (5, 200, 200), np.uint8)
    matches = sharing.match(np.tile(small[3], (2, 1)), list(small), norm="hamming")
    assert set(matches["image"]) == {3}
    serialize.assert_called_once()


def test_a_late_answer_is_not_taken_for_the_next(server, sharing):
    with server.suffering("hold"), pytest.raises(ocula.DeadlineExceededError):
        sharing.integral(~IMAGE, timeout=0.2)
    prime(sharing)


def test_closing_cancels_a_call(server, sharing, pool):
    with server.suffering("hold"):
        call = start_and_hold(server, lambda: pool.submit(sharing.integral, IMAGE))
        sharing.close()
        assert isinstance(call.exception(60), ocula.CancelledError)


def test_asyncio_waits_without_blocking_its_loop(server, shm_path):
    async def run():
        async with ocula.AsyncClient(server.address, shm_socket=shm_path) as client:
            client.empty(32 << 20)
            await client.integral(IMAGE)
            with server.suffering("hold"):
                calls = [asyncio.create_task(client.integral(IMAGE)) for _ in range(2)]
                with pytest.raises(ocula.DeadlineExceededError):
                    await client.integral(~IMAGE, timeout=0.2)
                assert server.metric(CONNECTIONS) >= 2
                calls.pop().cancel()
            assert_same((await calls[0]).sum, SUMS)
            assert_same((await client.integral(IMAGE)).sum, SUMS)

    asyncio.run(run())
    eventually(lambda: server.metric(CONNECTIONS) == server.open_calls() == 0)


def test_a_list_of_replicas_keeps_to_grpc(server, shm_path):
    with ocula.Client(f"{server.address},{server.address}", shm_socket=shm_path) as client:
        client.wait_until_ready(300)
        prime(client)
        assert server.metric(CONNECTIONS) == 0


def test_calls_go_on_when_the_server_has_no_more_connections(server, shm_path, sharing):
    region = sharing._shared_memory.regions._regions[-1]
    greeting = f"ocula/1 calls {region.handle}".encode()
    with ExitStack() as stack, server.ready_client(shm_socket=shm_path, retries=0) as other:
        while offer(stack, shm_path, [], greeting)[1] == "ok ":
            pass
        prime(other)


def test_a_call_that_loses_its_server_is_not_a_servers_refusal(shm_path, pool):
    with (
        FaultyServer(shm_socket=shm_path + "2") as server,
        server.ready_client(shm_socket=shm_path + "2", retries=0) as client,
    ):
        prime(client)
        server.turn_on("hold")
        call = start_and_hold(server, lambda: pool.submit(client.integral, IMAGE))
        server.kill()
        error = call.exception(60)
    assert isinstance(error, ocula.UnavailableError)
    assert "went away" in str(error)
    assert error.reason == error.log_id == ""
