"""Large messages: whole 1080p flows, and streams."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from bench.served.rig import Load, Outcome, Rig, always_gave, describe
from bench.workload import frames
from ocula._results import Array

HD = (1920, 1080)
_SMALL = (640, 360)
_SHARED_MS = 3
_FRAMES_PER_SECOND = 400
_STREAMS, _STREAM_RATE, _STREAM_MS = 40, 25, 20
_COMPACT = ("--grid=4", "--vector_type=int16")


@cache
def _opencv_flow(size: tuple[int, int]) -> Array:
    start = np.zeros((*size[::-1], 2), np.float32)
    return cv2.calcOpticalFlowFarneback(*frames(*size), start, 0.5, 5, 13, 10, 5, 1.1, 0)


def is_right_flow(flow: Array, size: tuple[int, int]) -> bool:
    """Whether it is OpenCV's, for the frames of that size."""
    return bool(np.median(np.linalg.norm(flow - _opencv_flow(size), axis=2)) <= 0.001)


def flow_call(rig: Rig, size: tuple[int, int]) -> list[str]:
    """What `ocula load` needs to ask for their flow."""
    first, second = frames(*size)
    return ["flow", rig.save("first", first), rig.save("second", second)]


def shared_memory(rig: Rig) -> Outcome:
    """A caller on the server's host gets a whole flow: C++, and Python with frames in place."""
    pair = frames(*HD)
    with rig.server() as server, server.client() as client:
        load = rig.load(server, *flow_call(rig, HD))
        placed = client.empty((2, *pair[0].shape))
        placed[:] = pair
        placed_ms = rig.median_ms(lambda: client.flow(*placed))
        flow = client.flow(*placed)
    return Outcome(
        [describe("C++", load), f"{'Python':<14}median {placed_ms:.3f} ms with frames in place"],
        f"both medians at most {_SHARED_MS} ms",
        met=max(placed_ms, load["latency_ms"]["p50"]) <= _SHARED_MS,
        right=is_right_flow(flow, HD) and always_gave(load, flow),
    )


def _streams(rig: Rig, size: tuple[int, int], *pace: str, seconds: float) -> tuple[Load, bool]:
    with rig.server() as server, server.client() as client:
        whole = client.flow(*frames(*size))
        compact = client.flow(*frames(*size), grid=4, dtype="int16")
        load = rig.load(
            server, *flow_call(rig, size), "--stream", *_COMPACT, *pace, seconds=seconds
        )
    cells = whole.reshape(size[1] // 4, 4, size[0] // 4, 4, 2).mean(axis=(1, 3), dtype=np.float64)
    is_rounded = np.abs(compact - 32 * cells).max() <= 0.501
    return load, is_right_flow(whole, size) and is_rounded and always_gave(load, compact)


def stream_hd(rig: Rig) -> Outcome:
    """One caller streams 1080p frames, for int16 results in cells of 4x4."""
    load, right = _streams(rig, HD, seconds=rig.seconds)
    return Outcome(
        [describe("Ocula", load)],
        f"{_FRAMES_PER_SECOND} frames/s",
        met=load["calls_per_second"] >= _FRAMES_PER_SECOND,
        right=right,
    )


def many_streams(rig: Rig) -> Outcome:
    """Forty live streams do so at 640x360. A frame that waits until the next is due is dropped."""
    pace = [f"--callers={_STREAMS}", f"--rate={_STREAMS * _STREAM_RATE}"]
    load, right = _streams(
        rig, _SMALL, *pace, f"--max_wait={1 / _STREAM_RATE}", seconds=2 * rig.seconds
    )
    return Outcome(
        [describe("Ocula", load)],
        f"none dropped, and p99 at most {_STREAM_MS} ms",
        met=not load["errors"] and load["unsent"] == 0 and load["latency_ms"]["p99"] <= _STREAM_MS,
        right=right,
    )
