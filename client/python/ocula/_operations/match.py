"""Descriptor matching."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ocula import _wire
from ocula._call import SERVICE, Call
from ocula._results import MATCH_DTYPE, Array
from ocula.v1 import match_pb2, tensor_pb2

Norm = Literal["l2", "l2_squared", "hamming"]

_NORMS = {
    "l2": match_pb2.NORM_L2,
    "l2_squared": match_pb2.NORM_L2_SQUARED,
    "hamming": match_pb2.NORM_HAMMING,
}


def _write_descriptors(message: tensor_pb2.Tensor, rows: ArrayLike | None, field: str) -> None:
    # OpenCV's detectors return None for an image with no keypoints.
    array = np.empty(0, np.uint8) if rows is None else _wire.as_array(rows, field)
    if array.dtype.kind == "f":
        array = array.astype(np.float32, copy=False)
    _wire.write_tensor(message, array, field)


def _images(train: ArrayLike | Sequence[ArrayLike | None] | None) -> Sequence[ArrayLike | None]:
    """A list of matrices is several images; a list of rows is one."""
    if isinstance(train, list | tuple) and any(
        each is None or np.ndim(each) == 2 for each in train
    ):
        return train
    return [train]  # type: ignore[list-item]


def _decode(response: match_pb2.MatchResponse) -> Array:
    lists = response.matches
    matches = np.empty(lists.query.shape[0], MATCH_DTYPE)
    matches["query"] = _wire.read_tensor(lists.query)
    matches["image"] = _wire.read_tensor(lists.image)
    matches["train"] = _wire.read_tensor(lists.row)
    matches["distance"] = _wire.read_tensor(lists.distance)
    return matches


def match(
    query: ArrayLike | None,
    train: ArrayLike | Sequence[ArrayLike | None] | None,
    *,
    norm: Norm = "l2",
    k: int = 1,
    timeout: float | None = None,
) -> Call[Array]:
    """The `k` nearest train rows of each query row, found exhaustively.

    Descriptors are [rows, length] of uint8 or float32; other floats are rounded to float32, and
    None means no rows. `train` may be a list with one such array for each image. Returns a
    structured array of `query`, `image`, `train` and `distance`, by query and then nearest first.
    """
    request = match_pb2.MatchRequest()
    _write_descriptors(request.query, query, "query")
    for index, image in enumerate(_images(train)):
        _write_descriptors(request.train.add(), image, f"train[{index}]")
    _wire.fill(request.options, norm=_wire.choose(_NORMS, norm, "norm"), k=k)
    return Call(SERVICE + "Match", request, match_pb2.MatchResponse, _decode, timeout)
