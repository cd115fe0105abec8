"""A reply whose large tensors follow it in chunks, as service.proto describes.

A whole message is copied several times inside gRPC and Protocol Buffers, each time into fresh
pages. A chunk's copies stay in the cache, and are made while the next is on its way.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from google.protobuf.message import Message

from ocula import _wire
from ocula._call import cancel
from ocula._errors import Error
from ocula._results import Array
from ocula.v1.tensor_pb2 import Tensor

METADATA = (("ocula-chunked-reply", "1"),)
# A smaller request seldom has a large reply, and a call that allows chunks takes a little longer.
LEAST_REQUEST_BYTES = 256 << 10

_MOST_TENSOR_BYTES = 2**31 - 1
_CHUNK_TAG = Tensor.DATA_FIELD_NUMBER << 3 | 2


def _data_of(chunk: bytes) -> memoryview | None:
    """Parsing it as the Tensor that it is would copy the bytes twice."""
    length = 0
    for index, byte in enumerate(chunk[1:6]):
        length |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            data = memoryview(chunk)[index + 2 :]
            return data if chunk[0] == _CHUNK_TAG and len(data) == length else None
    return None


def _malformed() -> Error:
    return Error("the reply is malformed: its chunks do not fill its tensors")


class Assembly:
    """Takes a call's messages in turn. Leaving its block cancels the call, if that goes on."""

    def __init__(self, call: Any, response_type: type[Message]) -> None:
        self._call = call
        self._response_type = response_type
        self._reply: Message | None = None
        self._tensors: dict[int, Array] = {}
        self._unfilled: list[Array] = []  # The next is the last.

    def add(self, message: bytes) -> None:
        """The first is the reply."""
        if self._reply is None:
            self._begin(self._response_type.FromString(message))
            return
        data = _data_of(message)
        if data is None or not self._unfilled or len(data) > len(self._unfilled[-1]):
            raise _malformed()
        room = self._unfilled.pop()
        room[: len(data)] = data
        if len(data) < len(room):
            self._unfilled.append(room[len(data) :])

    @contextmanager
    def reading(self) -> Iterator[Message]:
        """The reply, whose tensors can be read inside this."""
        if self._reply is None or self._unfilled:
            raise _malformed()
        with _wire.reading_chunked(self._tensors):
            yield self._reply

    def __enter__(self) -> Assembly:
        return self

    def __exit__(self, *exception: object) -> None:
        cancel(self._call)

    def _begin(self, reply: Message) -> None:
        self._reply = reply
        for tensor in _wire.parts_in(reply, Tensor):
            if tensor.HasField("chunked"):
                size = _wire.size_of(tensor)
                if not 0 < size <= _MOST_TENSOR_BYTES:
                    raise _malformed()
                self._tensors[tensor.chunked] = np.empty(size, np.uint8)
        self._unfilled = [self._tensors[place] for place in sorted(self._tensors, reverse=True)]
