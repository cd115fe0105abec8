"""Keeping a request's large arrays and files out of it, until it is known how they will travel."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from ocula._results import Array
from ocula.v1 import tensor_pb2

# A tensor's message, and the little-endian array or the file that has yet to be put in it.
Deferred = tuple[tensor_pb2.Tensor, Array]

# A smaller tensor crosses the wire in less time than a range of shared memory takes to arrange.
LEAST_WORTH_SHARING = 64 << 10

# These let every operation use shared memory without knowing of it.
_deferred: ContextVar[list[Deferred] | None] = ContextVar("ocula_deferred", default=None)
_allocate: ContextVar[Callable[[int], Array | None] | None] = ContextVar(
    "ocula_alloc", default=None
)


def write_bytes(message: tensor_pb2.Tensor, array: Array) -> None:
    """Sets or defers a tensor's elements. If the message has no type, they are a file."""
    if array.nbytes >= LEAST_WORTH_SHARING and (deferred := _deferred.get()) is not None:
        deferred.append((message, array))
    else:
        put_inline(message, array.tobytes())


def put_inline(message: tensor_pb2.Tensor, contents: bytes) -> None:
    """Puts a tensor's elements or its file in the message itself."""
    setattr(message, "data" if message.element_type else "encoded", contents)


def shared_range(message: tensor_pb2.Tensor) -> tensor_pb2.SharedRange:
    """The field that says where those are in shared memory instead."""
    return message.shared if message.element_type else message.shared_file


@contextmanager
def deferring(
    allocate: Callable[[int], Array | None] | None = None, *, is_wanted: bool = True
) -> Iterator[list[Deferred]]:
    """Collects large arrays instead of writing them. Their messages must not be copied.

    `allocate` gives `scratch` bytes of shared memory, if it can.
    """
    arrays: list[Deferred] = []
    tokens = _deferred.set(arrays if is_wanted else None), _allocate.set(allocate)
    try:
        yield arrays
    finally:
        _deferred.reset(tokens[0])
        _allocate.reset(tokens[1])


def scratch(shape: tuple[int, ...]) -> Array:
    """uint8 to make a request's tensor in, so that it need not be copied to shared memory."""
    size, allocate = math.prod(shape), _allocate.get()
    shared = allocate(size) if allocate is not None and size >= LEAST_WORTH_SHARING else None
    return np.empty(shape, np.uint8) if shared is None else shared.reshape(shape)


def unshare(request: Any, arrays: Sequence[Deferred]) -> None:
    """Puts deferred arrays in the request itself, and asks for its results in the reply."""
    for message, array in arrays:
        put_inline(message, array.tobytes())
    if hasattr(request, "output") and request.output.HasField("shared"):
        request.output.ClearField("shared")
