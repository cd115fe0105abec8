"""Integral images."""

from __future__ import annotations

from functools import partial
from typing import Any

import cv2
import numpy as np

from bench import npp, peers
from bench.peers import OPENCV_CPU, OPENCV_OPENCL
from bench.workload import QUEUED_RUNS, SIZE_4K, Row, Workload, frames
from ocula._operations.integral import integral
from ocula._results import IntegralResult


def _integral(*, squared: bool) -> Workload:
    image = frames(*SIZE_4K)[0]
    sums, squares = cv2.integral2(image)

    def opencv(source: Any, *tables: Any) -> object:
        return cv2.integral2(source, *tables) if squared else cv2.integral(source, *tables)

    def is_right(result: IntegralResult) -> bool:
        pairs: list[Any] = [(result.sum, sums), (result.sqsum, squares)][: 1 + squared]
        return all(np.array_equal(got, expected) for got, expected in pairs)

    outputs = [sums.copy(), squares.copy()][: 1 + squared]
    return Workload(
        integral(image, squared=squared),
        is_right,
        {OPENCV_CPU: peers.opencv_cpu(opencv, image, *outputs)},
        {
            OPENCV_OPENCL: peers.opencv_opencl(opencv, image, *outputs, runs=QUEUED_RUNS),
            "NPP": npp.integral(image, squared, QUEUED_RUNS),
        },
        QUEUED_RUNS,
    )


ROWS = (
    Row("integral", partial(_integral, squared=False), 6, 0.8),
    Row("integral-sq", partial(_integral, squared=True), 6, 0.8),
)
