"""Match objects. They are cv2's own if it is installed, since its functions take no others."""

from __future__ import annotations

import copyreg
import functools
from collections.abc import Iterable
from itertools import pairwise, repeat, starmap
from typing import Any

import numpy as np

from ocula._results import Array
from ocula.cv import _opencv

_FLOAT32_MAX = float(np.finfo(np.float32).max)
_COLUMNS = ("query", "train", "image", "distance")


class DMatch:
    """A match. It is made from (query, train, distance) or (query, train, image, distance)."""

    __slots__ = ("distance", "imgIdx", "queryIdx", "trainIdx")

    def __init__(
        self,
        _queryIdx: int = -1,
        _trainIdx: int = -1,
        _imgIdx: Any = None,
        _distance: float | None = None,
    ) -> None:
        image = _imgIdx
        if _distance is None:  # The third argument, if there is one, is the distance.
            image, _distance = None, _FLOAT32_MAX if image is None else image
        self.queryIdx = _queryIdx
        self.trainIdx = _trainIdx
        self.imgIdx: int = -1 if image is None else image
        self.distance = _distance

    def __repr__(self) -> str:
        return f"DMatch{_arguments(self)}"


def _arguments(match: Any) -> tuple[int, int, int, float]:
    return match.queryIdx, match.trainIdx, match.imgIdx, match.distance


@functools.cache
def match_class() -> Any:
    """cv2's DMatch, which it teaches pickle and copy about, or else the one above."""
    if (cv2 := _opencv.find()) is None:
        return DMatch
    if cv2.DMatch not in copyreg.dispatch_table:  # Many programs have done so themselves.
        copyreg.pickle(cv2.DMatch, lambda match: (type(match), _arguments(match)))
    return cv2.DMatch


def _column(matches: Array, name: str) -> Iterable[Any]:
    """Its values as Python's numbers, which a memoryview yields quicker than a list is made."""
    return matches[name].astype(matches.dtype[name].char).data


def as_objects(matches: Array) -> tuple[Any, ...]:
    """A DMatch for each of the client's records."""
    kind = match_class()
    queries, rows, images, distances = (_column(matches, name) for name in _COLUMNS)
    if kind is DMatch:
        return tuple(map(DMatch, queries, rows, images, distances))
    # cv2's constructor tries each overload in turn, and takes five times as long as filling in
    # objects that are allocated as zeros.
    objects = tuple(starmap(kind.__new__, repeat((kind,), len(matches))))
    for match, query, row, distance in zip(objects, queries, rows, distances, strict=True):
        match.queryIdx = query
        match.trainIdx = row
        match.distance = distance
    if matches["image"].any():
        for match, image in zip(objects, images, strict=True):
            match.imgIdx = image
    return objects


def as_lists(matches: Array, queries: int) -> tuple[tuple[Any, ...], ...]:
    """The same, in a tuple for each query."""
    objects = as_objects(matches)
    counts = np.bincount(matches["query"], minlength=queries)
    if objects and counts.min() == counts.max():  # As in most searches. This is the quicker way.
        return tuple(zip(*[iter(objects)] * counts[0], strict=True))
    return tuple(objects[start:end] for start, end in pairwise([0, *counts.cumsum().tolist()]))
