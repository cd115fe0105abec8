"""SIGTERM."""

import numpy as np
import pytest

import ocula
from faults import FaultyServer
from harness import NOT_SERVING, PIXEL, eventually, health, live_feed


def test_accepted_calls_finish_and_streams_are_told_to_retry(pool):
    with (
        FaultyServer(shutdown_grace="1m") as server,
        server.ready_client(retries=0) as client,
        server.channel() as channel,
        live_feed(PIXEL, PIXEL) as (frames, _),
    ):
        gallery = client.create_collection("gallery")
        gallery.add_many(np.zeros((2000, 1, 1), np.uint8))  # Far more pairs than buffers hold.
        pairs, flows = gallery.match_pairs(), client.flow_stream(frames)
        next(flows)
        watch = health(channel.unary_stream, "Watch")
        next(watch)
        next(pairs)

        with server.stalled(client, pool):
            server.process.terminate()
            assert next(watch).value == NOT_SERVING
            assert server.process.poll() is None
        for stream in (flows, pairs):
            with pytest.raises(ocula.UnavailableError) as raised:
                list(stream)
            assert raised.value.reason == "SHUTTING_DOWN"
        assert server.exit_status() == 0


def test_work_that_outlasts_the_grace_period_is_ended(pocl_only, pool, random):
    noise = random.integers(0, 256, (1024, 1024), np.uint8)
    flags = {"devices": "cpu", "shutdown_grace": "200ms", "max_compute_time": "10h"}
    with FaultyServer(env=pocl_only, **flags) as server, server.ready_client(retries=0) as client:
        call = pool.submit(client.block_flow, noise, noise.T, block=32, shift=2, max_range=128)
        eventually(lambda: server.metric("ocula_host_bytes") > 0)
        server.process.terminate()
        assert isinstance(call.exception(60), ocula.UnavailableError)
        assert server.exit_status() == 0


def test_a_call_that_comes_during_the_grace_period_is_told_to_retry(pool):
    with (
        FaultyServer(shutdown_grace="1m") as server,
        server.ready_client(retries=0) as client,
        server.channel() as channel,
    ):
        watch = health(channel.unary_stream, "Watch")
        next(watch)
        with server.stalled(client, pool):
            server.process.terminate()
            assert next(watch).value == NOT_SERVING
            with pytest.raises(ocula.Error) as raised:
                client.integral(PIXEL)
        assert server.exit_status() == 0
    assert raised.value.reason == "SHUTTING_DOWN", repr(raised.value)
