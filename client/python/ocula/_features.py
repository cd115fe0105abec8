"""Features, and what verifying their matches gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocula import _wire
from ocula._errors import InvalidArgumentError
from ocula._results import Array

KEYPOINT_DTYPE = np.dtype(
    [*((name, "<f4") for name in ("x", "y", "size", "angle", "response")), ("octave", "<i4")]
)
# For the columns that a caller leaves out. A negative octave is chosen by the size.
_USUAL_KEYPOINT = (0, 0, 1, 0, 0, -1)


def keypoint_rows(keypoints: Any, field: str) -> Array:
    """float32 [count, 6] from records, cv2's KeyPoints, or rows that start with x and y."""
    if isinstance(keypoints, list | tuple) and keypoints and hasattr(keypoints[0], "pt"):
        keypoints = [(*k.pt, k.size, k.angle, k.response, k.octave) for k in keypoints]
    if names := getattr(getattr(keypoints, "dtype", None), "names", None):
        if not {"x", "y"} <= set(names):
            raise InvalidArgumentError(f"{field} has the fields {names}; it needs x and y")
        rows = np.full((keypoints.size, 6), _USUAL_KEYPOINT, np.float32)
        for column, name in enumerate(KEYPOINT_DTYPE.names or ()):
            if name in names:
                rows[:, column] = keypoints[name].ravel()
        return rows
    array = _wire.as_array(keypoints, field)
    columns = array.shape[-1] if array.ndim and array.size else 2
    if not 2 <= columns <= 6 or array.ndim == 0:
        raise InvalidArgumentError(f"{field} has shape {array.shape}; each must start with x and y")
    rows = np.full((array.size // columns, 6), _USUAL_KEYPOINT, np.float32)
    rows[:, :columns] = array.reshape(-1, columns)
    return rows


def keypoint_records(rows: Array) -> Array:
    """The reverse."""
    records = np.array(rows, np.float32).view(KEYPOINT_DTYPE).reshape(-1)
    records["octave"] = rows[:, 5]
    return records


@dataclass(frozen=True, eq=False)
class Features:
    """An image's keypoints, a descriptor for each, and its (width, height).

    A keypoint is a record of `x`, `y`, `size`, `angle`, `response` and `octave`, as in cv2. To
    store another detector's features, give cv2's KeyPoints or rows of (x, y). `options` are those
    that made them, by which a collection refuses features that are not of its kind.
    """

    keypoints: Array
    descriptors: Array
    size: tuple[int, int]
    options: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if getattr(self.keypoints, "dtype", None) != KEYPOINT_DTYPE:
            records = keypoint_records(keypoint_rows(self.keypoints, "keypoints"))
            object.__setattr__(self, "keypoints", records)

    def __len__(self) -> int:
        return len(self.keypoints)

    @property
    def points(self) -> Array:
        """float32 [count, 2]: each keypoint's x and y."""
        return np.stack([self.keypoints["x"], self.keypoints["y"]], axis=1)


@dataclass(frozen=True, eq=False)
class Geometry:
    """A model of some matches. It is false if there is none.

    `matrix` is float64 [3, 3], from the first image to the second, or None. `inliers` says which
    matches agree with it. For a fundamental matrix, `plane` is the homography that most matches
    agree with, and `plane_count` how many inliers do. `register` also gives the matches' places.
    """

    matrix: Array | None
    inliers: Array
    plane: Array | None = None
    plane_count: int = 0
    points: Array | None = None
    other_points: Array | None = None

    def __bool__(self) -> bool:
        return self.matrix is not None


def as_matrix(entries: Any) -> Array | None:
    """None if there are none, or they are NaN."""
    matrix = np.array(entries, np.float64)
    return matrix.reshape(3, 3) if matrix.size and not np.isnan(matrix.flat[0]) else None
