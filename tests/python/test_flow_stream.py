"""Flow streams through a real server."""

import asyncio
import itertools
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ocula
from harness import Server, assert_same, eventually, live_feed
from ocula.v1.flow_stream_pb2 import FlowStreamRequest

QUICK = {"levels": 0, "iterations": 1}


def settled(count):
    """The value of `count()` once it has stopped growing."""
    seen = -1
    while seen != (seen := count()):
        time.sleep(1)
    return seen


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("farneback", {}),
        ("farneback", {"fast_pyramids": True, "grid": 4, "dtype": "int16", "confidence": True}),
        ("farneback", {"window": "gaussian", "points": [(3.5, 9), (100, 50)]}),
        ("block", {"block": 8, "max_range": 5, "cost": True}),
        ("block", {"regions": [(0, 0, 50, 50), (40, 30, 99, 99)]}),
    ],
)
def test_a_stream_equals_single_calls(client, video, method, options):
    single = client.flow if method == "farneback" else client.block_flow
    results = client.flow_stream(video, method=method, **options)
    for result, pair in zip(results, itertools.pairwise(video), strict=True):
        np.testing.assert_equal(result, single(*pair, **options))


@pytest.mark.parametrize(
    ("method", "options"), [("farneback", {"iterations": 1}), ("block", {"max_range": 1})]
)
def test_a_warm_start_is_the_last_flow_as_the_initial_one(client, video, method, options):
    single = client.flow if method == "farneback" else client.block_flow
    flow = None
    results = client.flow_stream(video, method=method, warm_start=True, **options)
    for result, pair in zip(results, itertools.pairwise(video), strict=True):
        flow = single(*pair, initial_flow=flow, **options)
        assert_same(result, flow)
    assert not np.array_equal(flow, single(*video[-2:], **options))


def test_bad_frames_get_their_own_errors(client, video):
    frames = [
        None,
        video[0],
        video[1][:50],
        video[1][..., :2],
        video[1].astype("u2"),
        video[2],
    ]
    replies = list(client.flow_replies(ocula.Frame(-10 * i, f) for i, f in enumerate(frames)))
    assert [reply.frame_id for reply in replies] == [0, -10, -20, -30, -40, -50]
    assert [reply.previous_frame_id for reply in replies] == [None] * 5 + [-10]
    assert (replies[1].error, replies[1].result) == (None, None)
    for index, text in [
        (0, "is None"),
        (2, "160x50 and the last good one is 160x120"),
        (3, "channels"),
        (4, "type"),
    ]:
        assert isinstance(replies[index].error, ocula.InvalidArgumentError)
        assert text in str(replies[index].error)
    assert_same(replies[5].result, client.flow(video[0], video[2]))
    with pytest.raises(ocula.InvalidArgumentError, match="frame 1: frame is 160x50"):
        list(client.flow_stream(frames[1:]))


def test_bad_options_end_the_stream(server, client, video):
    with pytest.raises(ocula.InvalidArgumentError, match="win_size"):
        next(client.flow_replies(video, win_size=0))
    twice = [FlowStreamRequest(options={"warm_start": True}).SerializeToString()] * 2
    with server.channel() as channel:
        call = channel.stream_stream("/ocula.v1.OculaService/FlowStream")(iter(twice))
        assert "only a stream's first" in call.details()


def test_short_streams_have_no_flow(client, video):
    assert list(client.flow_stream([])) == list(client.flow_stream(video[:1])) == []


def test_the_callers_own_exception_comes_after_the_replies(client, video):
    def frames():
        yield from video[:2]
        raise OSError("the camera is unplugged")

    results = client.flow_stream(frames())
    assert next(results).shape == (120, 160, 2)
    with pytest.raises(OSError, match="unplugged"):
        next(results)


def test_a_live_stream_drops_late_frames_and_says_so(server, client, video):
    before = server.metric("ocula_stream_frames_total", outcome="dropped")
    options = {"iterations": 100, "win_size": 101}
    replies = list(client.flow_replies(video * 40, max_wait=0.02, grid=40, **options))
    assert [reply.frame_id for reply in replies] == list(range(len(video) * 40))
    kept = [reply for reply in replies if not reply.dropped]
    assert 0 < len(kept) < len(replies)
    assert [reply.previous_frame_id for reply in kept[1:]] == [
        reply.frame_id for reply in kept[:-1]
    ]
    assert server.metric("ocula_stream_frames_total", outcome="dropped") - before == len(
        replies
    ) - len(kept)
    assert not any(reply.dropped for reply in client.flow_replies(video, max_wait=3600))


def test_frames_of_many_streams_share_batches(client, video):
    def run(offset):
        frames = [frame[offset:] for frame in video]
        return frames, list(client.flow_replies(frames, iterations=30))

    with ThreadPoolExecutor(16) as pool:
        streams = list(pool.map(run, range(16)))
    assert max(reply.report.batch_size for _, replies in streams for reply in replies[1:]) > 1
    for frames, replies in streams:
        assert_same(replies[-1].result, client.flow(*frames[-2:], iterations=30))


def test_a_slow_reader_holds_the_sender_back(client, random):
    frame = random.integers(0, 256, (1000, 1000), np.uint8)
    sent = []
    results = client.flow_stream((sent.append(i) or frame for i in range(500)), **QUICK)
    next(results)
    held_at = settled(lambda: len(sent))
    assert held_at < 100
    assert len(list(itertools.islice(results, held_at + 1))) == held_at + 1
    results.close()


@pytest.fixture(scope="module")
def tight():
    """A server whose resident memory holds three 1000x1000 frames at most."""
    with (
        Server(max_device_bytes=256 << 20, stream_idle_timeout="2s") as server,
        server.ready_client() as client,
    ):
        frames = [np.zeros((1000, 1000), np.uint8)] * 5
        client.flow(frames[0][:500], frames[0][:500], grid=2, **QUICK)
        yield server, client, frames
        eventually(lambda: server.metric("ocula_open_streams") == 0)
        assert len(list(client.flow_stream(frames, levels=0, iterations=0, grid=100))) == 4


def test_closed_and_abandoned_streams_free_their_memory(tight):
    server, client, frames = tight
    for _ in range(4):
        assert len(list(client.flow_stream(frames, grid=100, **QUICK))) == 4
        results = client.flow_stream(itertools.cycle(frames), grid=100, **QUICK)
        next(results)
        results.close()
        eventually(lambda: server.metric("ocula_open_streams") == 0)


def test_a_stream_outlasts_the_idle_timeout_while_its_caller_lives(tight):
    server, frame = tight[0], np.zeros((400, 500), np.uint8)
    with server.ready_client(retries=0) as client, live_feed(frame, frame) as (feed, add):
        paused = client.flow_stream(feed, grid=100, **QUICK)
        unread = client.flow_stream([frame] * 40, **QUICK)
        next(paused), next(unread)
        time.sleep(5)
        add(frame), add(None)
        assert (len(list(paused)), len(list(unread))) == (1, 38)


def test_a_caller_that_stops_answering_loses_its_stream(tight):
    server, _, _ = tight
    program = (
        "import numpy, ocula, time\n"
        "def frames():\n"
        "    yield from numpy.ones((2, 64, 64), 'u1')\n"
        "    time.sleep(300)\n"
        f"for _ in ocula.Client({server.address!r}).flow_stream(frames()):\n"
        "    print(flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as caller:
        try:
            caller.stdout.readline()
            caller.send_signal(signal.SIGSTOP)
            assert server.metric("ocula_open_streams") == 1
            eventually(lambda: server.metric("ocula_open_streams") == 0)
        finally:
            caller.kill()


def test_a_killed_callers_stream_is_ended(server, client):
    program = (
        "import itertools, numpy, ocula\n"
        "frames = itertools.repeat(numpy.ones((64, 64), 'u1'), 100_000)\n"
        f"for _ in ocula.Client({server.address!r}).flow_stream(frames):\n"
        "    print(flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as caller:
        caller.stdout.readline()
        assert server.metric("ocula_open_streams") >= 1
        caller.kill()
    eventually(lambda: server.metric("ocula_open_streams") == 0)


def test_asyncio_streams_take_either_kind_of_iterable(server, client, video):
    async def camera():
        for frame in video:
            await asyncio.sleep(0)
            yield frame

    async def run():
        async with ocula.AsyncClient(server.address) as other:
            for _ in range(30):  # The server's status races with the writes.
                with pytest.raises(ocula.InvalidArgumentError, match="win_size"):
                    await anext(other.flow_stream(camera(), win_size=0))
            live = [flow async for flow in other.flow_stream(camera(), grid=4)]
            return live, [flow async for flow in other.flow_stream(video, grid=4)]

    np.testing.assert_equal(asyncio.run(run()), [list(client.flow_stream(video, grid=4))] * 2)


def test_cancelling_an_asyncio_stream_releases_its_camera(server, client, video):
    async def run():
        waiting, released = asyncio.Event(), asyncio.Event()

        async def camera():
            yield video[0]
            try:
                waiting.set()
                await asyncio.sleep(600)
            finally:
                released.set()

        async with ocula.AsyncClient(server.address) as other:
            task = asyncio.ensure_future(anext(other.flow_stream(camera())))
            await waiting.wait()
            task.cancel()
            await asyncio.wait_for(released.wait(), 60)

    asyncio.run(run())
    eventually(lambda: server.metric("ocula_open_streams") == 0)
