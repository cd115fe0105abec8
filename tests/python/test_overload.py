"""Queues: filling, leaving, sharing and passing."""

import asyncio
import time

import cv2
import numpy as np
import pytest

import ocula
from faults import FaultyServer
from harness import PIXEL, Server, assert_same, eventually

QUEUE_SIZE = 8


@pytest.fixture(scope="module")
def server():
    with FaultyServer(max_queue_size=QUEUE_SIZE, max_batch_bytes=4 << 20) as running:
        yield running


@pytest.fixture(scope="module")
def shared_client(server):
    with server.ready_client(retries=0) as connected:
        yield connected


def test_a_full_queue_refuses_with_a_hint_and_clients_come_back(server, client, pool, monkeypatch):
    def refusals():
        return server.metric("ocula_refusals_total")

    with server.stalled(client, pool) as calls:
        calls += [pool.submit(client.integral, PIXEL) for _ in range(QUEUE_SIZE - 1)]
        eventually(lambda: server.queued() == QUEUE_SIZE)
        before = refusals()
        with pytest.raises(ocula.UnavailableError, match="max_queue_size") as raised:
            client.integral(PIXEL)
        assert raised.value.reason == "OVERLOADED"
        assert raised.value.retry_after > 0
        assert refusals() == before + 1

        monkeypatch.setattr(client, "retries", 100)
        calls.append(pool.submit(client.integral, PIXEL))
        eventually(lambda: refusals() >= before + 3)
        assert client.info().devices[0].ready
    assert server.queued() == 0


def test_cancelled_and_expired_calls_leave_the_queue_without_running(server, client, pool):
    def counts():
        handled = {"name": "grpc_server_handled_total", "grpc_method": "Morphology"}
        given_up = [server.metric(**handled, grpc_code=c) for c in ("Canceled", "DeadlineExceeded")]
        return server.metric("ocula_batch_size_count", operation="morphology"), sum(given_up)

    async def abandon():
        async with ocula.AsyncClient(server.address, retries=0) as other:
            call = asyncio.create_task(other.morphology(PIXEL, "erode"))
            await asyncio.to_thread(eventually, lambda: server.queued() == 2)
            call.cancel()
            with pytest.raises(ocula.DeadlineExceededError):
                await other.morphology(PIXEL, "erode", timeout=0.5)

    runs, given_up = counts()
    with server.stalled(client, pool) as calls:
        asyncio.run(abandon())
        eventually(lambda: server.open_calls() == len(calls))
        assert server.queued() == 1
    assert counts() == (runs, given_up + 2)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda c, a: c.morphology(a, "erode"), lambda a: cv2.erode(a, None)),
        (lambda c, a: c.integral(a).sum, cv2.integral),
    ],
    ids=["morphology", "integral"],
)
def test_waiting_requests_of_different_sizes_share_a_batch(
    server, client, pool, random, ours, theirs
):
    images = [random.integers(0, 256, (30 + 7 * i, 90 - i), np.uint8) for i in range(5)]
    with server.stalled(client, pool):
        calls = [pool.submit(lambda a: (ours(client, a), client.last_report), a) for a in images]
        eventually(lambda: server.queued() == 1 + len(images))
    for image, call in zip(images, calls, strict=True):
        result, report = call.result(60)
        assert_same(result, theirs(image))
        assert report.batch_size >= len(images)


def test_a_batch_stays_within_its_memory(server, client, pool):
    def batch_size():
        client.morphology(np.zeros((1200, 1200), np.uint8), "erode")  # 2.9 MB, with its result.
        return client.last_report.batch_size

    with server.stalled(client, pool):
        calls = [pool.submit(batch_size) for _ in range(5)]
        eventually(lambda: server.queued() == 1 + len(calls))
    assert [call.result(60) for call in calls] == [1] * len(calls)


@pytest.fixture(scope="module")
def on_the_cpu(pocl_only):
    with Server(pocl_only, devices="cpu", max_compute_time="10h") as running:
        yield running


def huge_flow(client, noise):
    return client.block_flow(noise, noise.T, block=32, shift=2, max_range=128, grid=8)


def huge_search(client, noise):
    rows = np.tile(noise.reshape(-1, 32), (30, 1))
    return client.match(rows, rows, norm="hamming")


@pytest.mark.parametrize("huge", [huge_flow, huge_search])
def test_small_calls_pass_huge_ones_and_cancelling_frees_the_device(on_the_cpu, pool, random, huge):
    server, noise = on_the_cpu, random.integers(0, 256, (1024, 1024), np.uint8)

    def cpu_seconds():
        return server.metric("process_cpu_seconds_total")

    def is_idle():
        before = cpu_seconds()
        time.sleep(0.3)
        return cpu_seconds() - before < 0.03

    with server.ready_client(timeout=60) as client, server.ready_client() as greedy:
        start = cpu_seconds()
        # More than a device has queues. Each would take minutes.
        calls = [pool.submit(huge, greedy, noise) for _ in range(4)]
        eventually(lambda: server.open_calls() == len(calls) and cpu_seconds() > start + 1)
        assert client.integral(PIXEL).sum[1, 1] == 7
        assert len(client.match(noise[:1, :32], noise[:9, :32], norm="hamming")) == 1
        assert not any(call.done() for call in calls)
    eventually(is_idle)
    assert server.open_calls() == 0
