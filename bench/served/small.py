"""Small calls, and a server with nothing to do."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import cv2
import numpy as np

from bench.served.rig import Outcome, Rig, always_gave, describe
from bench.workload import frames
from ocula._results import Array

_IDLE_MEGABYTES = 500
_OVERHEAD_MS = 0.15
_SPARSE_MS = 5
_BEHIND_HUGE_MS = 50
_SQUARE = np.ones((3, 3), np.uint8)


def _erosion(rig: Rig) -> tuple[list[str], Array]:
    image = frames(128, 128)[0]
    return ["morph", "erode", rig.save("small", image)], cv2.erode(image, _SQUARE)


def idle_memory(rig: Rig) -> Outcome:
    """A server that is ready, with its kernels from the cache, and has had one small call."""
    image = frames(128, 128)[0]
    with rig.server() as server, server.client() as client:
        result = client.morphology(image, "erode")
        status = Path(f"/proc/{server.pid}/status").read_text()
    megabytes = int(status.split("VmRSS:")[1].split()[0]) * 1024 / 1e6
    return Outcome(
        [f"{megabytes:.0f} MB resident"],
        f"under {_IDLE_MEGABYTES} MB",
        met=megabytes < _IDLE_MEGABYTES,
        right=np.array_equal(result, cv2.erode(image, _SQUARE)),
    )


def small_call(rig: Rig) -> Outcome:
    """One caller erodes a 128x128 image."""
    call, expected = _erosion(rig)
    with rig.baseline() as baseline:
        floor = rig.load(baseline, *call)
    with rig.server() as server:
        load = rig.load(server, *call)
    overhead = load["latency_ms"]["p50"] - floor["latency_ms"]["p50"]
    return Outcome(
        [describe("Ocula", load), describe("baseline", floor), f"median {overhead:+.3f} ms"],
        f"median at most {_OVERHEAD_MS} ms over the baseline's",
        met=overhead <= _OVERHEAD_MS,
        right=always_gave(load, expected),
    )


def sparse_call(rig: Rig) -> Outcome:
    """The same call every 1 to 3 seconds. The baseline is called during the same time."""
    call, expected = _erosion(rig)
    pace = ["--callers=1", "--rate=0.5", "--jitter=0.5"]
    with rig.baseline() as baseline, rig.server() as server, ThreadPoolExecutor() as pool:
        load, floor = pool.map(
            lambda service: rig.load(service, *pace, *call, seconds=rig.sparse_seconds),
            (server, baseline),
        )
    return Outcome(
        [describe("Ocula", load), describe("baseline", floor), f"{load['succeeded']} calls"],
        f"no call over {_SPARSE_MS} ms",
        met=load["latency_ms"]["max"] <= _SPARSE_MS,
        right=always_gave(load, expected),
    )


def behind_huge(rig: Rig) -> Outcome:
    """The same call, while three callers keep the device busy with huge block searches."""
    call, expected = _erosion(rig)
    first, second = frames(1920, 1080)
    with rig.server() as server, server.client() as client, ThreadPoolExecutor() as pool:
        over = Event()

        def hog() -> float:
            while True:
                client.block_flow(first, second, block=32, shift=2, max_range=128, accept_level=0)
                if over.is_set() and client.last_report is not None:
                    return client.last_report.compute_time

        hogs = [pool.submit(hog) for _ in range(3)]
        try:
            load = rig.load(server, "--rate=50", "--callers=8", *call)
        finally:
            over.set()
        longest = max(each.result() for each in hogs)
    return Outcome(
        [describe("Ocula", load), f"a search took up to {longest:.1f} s on the device"],
        f"no call over {_BEHIND_HUGE_MS} ms",
        met=load["latency_ms"]["max"] <= _BEHIND_HUGE_MS,
        right=always_gave(load, expected),
    )
