"""Sizes, points and rectangles as people have them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ocula import _wire
from ocula._errors import InvalidArgumentError
from ocula._results import Array
from ocula.v1.geometry_pb2 import Rect, Size

_INT32 = np.iinfo(np.int32)


def write_size(message: Size, size: int | Sequence[int] | None, field: str) -> None:
    """Sets `message` from (width, height), or from one number for both. None leaves it unset."""
    if size is not None:
        width, height = _wire.pair(size, field)
        message.SetInParent()
        _wire.fill(message, width=width, height=height)


def as_points(value: ArrayLike, field: str) -> Array:
    """float32 [count, 2] from one point, a list of them, or OpenCV's [count, 1, 2]."""
    array = _wire.as_array(value, field)
    if array.size and array.shape[-1:] != (2,):
        raise InvalidArgumentError(f"{field} has shape {array.shape}; each must be (x, y)")
    return array.reshape(-1, 2).astype(np.float32)


def as_rectangles(value: ArrayLike, field: str) -> Array:
    """int32 [count, 4] from one rectangle or any number of them. Fractions are rounded."""
    array = _wire.as_array(value, field)
    if array.size and array.shape[-1:] != (4,):
        raise InvalidArgumentError(
            f"{field} has shape {array.shape}; a rectangle is (x, y, width, height)"
        )
    if array.dtype != np.int32:
        array = np.rint(array.astype(np.float64))
        if (wrong := array[~((array >= _INT32.min) & (array <= _INT32.max))]).size:
            raise InvalidArgumentError(f"{field} holds {wrong[0]}; its values must fit int32")
    return array.astype(np.int32, copy=False).reshape(-1, 4)


def write_region(message: Rect, region: ArrayLike) -> None:
    """Sets `message` from exactly one rectangle."""
    if len(regions := as_rectangles(region, "region")) != 1:
        raise InvalidArgumentError(f"region is {region!r}; it must be (x, y, width, height)")
    message.x, message.y, message.width, message.height = regions[0].tolist()
