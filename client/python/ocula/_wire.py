"""Python values to and from the protocol's messages. Errors name the caller's argument."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from google.protobuf.message import Message
from numpy.typing import ArrayLike, DTypeLike

from ocula._errors import InvalidArgumentError
from ocula._results import Array, Report
from ocula.v1 import report_pb2, tensor_pb2

_ELEMENT_TYPES = {
    name.removeprefix("ELEMENT_TYPE_").lower(): number
    for name, number in tensor_pb2.ElementType.items()
    if number != 0
}
_DTYPES = {number: np.dtype(name).newbyteorder("<") for name, number in _ELEMENT_TYPES.items()}


def as_array(value: ArrayLike | None, field: str) -> Array:
    """Returns `value` as an array of numbers, without copying one that already is."""
    if value is None:
        raise InvalidArgumentError(f"{field} is None; did reading its file fail?")
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InvalidArgumentError(f"{field} is not an array: {error}") from error
    if array.dtype.kind not in "buif":
        raise InvalidArgumentError(f"{field} holds {array.dtype}; it must hold real numbers")
    return array


def as_int32(array: Array, field: str) -> Array:
    """Returns whole numbers of any type, such as the floats of np.loadtxt, as int32."""
    with np.errstate(invalid="ignore"):
        narrow = array.astype(np.int32)
    if (changed := array[narrow != array]).size:
        raise InvalidArgumentError(f"{field} has {changed[0]}; it must hold 32-bit whole numbers")
    return narrow


def dtype_of(number: int) -> np.dtype[Any] | None:
    """Returns the type that the protocol's number stands for, or None if it is unspecified."""
    return _DTYPES.get(number)


def element_type(dtype: DTypeLike | None, field: str) -> int:
    """Returns the protocol's number for a type. None gives 0, which means the default."""
    if dtype is None:
        return 0
    try:
        name = np.dtype(dtype).name
    except TypeError:
        name = str(dtype)
    return choose(_ELEMENT_TYPES, name, field)


def write_tensor(message: tensor_pb2.Tensor, array: Array, field: str) -> None:
    """Packs an array of any layout or byte order. Booleans become 0 and 1."""
    number = element_type(np.uint8 if array.dtype == bool else array.dtype, f"the type of {field}")
    fill(message, element_type=number)
    message.shape.extend(array.shape)
    message.data = array.astype(_DTYPES[number], copy=False).tobytes()


def read_tensor(message: tensor_pb2.Tensor) -> Array:
    """Returns a new, writable array."""
    elements = np.frombuffer(message.data, _DTYPES[message.element_type])
    return elements.reshape(tuple(message.shape)).copy()


def read_report(message: report_pb2.Report) -> Report:
    """Returns the report with its times in seconds."""
    return Report(
        device=message.device,
        batch_size=message.batch_size,
        queue_time=message.queue_time.ToNanoseconds() / 1e9,
        upload_time=message.upload_time.ToNanoseconds() / 1e9,
        compute_time=message.compute_time.ToNanoseconds() / 1e9,
        download_time=message.download_time.ToNanoseconds() / 1e9,
        warnings=tuple(message.warnings),
    )


def choose(choices: Mapping[str, int], name: str, field: str) -> int:
    """Looks an option's name up, in either case."""
    if (key := str(name).lower()) not in choices:
        raise InvalidArgumentError(f"{field} is {name!r}; it must be one of {', '.join(choices)}")
    return choices[key]


def pair(value: int | Sequence[int], field: str) -> tuple[int, int]:
    """Returns (x, y) from two integers, or from one that stands for both."""
    array = as_array(value, field)
    if array.dtype.kind not in "ui" or array.shape not in ((), (2,)):
        raise InvalidArgumentError(f"{field} is {value!r}; it must be two integers, (x, y)")
    x, y = np.broadcast_to(array, 2).tolist()
    return x, y


def fill(message: Message, **fields: Any) -> None:
    """Sets a message's scalar fields, leaving those that are None unset."""
    for name, value in fields.items():
        if value is None:
            continue
        try:
            setattr(message, name, value.item() if isinstance(value, np.generic) else value)
        except (TypeError, ValueError, OverflowError) as error:
            raise InvalidArgumentError(f"{name} is {value!r}: {error}") from error
