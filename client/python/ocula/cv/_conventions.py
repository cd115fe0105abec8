"""How cv2 reads arguments and returns results."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from ocula import _wire
from ocula._errors import InvalidArgumentError
from ocula._results import Array
from ocula.cv import _opencv

if TYPE_CHECKING:
    from cv2 import UMat

Input: TypeAlias = "ArrayLike | UMat"
Output: TypeAlias = "Array | UMat | None"
Value = TypeVar("Value")


def translate(choices: Mapping[int, Value], constant: int, argument: str) -> Value:
    """Returns Ocula's name for one of cv2's constants."""
    if constant not in choices:
        allowed = ", ".join(f"{number} ({name})" for number, name in choices.items())
        raise InvalidArgumentError(f"{argument} is {constant!r}; it must be one of {allowed}")
    return choices[constant]


def require_numbers(**arguments: Any) -> None:
    """Refuses None, for which the server would use its own default and not cv2's."""
    for name, value in arguments.items():
        if value is None:
            raise InvalidArgumentError(f"{name} is None; it must be a number")


def download(value: Any) -> Any:
    """Returns a UMat's array, and anything else as it is."""
    return value.get() if _opencv.is_umat(value) else value


def as_array(value: Any, argument: str) -> Array:
    """Returns an array of numbers, without copying one."""
    return _wire.as_array(download(value), argument)


def as_matrix(value: Any) -> Any:
    """Gives two axes to the vectors and one-channel arrays that cv2 takes for matrices."""
    value = download(value)
    if isinstance(value, tuple) and value and all(np.ndim(each) == 0 for each in value):
        return np.reshape(value, (-1, 1))
    if not isinstance(value, np.ndarray):
        return value
    if value.ndim == 1 and value.size:
        # A vector is a column up to OpenCV 4, and a row from 5.
        return value[:, None] if (_opencv.major_version() or 5) < 5 else value[None]
    return value[..., 0] if value.shape[2:] == (1,) else value


def is_empty(value: Any) -> bool:
    """Whether cv2 takes it for an argument that was left out."""
    value = download(value)
    if isinstance(value, np.ndarray):
        return not value.size
    return value is None or (isinstance(value, list | tuple) and not value)


def magnitude(array: Array) -> float:
    """The greatest absolute value, which is NaN if any is. It makes no temporary array."""
    return max(float(array.max()), -float(array.min())) if array.size else 0.0


def is_finite(array: Array) -> bool:
    """Whether it has no NaN or infinity. An array of integers is not read."""
    return array.dtype.kind != "f" or math.isfinite(magnitude(array))


def deliver(result: Array, destination: Any, *arguments: Any) -> Array:
    """As cv2 does, drops an axis of one channel, and fills the caller's array if that fits.

    If that or another of the call's `arguments` is a UMat, so is what it returns.
    """
    plain = result[..., 0] if result.shape[2:] == (1,) else result
    if _opencv.is_umat(destination):
        return cast(Array, _opencv.find().copyTo(plain, None, destination))
    if any(map(_opencv.is_umat, arguments)):
        return cast(Array, _opencv.find().UMat(plain))
    if (
        isinstance(destination, np.ndarray)
        and destination.shape in (plain.shape, (*plain.shape, 1))
        and destination.dtype == result.dtype
        and destination.flags.writeable
    ):
        destination[...] = result.reshape(destination.shape)
        return destination
    return plain
