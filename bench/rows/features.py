"""SIFT and ORB, with descriptors."""

from __future__ import annotations

from functools import partial
from typing import Any

import cv2

from bench import peers
from bench.keypoints import agreement
from bench.peers import OPENCV_CPU, OPENCV_OPENCL
from bench.workload import SIZE_4K, Row, Workload, frames
from ocula._operations.features import features


def _workload(size: tuple[int, int], detector: Any, stated_ms: float, **options: Any) -> Workload:
    image = frames(*size)[0]

    def opencv(frame: Any) -> Any:
        return detector.detectAndCompute(frame, None)

    return Workload(
        features(image, **options),
        lambda found: bool(agreement(found, *opencv(image))),
        {OPENCV_CPU: peers.opencv_cpu(opencv, image)},
        {"CV-CUDA (stated, H200)": lambda _device: stated_ms}
        if stated_ms
        else {OPENCV_OPENCL: peers.opencv_opencl(opencv, image)},
    )


def _sift(size: tuple[int, int], stated_ms: float) -> Workload:
    return _workload(size, cv2.SIFT.create(0, 3, 0.04, 10, 1.6, True), stated_ms)


def _orb() -> Workload:
    return _workload((1920, 1080), cv2.ORB.create(5000), 0, method="orb", max_features=5000)


ROWS = (
    Row("sift-hd", partial(_sift, (1920, 1080), 6.54), 5, 1.5),
    Row("sift-4k", partial(_sift, SIZE_4K, 11.3), 3, 0.8),
    Row("orb-hd", _orb, 40, 0.8),
)
