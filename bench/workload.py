"""What a benchmark row is made of, and the pictures that rows share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import cv2
from skimage import data

from ocula._call import Call
from ocula._results import Array

SIZE_4K = (3840, 2160)
# Short launches are queued this many at a time, so that the wait is not what is measured.
QUEUED_RUNS = 20

# Each takes the name of Ocula's device, and returns milliseconds, or None if it cannot run here.
Peer = Callable[[str], float | None]


@dataclass(frozen=True)
class Workload:
    """A request, the peers that do the same work, and the test of its result."""

    call: Call[Any]
    is_right: Callable[[Any], bool]
    cpu_peers: Mapping[str, Peer] = field(default_factory=dict)
    gpu_peers: Mapping[str, Peer] = field(default_factory=dict)
    runs_per_sample: int = 1
    as_collection: bool = False


@dataclass(frozen=True)
class Row:
    """A named workload. Targets are over the fastest peer on a GPU, and over OpenCV on a CPU."""

    name: str
    make: Callable[[], Workload]
    gpu_target: float | None
    cpu_target: float | None
    # OpenCV's CUDA kernels on an H100. No package ships them, so the time is stated, not measured.
    opencv_cuda_ms: float | None = None


def frames(width: int, height: int) -> tuple[Array, Array]:
    """scikit-image's stereo pair, grey and resized."""
    first, second = (
        cv2.resize(
            cv2.cvtColor(view, cv2.COLOR_RGB2GRAY), (width, height), None, 0, 0, cv2.INTER_CUBIC
        )
        for view in data.stereo_motorcycle()[:2]
    )
    return first, second
