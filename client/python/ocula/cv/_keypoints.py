"""Keypoint objects. They are cv2's own if it is installed, since its functions take no others."""

from __future__ import annotations

from typing import Any

from ocula._results import Array
from ocula.cv import _opencv


class KeyPoint:
    """A keypoint, for when cv2 is not installed."""

    __slots__ = ("angle", "class_id", "octave", "pt", "response", "size")

    def __init__(
        self,
        x: float = 0,
        y: float = 0,
        size: float = 0,
        angle: float = -1,
        response: float = 0,
        octave: int = 0,
        class_id: int = -1,
    ) -> None:
        self.pt = (x, y)
        self.size = size
        self.angle = angle
        self.response = response
        self.octave = octave
        self.class_id = class_id


def as_objects(keypoints: Array) -> tuple[Any, ...]:
    """A KeyPoint for each of the client's records."""
    kind = getattr(_opencv.find(), "KeyPoint", KeyPoint)
    return tuple(map(kind, *(keypoints[name].tolist() for name in keypoints.dtype.names or ())))
