"""Large messages: whole 1080p flows, shared memory, and streams."""

from __future__ import annotations

import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

import ocula
from bench.served.rig import Load, Outcome, Rig, Service, always_gave, describe
from bench.workload import frames
from ocula._results import Array

_HD = (1920, 1080)
_SMALL = (640, 360)
_ROUNDS = 5
_SHARE_OF_BASELINE = 0.6
_MANY_CALLERS = 8
_TIMES_BASELINE = 2
_SHARED_MS = 3
_FRAMES_PER_SECOND = 400
_STREAMS, _STREAM_RATE, _STREAM_MS = 40, 25, 20
_COMPACT = ("--grid=4", "--vector_type=int16")


@cache
def _opencv_flow(size: tuple[int, int]) -> Array:
    start = np.zeros((*size[::-1], 2), np.float32)
    return cv2.calcOpticalFlowFarneback(*frames(*size), start, 0.5, 5, 13, 10, 5, 1.1, 0)


def _is_right(flow: Array, size: tuple[int, int]) -> bool:
    return bool(np.median(np.linalg.norm(flow - _opencv_flow(size), axis=2)) <= 0.001)


def _call(rig: Rig, size: tuple[int, int]) -> list[str]:
    first, second = frames(*size)
    return ["flow", rig.save("first", first), rig.save("second", second)]


def _stock_callers(rig: Rig, baseline: Service, callers: int) -> tuple[float, float]:
    """Calls a second and median milliseconds, with generated messages at both ends."""
    numbers = map(str, (*_HD, callers, 1.25 * rig.seconds))
    command = [f"{rig.baseline_program}-caller", baseline.address, *numbers]
    rate, median = map(float, subprocess.check_output(command).split())
    return rate, median


@dataclass(frozen=True)
class _Round:
    """The baseline and then Ocula, each from a fresh start."""

    baseline_rate: float
    baseline_ms: float
    load: Load
    right: bool


def _run_round(rig: Rig, callers: int, call: list[str]) -> _Round:
    with rig.baseline() as baseline:
        rate, median = _stock_callers(rig, baseline, callers)
    with rig.server() as server, server.client() as client:
        flow = client.flow(*frames(*_HD))
        load = rig.load(server, *call)
    return _Round(rate, median, load, _is_right(flow, _HD) and always_gave(load, flow))


def _middle_round(
    rig: Rig, callers: int, ratio: Callable[[_Round], float]
) -> tuple[float, list[str], bool]:
    """The median ratio, lines about its round, and whether every round was right.

    A host's speed drifts and the baseline's depends on its heap, so one round may be a tenth off.
    """
    call = [f"--callers={callers}", *_call(rig, _HD)]
    rounds = sorted((_run_round(rig, callers, call) for _ in range(_ROUNDS)), key=ratio)
    middle = rounds[_ROUNDS // 2]
    with rig.baseline() as baseline:
        half = rig.load(baseline, *call)
    lines = [
        describe("Ocula", middle.load),
        f"{'baseline':<14}{middle.baseline_rate:>9.1f} calls/s   "
        f"median {middle.baseline_ms:.3f} ms",
        describe("its server", half) + ", with Ocula's client",
        "the rounds' ratios: " + ", ".join(f"{ratio(each):.2f}" for each in rounds),
    ]
    return ratio(middle), lines, all(each.right for each in rounds)


def full_result(rig: Rig) -> Outcome:
    """One caller gets a whole float32 flow."""
    share, lines, right = _middle_round(
        rig, 1, lambda each: each.load["latency_ms"]["p50"] / each.baseline_ms
    )
    return Outcome(
        [*lines, f"{share:.2f} of the baseline's median"],
        f"at most {_SHARE_OF_BASELINE}",
        met=share <= _SHARE_OF_BASELINE,
        right=right,
    )


def full_results(rig: Rig) -> Outcome:
    """Eight callers do."""
    times, lines, right = _middle_round(
        rig, _MANY_CALLERS, lambda each: each.load["calls_per_second"] / each.baseline_rate
    )
    return Outcome(
        [*lines, f"{times:.2f}x the baseline"],
        f"{_TIMES_BASELINE}x",
        met=times >= _TIMES_BASELINE,
        right=right,
    )


def _time_flows(client: ocula.Client, pair: Iterable[Array], seconds: float) -> tuple[float, Array]:
    """The median milliseconds, and the last result."""
    first, second = pair
    times: list[float] = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or not times:
        flow = client.flow(first, second)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times), flow


def shared_memory(rig: Rig) -> Outcome:
    """One caller gets it through shared memory, in C++ and then in Python."""
    socket, pair = rig.folder / "shm", frames(*_HD)
    with rig.server(f"--shm_socket={socket}") as server:
        load = rig.load(server, f"--shm_socket={socket}", *_call(rig, _HD))
        with ocula.Client(server.address, shm_socket=socket) as client:
            python_ms, flow = _time_flows(client, pair, rig.seconds)
            placed = client.empty((2, *pair[0].shape))
            placed[:] = pair
            placed_ms, placed_flow = _time_flows(client, placed, rig.seconds)
    return Outcome(
        [
            describe("C++", load),
            f"{'Python':<14}median {python_ms:.3f} ms; {placed_ms:.3f} with frames in place",
        ],
        f"both medians at most {_SHARED_MS} ms",
        met=max(python_ms, load["latency_ms"]["p50"]) <= _SHARED_MS,
        right=_is_right(flow, _HD)
        and always_gave(load, flow)
        and np.array_equal(placed_flow, flow),
    )


def _streams(rig: Rig, size: tuple[int, int], *pace: str, seconds: float) -> tuple[Load, bool]:
    with rig.server() as server, server.client() as client:
        whole = client.flow(*frames(*size))
        compact = client.flow(*frames(*size), grid=4, dtype="int16")
        load = rig.load(server, *_call(rig, size), "--stream", *_COMPACT, *pace, seconds=seconds)
    cells = whole.reshape(size[1] // 4, 4, size[0] // 4, 4, 2).mean(axis=(1, 3), dtype=np.float64)
    is_rounded = np.abs(compact - 32 * cells).max() <= 0.501
    return load, _is_right(whole, size) and is_rounded and always_gave(load, compact)


def stream_hd(rig: Rig) -> Outcome:
    """One caller streams 1080p frames, for int16 results in cells of 4x4."""
    load, right = _streams(rig, _HD, seconds=rig.seconds)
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
