"""A homography among 2,000 matches."""

from __future__ import annotations

from functools import partial

import cv2
import numpy as np

import ocula
from bench import peers
from bench.keypoints import transfer_error
from bench.peers import OPENCV_CPU
from bench.workload import Row, Workload
from ocula._operations.verify import verify
from ocula._results import Array

_SIZE = (1920, 1080)
_TRUTH = np.array([[0.9, -0.12, 120], [0.1, 0.95, -30], [2e-5, -3e-5, 1]])


def _homography(inliers: int) -> Workload:
    random = np.random.default_rng(1)
    points, others = (random.random((2, 2000, 2)) * _SIZE).astype(np.float32)
    chosen = random.permutation(len(points))[:inliers]
    exact = cv2.perspectiveTransform(points[None], _TRUTH)[0]
    others[chosen] = exact[chosen] + random.normal(0, 0.7, (inliers, 2))

    def is_right(found: ocula.Geometry) -> bool:
        if found.matrix is None:
            return inliers == 0
        return inliers > 0 and transfer_error(found.matrix, _TRUTH, _SIZE) < 0.2

    def opencv(first: Array, second: Array) -> object:
        return cv2.findHomography(first, second, cv2.USAC_MAGSAC, 3, None, 10_000, 0.999)

    return Workload(
        verify(points, others), is_right, {OPENCV_CPU: peers.opencv_cpu(opencv, points, others)}
    )


ROWS = (
    Row("verify-easy", partial(_homography, 500), 5, 0.8),
    Row("verify-none", partial(_homography, 0), 30, 0.8),
)
