"""Images as people have them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ocula import _wire
from ocula._results import Array
from ocula._wire import Input
from ocula.v1 import tensor_pb2


def _narrowed(array: Array) -> Array:
    return array.astype(np.float32) if array.dtype.name == "float64" else array


def write_narrowed(message: tensor_pb2.Tensor, image: Input, field: str) -> None:
    """Writes an image for an operation that has no float64, which then goes as float32."""
    _wire.write_input(message, image, field, _narrowed)


def as_bits(image: ArrayLike, field: str) -> Array:
    """Booleans become 0 and 255, so that every bit says the same."""
    array = _wire.as_array(image, field)
    return array * np.uint8(255) if array.dtype == bool else array


def as_map(places: ArrayLike, field: str) -> Array:
    """float32, unless it has one of the types of OpenCV's fixed-point maps."""
    array = _wire.as_array(places, field)
    return array if array.dtype.char in "hH" else array.astype(np.float32, copy=False)
