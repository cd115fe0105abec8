"""cv2's brute-force matcher."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ocula._errors import InvalidArgumentError, UnimplementedError
from ocula._operations.match import Norm
from ocula._results import Array
from ocula.cv._constants import NORM_HAMMING, NORM_L2, NORM_L2SQR
from ocula.cv._shared import get_client, translate

_NORMS: dict[int, Norm] = {NORM_L2: "l2", NORM_L2SQR: "l2_squared", NORM_HAMMING: "hamming"}
_FLOAT32_MAX = float(np.finfo(np.float32).max)


@dataclass(init=False, slots=True)
class DMatch:
    """A match. It is made from (query, train, distance) or (query, train, image, distance)."""

    queryIdx: int
    trainIdx: int
    imgIdx: int
    distance: float

    def __init__(self, _queryIdx: int = -1, _trainIdx: int = -1, *rest: float) -> None:
        self.queryIdx = _queryIdx
        self.trainIdx = _trainIdx
        self.imgIdx = int(rest[0]) if len(rest) > 1 else -1
        self.distance = rest[-1] if rest else _FLOAT32_MAX


def _objects(matches: Array) -> tuple[DMatch, ...]:
    return tuple(
        DMatch(query, row, image, distance) for query, image, row, distance in matches.tolist()
    )


class BFMatcher:
    """Exhaustive matching of query descriptors against train descriptors."""

    def __init__(self, normType: int = NORM_L2, crossCheck: bool = False) -> None:
        self._norm = translate(_NORMS, normType, "normType")
        self._cross_check = crossCheck

    @classmethod
    def create(cls, normType: int = NORM_L2, crossCheck: bool = False) -> BFMatcher:
        """The same as calling the class."""
        return cls(normType, crossCheck)

    def match(
        self,
        queryDescriptors: ArrayLike | None,
        trainDescriptors: ArrayLike | None,
        mask: ArrayLike | None = None,
    ) -> tuple[DMatch, ...]:
        """The nearest train row of each query that has one."""
        return _objects(self._nearest(queryDescriptors, trainDescriptors, 1, mask))

    def knnMatch(
        self,
        queryDescriptors: ArrayLike | None,
        trainDescriptors: ArrayLike | None,
        k: int,
        mask: ArrayLike | None = None,
        compactResult: bool = False,
    ) -> tuple[tuple[DMatch, ...], ...]:
        """The `k` nearest train rows of each query, nearest first."""
        matches = self._nearest(queryDescriptors, trainDescriptors, k, mask)
        if queryDescriptors is None or trainDescriptors is None or not np.size(trainDescriptors):
            return ()
        objects = _objects(matches)
        starts = np.searchsorted(matches["query"], np.arange(np.shape(queryDescriptors)[0] + 1))
        lists = (objects[start:end] for start, end in pairwise(starts))
        return tuple(found for found in lists if found or not compactResult)

    def _nearest(
        self, query: ArrayLike | None, train: ArrayLike | None, k: int, mask: ArrayLike | None
    ) -> Array:
        if mask is not None:
            raise UnimplementedError("this version of Ocula does not take a mask for matching")
        if self._cross_check and k != 1:
            raise InvalidArgumentError(f"k is {k}; with crossCheck it must be 1")
        matches = get_client().match(query, train, norm=self._norm, k=k)
        if not self._cross_check or not len(matches):
            return matches
        back = get_client().match(train, query, norm=self._norm)
        # A row with a match in one direction has one in the other.
        chosen_query = back["train"][np.searchsorted(back["query"], matches["train"])]
        mutual: Array = matches[chosen_query == matches["query"]]
        return mutual


BFMatcher_create = BFMatcher.create
