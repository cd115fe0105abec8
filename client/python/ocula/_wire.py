"""Python values to and from the protocol's messages. Errors name the caller's argument."""

from __future__ import annotations

import functools
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

import numpy as np
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from numpy.typing import ArrayLike, DTypeLike

from ocula._deferral import write_bytes
from ocula._errors import InvalidArgumentError
from ocula._results import Array, Report, Scale
from ocula._sources import Source
from ocula.v1 import report_pb2, tensor_pb2

Input = ArrayLike | Source
Part = TypeVar("Part", bound=Message)


class ReplyRange(AbstractContextManager[Any], Protocol):
    """Shared memory that a reply's tensors may lie in, until the context ends."""

    def read(self, message: tensor_pb2.Tensor, size: int) -> Array | None: ...


class Convertible(ABC):
    """An array that remembers its conversions, and writes itself."""

    @abstractmethod
    def converted(self, convert: Callable[[Array], Array]) -> Convertible: ...

    @abstractmethod
    def write(self, message: tensor_pb2.Tensor) -> None: ...


# These let every operation read from shared memory and chunks without knowing of them.
_staged: ContextVar[ReplyRange | None] = ContextVar("ocula_staged", default=None)
_chunked: ContextVar[Mapping[int, Array]] = ContextVar("ocula_chunked")

_ENCODINGS = {"raw": tensor_pb2.ENCODING_RAW, "png": tensor_pb2.ENCODING_PNG}
_ELEMENT_TYPES = {
    name.removeprefix("ELEMENT_TYPE_").lower(): number
    for name, number in tensor_pb2.ElementType.items()
    if number != 0
}
_DTYPES = {number: np.dtype(name).newbyteorder("<") for name, number in _ELEMENT_TYPES.items()}
_NUMBERS = {dtype: number for number, dtype in _DTYPES.items()}
_NUMBERS[np.dtype(bool)] = tensor_pb2.ELEMENT_TYPE_UINT8


def parts_in(message: Message, kind: type[Part]) -> Iterator[Part]:
    """Every message of a kind that is set in `message`, at any depth."""
    if isinstance(message, kind):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type is not None and not isinstance(value, Mapping):
            for part in [value] if isinstance(value, Message) else value:
                yield from parts_in(part, kind)


def as_array(value: ArrayLike | None, field: str) -> Array:
    """Returns `value` as an array of numbers, without copying one that already is."""
    if value is None:
        raise InvalidArgumentError(f"{field} is None; did reading its file fail?")
    if isinstance(value, Source):
        raise InvalidArgumentError(f"{field} is {value}; it must be an array")
    if isinstance(value, str | bytes | os.PathLike):
        raise InvalidArgumentError(
            f"{field} is of type {type(value).__name__}; it must be an array. An image may also be "
            "ocula.Encoded(a file's bytes)"
        )
    if isinstance(value, np.lib.npyio.NpzFile):
        if len(value.files) != 1:
            raise InvalidArgumentError(
                f"{field} is an .npz file of the arrays {value.files}; give one of them"
            )
        value = value[value.files[0]]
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


def packed(array: Array, field: str) -> tuple[Any, Array]:
    """The protocol's number for an array's type, and its elements as that. Booleans are 0 and 1."""
    number = _NUMBERS.get(array.dtype) or element_type(array.dtype, f"the type of {field}")
    return number, array.astype(_DTYPES[number], copy=False)


def write_tensor(message: tensor_pb2.Tensor, array: Array, field: str) -> None:
    """Packs an array of any layout or byte order."""
    message.element_type, elements = packed(array, field)
    message.shape.extend(array.shape)
    write_bytes(message, elements)


def write_input(
    message: tensor_pb2.Tensor,
    value: Input,
    field: str,
    convert: Callable[[Array], Array] | None = None,
) -> Array | None:
    """Writes any source. If it is an array, it is first converted, and is returned as it was."""
    if isinstance(value, Source):
        value.write(message)
        return None
    array = as_array(value, field)
    if isinstance(value, Convertible):
        (value if convert is None else value.converted(convert)).write(message)
    else:
        write_tensor(message, array if convert is None else convert(array), field)
    return array


def formed(value: Any, form: Callable[..., Array], field: str) -> Any:
    """Applies `form`, which takes more than arrays, and the field's name. A source is left."""
    if isinstance(value, Convertible):
        return value.converted(functools.partial(form, field=field))
    return value if isinstance(value, Source) else form(value, field)


def write_encoding(message: tensor_pb2.Output, encoding: str) -> None:
    """Asks for "raw" or "png" results."""
    fill(message, encoding=choose(_ENCODINGS, encoding, "encoding"))


def size_of(message: tensor_pb2.Tensor) -> int:
    """The bytes of a reply's tensor, by its type and shape."""
    return _DTYPES[message.element_type].itemsize * math.prod(message.shape)


def read_tensor(message: tensor_pb2.Tensor) -> Array:
    """Returns a new, writable array. That of a PNG file is its bytes, as from cv2.imencode."""
    if message.HasField("encoded"):
        return np.frombuffer(message.encoded, np.uint8).copy()
    dtype, shape = _DTYPES[message.element_type], tuple(message.shape)
    if message.HasField("chunked"):
        return _chunked.get()[message.chunked].view(dtype).reshape(shape)
    staged = _staged.get()
    if staged and (shared := staged.read(message, size_of(message))) is not None:
        return shared.view(dtype).reshape(shape)
    return np.frombuffer(message.data, dtype).reshape(shape).copy()


@contextmanager
def reading_from(staged: ReplyRange | None) -> Iterator[None]:
    """Lets `read_tensor` find a reply's tensors in shared memory, and then frees its range."""
    token = _staged.set(staged)
    try:
        with staged or nullcontext():
            yield
    finally:
        _staged.reset(token)


@contextmanager
def reading_chunked(tensors: Mapping[int, Array]) -> Iterator[None]:
    """Lets `read_tensor` find the bytes that followed a reply."""
    token = _chunked.set(tensors)
    try:
        yield
    finally:
        _chunked.reset(token)


def _seconds(duration: Duration) -> float:
    return duration.seconds + duration.nanos / 1e9


def read_report(message: report_pb2.Report) -> Report:
    """Returns the report with its times in seconds."""
    return Report(
        device=message.device,
        batch_size=message.batch_size,
        queue_time=_seconds(message.queue_time),
        upload_time=_seconds(message.upload_time),
        compute_time=_seconds(message.compute_time),
        download_time=_seconds(message.download_time),
        warnings=tuple(message.warnings),
        scales=tuple(Scale(s.step, s.option, s.value, s.black) for s in message.scales),
        skipped=dict(message.skipped),
        compile_time=_seconds(message.compile_time),
        step_times={each.step: _seconds(each.time) for each in message.step_times},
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
