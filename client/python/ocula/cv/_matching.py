"""cv2's brute-force matcher."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ocula import _wire
from ocula._call import Result
from ocula._collection import Collection
from ocula._errors import InvalidArgumentError
from ocula._operations.descriptors import is_list_of_matrices
from ocula._operations.match import Norm, Train
from ocula._operations.match_filter import Masks
from ocula._results import MATCH_DTYPE, Array
from ocula.cv._constants import NORM_HAMMING, NORM_HAMMING2, NORM_L1, NORM_L2, NORM_L2SQR
from ocula.cv._scratch import ScratchImages
from ocula.cv._shared import get_client, translate

Descriptors = ArrayLike | None

_NORMS: dict[int, Norm] = {
    NORM_L1: "l1",
    NORM_L2: "l2",
    NORM_L2SQR: "l2_squared",
    NORM_HAMMING: "hamming",
    NORM_HAMMING2: "hamming2",
}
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


Lists = tuple[tuple[DMatch, ...], ...]


def _objects(matches: Array) -> tuple[DMatch, ...]:
    return tuple(
        DMatch(query, row, image, distance) for query, image, row, distance in matches.tolist()
    )


def _frozen_copy(descriptors: Descriptors) -> Array | None:
    if descriptors is None:
        return None
    copy = _wire.as_array(descriptors, "descriptors").copy()
    copy.flags.writeable = False
    return copy


def _is_masks(argument: Any) -> bool:
    return isinstance(argument, list | tuple) and (not argument or is_list_of_matrices(argument))


def _is_number(argument: Any) -> bool:
    return isinstance(argument, Real)


def _train_optional(
    follows_query: Callable[[Any], bool],
) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Adds cv2's second form of a method, which searches the added images and takes `masks`.

    `follows_query` recognises that form by its second argument.
    """

    def decorate(method: Callable[..., Result]) -> Callable[..., Result]:
        @functools.wraps(method)
        def either(self: BFMatcher, queryDescriptors: Any, *args: Any, **kwargs: Any) -> Result:
            if "trainDescriptors" in kwargs or (args and not follows_query(args[0])):
                return method(self, queryDescriptors, *args, **kwargs)
            if "masks" in kwargs:
                kwargs["mask"] = kwargs.pop("masks")
            return method(self, queryDescriptors, self._added, *args, **kwargs)

        return either

    return decorate


class BFMatcher:
    """Exhaustive matching of query descriptors against train descriptors.

    Without `trainDescriptors`, each method searches the images given to `add`, and takes `masks`,
    a list with one for each. Those images stay on the server between calls.
    """

    def __init__(self, normType: int = NORM_L2, crossCheck: bool = False) -> None:
        self._norm_type = normType
        self._norm = translate(_NORMS, normType, "normType")
        self._cross_check = bool(crossCheck)
        self._added = ScratchImages()

    @classmethod
    def create(cls, normType: int = NORM_L2, crossCheck: bool = False) -> BFMatcher:
        """The same as calling the class."""
        return cls(normType, crossCheck)

    def clone(self, emptyTrainData: bool = False) -> BFMatcher:
        """A matcher with the same options and, unless told otherwise, the same images."""
        twin = type(self)(self._norm_type, self._cross_check)
        twin._added.extend([] if emptyTrainData else list(self._added.images))
        return twin

    def add(self, descriptors: Iterable[Descriptors]) -> None:
        """Appends a copy of each image's descriptors."""
        self._added.extend([_frozen_copy(image) for image in descriptors])

    def train(self) -> None:
        """Sends the added images to the server now, instead of with the next search."""
        if not self.empty():
            self._added.use(lambda train, _: isinstance(train, Collection) and train.describe())

    def clear(self) -> None:
        """Forgets the added images."""
        self._added.clear()

    def empty(self) -> bool:
        """Whether there are no added images."""
        return not self._added.images

    def getTrainDescriptors(self) -> tuple[Array | None, ...]:
        """The added images' descriptors, read-only."""
        return self._added.images

    def isMaskSupported(self) -> bool:
        """It is."""
        return True

    @_train_optional(_is_masks)
    def match(
        self, queryDescriptors: Descriptors, trainDescriptors: Any, mask: Masks | None = None
    ) -> tuple[DMatch, ...]:
        """The nearest train row of each query that has one."""
        return _objects(
            self._search(queryDescriptors, trainDescriptors, mask, cross_check=self._cross_check)
        )

    @_train_optional(_is_number)
    def knnMatch(
        self,
        queryDescriptors: Descriptors,
        trainDescriptors: Any,
        k: int,
        mask: Masks | None = None,
        compactResult: bool = False,
    ) -> Lists:
        """The `k` nearest train rows of each query, nearest first."""
        lists = self._lists(
            queryDescriptors, trainDescriptors, mask, k=k, cross_check=self._cross_check
        )
        return tuple(found for found in lists if found) if compactResult else lists

    @_train_optional(_is_number)
    def radiusMatch(
        self,
        queryDescriptors: Descriptors,
        trainDescriptors: Any,
        maxDistance: float,
        mask: Masks | None = None,
        compactResult: bool = False,
    ) -> Lists:
        """The train rows within `maxDistance` of each query, nearest first.

        As in cv2, it ignores `crossCheck`, and `compactResult` only moves empty lists to the end.
        """
        lists = self._lists(queryDescriptors, trainDescriptors, mask, radius=maxDistance)
        return tuple(sorted(lists, key=lambda found: not found)) if compactResult else lists

    def _lists(self, query: Descriptors, train: Any, masks: Masks | None, **options: Any) -> Lists:
        matches = self._search(query, train, masks, **options)
        if query is None or not np.size(query) or (train is self._added and self.empty()):
            return ()
        objects = _objects(matches)
        starts = np.searchsorted(matches["query"], np.arange(len(np.atleast_2d(query)) + 1))
        return tuple(objects[start:end] for start, end in pairwise(starts.tolist()))

    def _search(self, query: Descriptors, train: Any, masks: Any, **options: Any) -> Array:
        def search(among: Train, include: range | None = None) -> Array:
            return get_client().match(
                query, among, norm=self._norm, masks=masks, include=include, **options
            )

        if train is not self._added:
            return search(train)
        if not (images := len(self._added.images)):
            return np.empty(0, MATCH_DTYPE)
        if masks is not None and len(masks) not in (0, images):
            raise InvalidArgumentError(f"masks has {len(masks)}, and {images} images were added")
        matches: Array = self._added.use(search)
        return matches


BFMatcher_create = BFMatcher.create
