"""Descriptors as people have them, in the types and shapes that the server takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ocula import _deferral, _wire
from ocula._cached import Cached
from ocula._errors import InvalidArgumentError
from ocula._parallel import copy_all
from ocula._results import Array
from ocula._sources import Source
from ocula._wire import Input

# OpenCV's detectors return None for an image with no keypoints.
Descriptors = ArrayLike | Source | None

_WIDE_INTEGERS = ("uint32", "int64", "uint64")
# Narrowing takes several calls to NumPy, after each of which its threads queue for Python's lock.
# So large pieces are quicker than those that would fit a core's cache.
_PIECE_BYTES = 2_000_000


def is_list_of_matrices(value: Any) -> bool:
    """Tells several images' descriptors or masks from one's, which may be a list of rows."""
    if not isinstance(value, list | tuple):
        return isinstance(value, np.ndarray) and (value.ndim == 3 or value.dtype == object)
    return not all(map(_is_row, value))


def _is_row(value: Any) -> bool:
    if isinstance(value, Sequence):  # NumPy would refuse a ragged one, without naming it.
        return len(value) > 0 and not isinstance(value[0], list | tuple | np.ndarray)
    if value is None or isinstance(value, Source | np.lib.npyio.NpzFile):
        return False
    return np.ndim(value) < 2 and np.size(value) > 0


def _as_array(descriptors: Any, field: str) -> Array:
    array = _wire.as_array([] if descriptors is None else descriptors, field)
    # NumPy rounds a list of Python's integers to floats if only some of them need all 64 bits.
    if array.dtype.kind == "f" and isinstance(descriptors, list | tuple) and array.size:
        exact = np.array(descriptors, object)
        if all(isinstance(each, int) and each >= 0 for each in exact.flat):
            return exact.astype(np.uint64)
    return array


def _as_rows(array: Array, field: str) -> Array:
    if array.ndim == 1:
        array = array[None] if array.size else np.empty((0, 0), np.uint8)
    if array.ndim != 2:
        raise InvalidArgumentError(f"{field} has shape {array.shape}; it must be (rows, length)")
    if array.dtype.kind == "f":
        return array.astype(np.float32, copy=False)
    if array.dtype == np.int8:
        return array.astype(np.int16)
    return array.astype(np.uint8) if array.dtype == bool else array


def _narrowed(rows: Array, field: str, types: Sequence[np.dtype[Any]]) -> Array:
    for dtype in types:
        narrow = rows.astype(dtype)
        # The first test is made in float64 if `dtype` is a float, and the second misses wrapping.
        with np.errstate(invalid="ignore"):
            if np.array_equal(narrow, rows) and np.array_equal(narrow.astype(rows.dtype), rows):
                return narrow
    raise InvalidArgumentError(
        f"{field} holds {rows.dtype.name} from {rows.min()} to {rows.max()}, which does not fit "
        "int32; convert it to float32 or, if it holds packed bits, view it as uint8"
    )


def _are_hashes(arrays: Sequence[Array], counts_bits: bool | None) -> bool:
    """Whether wide integers are words of bits, and not numbers."""
    wide = [each for each in arrays if each.dtype.name in _WIDE_INTEGERS and each.size]
    if counts_bits is not False and any(each.dtype.name == "uint64" for each in wide):
        return True
    return bool(counts_bits) and any((each != each.astype(np.int32)).any() for each in wide)


def _hash_bytes(words: Array, row_bytes: set[int]) -> Array:
    """A vector is a list of hashes, unless it is just as long as the other descriptors' rows."""
    if words.ndim < 2:
        words = words.reshape((1, -1) if words.nbytes in row_bytes else (-1, 1))
    return np.ascontiguousarray(words, words.dtype.newbyteorder("<")).view(np.uint8)


def convert(
    by_field: Mapping[str, Descriptors], counts_bits: bool | None
) -> dict[str, Array | Source]:
    """Returns matrices of types that the server takes, and other sources as they are.

    `counts_bits` is whether the norm is Hamming's, or None if that is not yet known. Floats become
    float32, and hashes their bytes. Other wide integers, which Python's own become, take the type
    of the other descriptors if that changes no value, and else int32.
    """
    arrays = {
        field: _as_array(each, field)
        for field, each in by_field.items()
        if not isinstance(each, Source)
    }
    if _are_hashes(list(arrays.values()), counts_bits):
        row_bytes = {each.shape[1] * each.itemsize for each in arrays.values() if each.ndim == 2}
        for field, array in arrays.items():
            if array.dtype.name in _WIDE_INTEGERS:
                arrays[field] = _hash_bytes(array, row_bytes)
    matrices = {field: _as_rows(array, field) for field, array in arrays.items()}
    others = [
        rows.dtype
        for rows in matrices.values()
        if len(rows) and rows.dtype.name not in _WIDE_INTEGERS
    ]
    types = [*others[:1], np.dtype(np.int32)]
    for field, rows in matrices.items():
        if rows.dtype.name in _WIDE_INTEGERS:
            matrices[field] = _narrowed(rows, field, types)
    return {
        field: each if isinstance(each, Source) else matrices[field]
        for field, each in by_field.items()
    }


def _narrow(target: Array, rows: Array) -> bool:
    """Returns whether no value changed."""
    with np.errstate(invalid="ignore"):
        target[...] = rows
    return bool((target == rows).all())


def as_bytes(sides: Sequence[Array | Source]) -> list[Array] | None:
    """All as uint8, if they are that or float32 of whole numbers from 0 to 255, as SIFT's are."""
    arrays = [each for each in sides if isinstance(each, np.ndarray) and each.dtype.char in "Bf"]
    floats = [each for each in arrays if each.dtype == np.float32 and each.size]
    # A first row is enough to tell nearly all other floats.
    if len(arrays) < len(sides) or not floats or (np.rint(first := floats[0][0]) != first).any():
        return None
    narrow = {id(each): _deferral.scratch(each.shape) for each in floats}
    # Not an exception, whose traceback would keep the caller's objects alive until a collection.
    verdicts: list[bool] = []
    copies = [(narrow[id(each)], each) for each in floats]
    copy_all(
        copies,
        lambda target, rows: verdicts.append(all(verdicts) and _narrow(target, rows)),
        _PIECE_BYTES,
    )
    return [narrow.get(id(each), each) for each in arrays] if all(verdicts) else None


def cached_like(given: Descriptors, rows: Array | Source) -> Input:
    """The rows that `given` was converted to, which are cached if that was."""
    if isinstance(given, Cached) and isinstance(rows, np.ndarray):
        return given.converted(lambda _: np.asarray(rows), ("rows", rows.dtype, rows.shape))
    return rows
