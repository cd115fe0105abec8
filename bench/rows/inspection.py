"""Connected components, blurs and warps of a 4K frame."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from bench import peers
from bench.peers import OPENCV_CPU, OPENCV_OPENCL
from bench.workload import QUEUED_RUNS, SIZE_4K, Peer, Row, Workload, frames
from ocula import Blobs, Pipeline, Value
from ocula._operations.components import components
from ocula._operations.pipeline import run

HOMOGRAPHY = np.array([[1.01, 0.03, -40], [-0.025, 0.99, 35], [2e-6, -3e-6, 1]])


def _stated(milliseconds: float | None) -> dict[str, Peer]:
    return {"CV-CUDA (stated, H200)": lambda _device: milliseconds}


def _components() -> Workload:
    frame = frames(*SIZE_4K)[0]
    mask = cv2.adaptiveThreshold(
        frame, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 5
    )
    _, labels, boxes, centers = cv2.connectedComponentsWithStats(mask)

    def is_right(blobs: Blobs) -> bool:
        assert blobs.stats is not None
        assert blobs.labels is not None
        rows = np.array(blobs.stats.tolist())[:, 1:]
        is_same = np.array_equal(rows, np.hstack([boxes, centers]))
        return is_same and np.array_equal(blobs.labels, labels)

    return Workload(
        components(mask, background=True, labels=True),
        is_right,
        {OPENCV_CPU: peers.opencv_cpu(cv2.connectedComponentsWithStats, mask)},
        _stated(1.92),
    )


def _step(
    ours: Callable[[Pipeline, Value], Value],
    opencv: Callable[[Any], Any],
    error: int,
    stated_ms: float | None,
    runs: int = QUEUED_RUNS,
) -> Workload:
    frame, pipeline = frames(*SIZE_4K)[0], Pipeline()
    pipeline.output(result=ours(pipeline, pipeline.input("frame")))
    return Workload(
        run(pipeline, frame),
        lambda outputs: bool(cv2.absdiff(outputs["result"], opencv(frame)).max() <= error),
        {OPENCV_CPU: peers.opencv_cpu(opencv, frame)},
        {OPENCV_OPENCL: peers.opencv_opencl(opencv, frame, runs=runs), **_stated(stated_ms)},
        runs,
    )


def _gaussian() -> Workload:
    opencv = partial(cv2.GaussianBlur, ksize=(15, 15), sigmaX=0)
    return _step(lambda p, frame: p.gaussian_blur(frame, 15), opencv, 1, 0.297)


def _median(size: int, stated_ms: float | None, runs: int) -> Workload:
    opencv = partial(cv2.medianBlur, ksize=size)
    return _step(lambda p, frame: p.median_blur(frame, size), opencv, 0, stated_ms, runs)


def _warp() -> Workload:
    opencv = partial(cv2.warpPerspective, M=HOMOGRAPHY, dsize=SIZE_4K)
    return _step(lambda p, frame: p.warp(frame, HOMOGRAPHY), opencv, 1, 0.062)


ROWS = (
    Row("components-4k", _components, 5, 0.8),
    Row("gaussian-4k", _gaussian, 5, 0.8),
    Row("median-4k-5", partial(_median, 5, None, QUEUED_RUNS), 3, 0.8),
    Row("median-4k-21", partial(_median, 21, 114, 1), 50, 0.8),
    Row("warp-4k", _warp, 1.2, 0.8),
)
