"""How soon a server is ready, and whether compiling later holds other calls up."""

from __future__ import annotations

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np

from bench.served.rig import Outcome, Rig, Service
from bench.workload import frames

_COLD_SECONDS = 20
_WARM_SECONDS = 2
_BESIDE_COMPILING_MS = 50
_DRIVER_CACHES = ("POCL_CACHE_DIR", "CUDA_CACHE_PATH", "CUDA_CACHE_DISABLE")
_SQUARE = np.ones((3, 3), np.uint8)


def _with_caches_in(rig: Rig, folder: str) -> Rig:
    """The server puts PoCL's and NVIDIA's caches in its own, and other drivers use the home."""
    unset = [f"--unset={name}" for name in _DRIVER_CACHES]
    home = [f"HOME={folder}", f"XDG_CACHE_HOME={folder}"]
    command = ("env", *unset, *home, *rig.server_command, f"--cache_dir={folder}/ocula")
    return replace(rig, server_command=command)


def _beside_compiling(server: Service) -> tuple[float, list[float], bool]:
    """Erodes bytes again and again, while as many rare types are asked for as there are queues."""
    image = frames(128, 128)[0]
    expected = cv2.erode(image, _SQUARE)
    with server.client() as client, server.client() as other, ThreadPoolExecutor() as pool:
        right = np.array_equal(client.morphology(image, "erode"), expected)
        start = time.perf_counter()
        rare = [
            pool.submit(other.morphology, image.astype(dtype), "erode")
            for dtype in (np.uint16, np.int16, np.float32)
        ]
        times_ms: list[float] = []
        while not times_ms or not all(call.done() for call in rare):
            sent = time.perf_counter()
            result = client.morphology(image, "erode")
            times_ms.append(1000 * (time.perf_counter() - sent))
            right &= np.array_equal(result, expected)
            time.sleep(0.005)
        right &= all(np.array_equal(call.result(), expected) for call in rare)
        return time.perf_counter() - start, times_ms, right


def start_up(rig: Rig) -> Outcome:
    """From starting the process until it is ready: with no caches at all, and then again."""
    image = frames(128, 128)[0]
    with tempfile.TemporaryDirectory() as folder:
        private = _with_caches_in(rig, folder)
        start = time.perf_counter()
        with private.server(until="info ready") as server, server.client() as client:
            cold = time.perf_counter() - start
            client.flow(image, image)
            first_flow = time.perf_counter() - start
            server.wait_for("has warmed up")
            warmed_up = time.perf_counter() - start
        start = time.perf_counter()
        with private.server(until="info ready") as server:
            warm = time.perf_counter() - start
            server.wait_for("has warmed up")
            compiling, times_ms, right = _beside_compiling(server)
    return Outcome(
        [
            f"ready in {cold:.1f} s from cold, and {warm:.2f} s from warm caches",
            f"from cold, a flow was done at {first_flow:.1f} s, and warm-up at {warmed_up:.1f} s",
            f"three rare types took {compiling:.1f} s, and {len(times_ms)} small calls meanwhile: "
            f"median {np.median(times_ms):.3f}, max {max(times_ms):.3f} ms",
        ],
        f"{_COLD_SECONDS} s, {_WARM_SECONDS} s, and no call over {_BESIDE_COMPILING_MS} ms",
        met=cold <= _COLD_SECONDS
        and warm <= _WARM_SECONDS
        and max(times_ms) <= _BESIDE_COMPILING_MS,
        right=right,
    )
