"""Detection with cascades."""

from __future__ import annotations

from functools import partial

import cv2
from skimage import data

from bench import opencv4
from bench.peers import OPENCV_CPU
from bench.workload import Row, Workload, frames
from ocula._cascade import Cascade
from ocula._operations.cascade import detect
from ocula._results import Array

# Where OpenCV 4 is missing: its time on two cores of an AMD EPYC, shared perfectly among sixteen.
_STATED = "OpenCV CPU (stated)"


def _scene() -> Array:
    """A 1080p frame with a portrait in its corner."""
    image = frames(1920, 1080)[0]
    image[:512, :512] = cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2GRAY)
    return image


def _faces(name: str, stated_ms: float, face: tuple[int, ...]) -> Workload:
    detection = opencv4.Detection(opencv4.cascade_file(name), _scene())
    call = detect(detection.image, Cascade.load(detection.cascade))

    def is_right(boxes: Array) -> bool:
        if opencv4.is_installed():
            return sorted(boxes.tolist()) == sorted(opencv4.detect([detection])[0][0].tolist())
        # Her face, as OpenCV 4 finds it with this cascade.
        return bool((abs(boxes - face).max(axis=1) <= 2).any())

    if not opencv4.is_installed():
        return Workload(call, is_right, gpu_peers={_STATED: lambda _device: stated_ms})
    return Workload(call, is_right, {OPENCV_CPU: lambda _device: opencv4.milliseconds(detection)})


ROWS = (
    Row("detect-hd", partial(_faces, "frontalface_default", 99, (176, 65, 98, 98)), 10, None),
    Row("detect-hd-trees", partial(_faces, "frontalface_alt2", 110, (176, 66, 98, 98)), None, None),
    Row("detect-hd-lbp", partial(_faces, "lbp_frontalface", 41, (172, 63, 102, 102)), None, None),
)
