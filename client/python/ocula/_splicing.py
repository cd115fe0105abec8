"""Serialising a request with one copy of its large arrays, where Protocol Buffers makes four."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ocula._deferral import Deferred, put_inline

# It stands in for an array, followed by the array's number. No caller's bytes can contain it.
_MARK = os.urandom(16)
_VARINT = 0
_FIXED_BYTES = {1: 8, 5: 4}


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    value = shift = 0
    while data[at] >= 0x80:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def _spliced(message: bytes, arrays: Sequence[Deferred]) -> list[Any]:
    """The message's pieces, with each mark replaced and the lengths around it corrected."""
    if message.startswith(_MARK):
        return [np.ascontiguousarray(arrays[int(message[len(_MARK) :])][1]).ravel().view(np.uint8)]
    pieces: list[Any] = []
    at = copied = 0
    while at < len(message):
        tag, after_tag = _read_varint(message, at)
        if tag & 7 in _FIXED_BYTES:
            at = after_tag + _FIXED_BYTES[tag & 7]
            continue
        length, start = _read_varint(message, after_tag)
        at = start if tag & 7 == _VARINT else start + length
        if message.find(_MARK, start, at) >= 0:
            inner = _spliced(message[start:at], arrays)
            pieces += [message[copied:after_tag], _varint(sum(map(len, inner))), *inner]
            copied = at
    return [*pieces, message[copied:]]


def serialize(request: Any, arrays: Sequence[Deferred]) -> bytes:
    """The request, with the arrays in their tensors."""
    for number, (tensor, _) in enumerate(arrays):
        put_inline(tensor, b"%s%d" % (_MARK, number))
    skeleton: bytes = request.SerializeToString()
    return b"".join(_spliced(skeleton, arrays)) if arrays else skeleton
