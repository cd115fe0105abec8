"""Morphology."""

from __future__ import annotations

from functools import partial
from typing import Any

import cv2
import numpy as np

from bench import npp, peers
from bench.peers import OPENCV_CPU, OPENCV_OPENCL
from bench.workload import QUEUED_RUNS, SIZE_4K, Row, Workload, frames
from ocula._operations.morphology import morphology
from ocula._results import Array


def _erode(shape: int, side: int) -> Workload:
    image = frames(*SIZE_4K)[0]
    mask = cv2.getStructuringElement(shape, (side, side))
    expected = cv2.erode(image, mask)

    def opencv(source: Any, into: Any) -> object:
        return cv2.erode(source, mask, into)

    separable = shape == cv2.MORPH_RECT and side > 3
    passes: list[Array] = [mask[:1].copy(), mask[:, :1].copy()] if separable else [mask]
    runs = QUEUED_RUNS if side < 100 else 2
    return Workload(
        morphology(image, "erode", mask),
        lambda result: np.array_equal(result, expected),
        {OPENCV_CPU: peers.opencv_cpu(opencv, image, image.copy())},
        {
            OPENCV_OPENCL: peers.opencv_opencl(opencv, image, image, runs=runs),
            "NPP": npp.erode(image, passes, expected, runs),
        },
        runs,
    )


ROWS = (
    Row("erode-rect3", partial(_erode, cv2.MORPH_RECT, 3), 1.2, 0.8),
    Row("erode-rect31", partial(_erode, cv2.MORPH_RECT, 31), 15, 0.8),
    Row("erode-disk15", partial(_erode, cv2.MORPH_ELLIPSE, 15), 20, 2),
    Row("erode-disk31", partial(_erode, cv2.MORPH_ELLIPSE, 31), 40, 2),
    Row("erode-disk101", partial(_erode, cv2.MORPH_ELLIPSE, 101), 60, 2),
)
