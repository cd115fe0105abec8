"""cv2's brute-force matcher."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np

from ocula._collection import Collection
from ocula._errors import InvalidArgumentError
from ocula._operations.descriptors import is_list_of_matrices
from ocula._operations.match import Train
from ocula._operations.options import Norm
from ocula._results import MATCH_DTYPE, Array
from ocula.cv import _constants as cv
from ocula.cv import _dmatch, _opencv
from ocula.cv._client import get_client
from ocula.cv._conventions import (
    Input,
    as_array,
    as_matrix,
    download,
    is_empty,
    require_numbers,
    translate,
)
from ocula.cv._errors import joint
from ocula.cv._fallback import hand_over, prefer_cv2, served_method
from ocula.cv._scratch import ScratchImages
from ocula.cv._stand_in import StandIn

if TYPE_CHECKING:
    from cv2 import DMatch

Descriptors: TypeAlias = "Input | None"
Mask: TypeAlias = "Input | None"
Masks: TypeAlias = "Sequence[Mask] | None"
Matches: TypeAlias = "tuple[DMatch, ...]"
Lists: TypeAlias = "tuple[Matches, ...]"

_NORMS: dict[int, Norm] = {
    cv.NORM_L1: "l1",
    cv.NORM_L2: "l2",
    cv.NORM_L2SQR: "l2_squared",
    cv.NORM_HAMMING: "hamming",
    cv.NORM_HAMMING2: "hamming2",
}
_NORMS_OF_KINDS: dict[object, int] = {
    "BruteForce": cv.NORM_L2,
    "BruteForce-L1": cv.NORM_L1,
    "BruteForce-SL2": cv.NORM_L2SQR,
    "BruteForce-Hamming": cv.NORM_HAMMING,
    "BruteForce-HammingLUT": cv.NORM_HAMMING,
    "BruteForce-Hamming(2)": cv.NORM_HAMMING2,
    cv.DESCRIPTOR_MATCHER_BRUTEFORCE: cv.NORM_L2,
    cv.DESCRIPTOR_MATCHER_BRUTEFORCE_L1: cv.NORM_L1,
    cv.DESCRIPTOR_MATCHER_BRUTEFORCE_SL2: cv.NORM_L2SQR,
    cv.DESCRIPTOR_MATCHER_BRUTEFORCE_HAMMING: cv.NORM_HAMMING,
    cv.DESCRIPTOR_MATCHER_BRUTEFORCE_HAMMINGLUT: cv.NORM_HAMMING,
}
# cv2 masks a pair out by giving it the largest int32 or float32 as its distance.
_LEAST_MASKED_DISTANCE = 2**31 - 128


def _frozen_copy(descriptors: Descriptors) -> Array | None:
    if (array := download(descriptors)) is None:
        return None
    copy = as_array(array, "descriptors").copy()
    copy.flags.writeable = False
    return copy


def _is_several(argument: Any) -> bool:
    """Whether it has a matrix for each image, and is not one matrix as a list of rows."""
    if not isinstance(argument, list | tuple):
        return False
    return not argument or _opencv.is_umat(argument[0]) or is_list_of_matrices(argument)


def _as_mask(mask: Mask) -> Any:
    matrix = as_matrix(mask)
    return None if is_empty(matrix) else matrix


def _check_masked_search(cross_check: bool = False, radius: float = 0, **_: Any) -> None:
    # OpenCV 4 has no such search, so there the server's answer contradicts nothing.
    if cross_check and _opencv.major_version() != 4:
        prefer_cv2("crossCheck has a mask, which cv2 applies its own way")
    if radius >= _LEAST_MASKED_DISTANCE:
        prefer_cv2("maxDistance is so large that cv2 also returns the pairs that are masked out")


class DescriptorMatcher(StandIn):
    """The base of the matchers, which makes them by name."""

    @classmethod
    def create(cls, *args: Any, **kwargs: Any) -> BFMatcher:
        """The same as `DescriptorMatcher_create`."""
        return DescriptorMatcher_create(*args, **kwargs)


class BFMatcher(DescriptorMatcher):
    """Exhaustive matching of query descriptors against train descriptors.

    Without `trainDescriptors`, each method searches the images given to `add`, and takes `masks`,
    a list with one for each. Those images stay on the server between calls.
    """

    def __init__(self, normType: int = cv.NORM_L2, crossCheck: bool = False) -> None:
        self._norm_type = normType
        self._cross_check = bool(crossCheck)
        self._added = ScratchImages()

    @classmethod
    def create(cls, normType: int = cv.NORM_L2, crossCheck: bool = False) -> BFMatcher:
        """The same as calling the class."""
        return cls(normType, crossCheck)

    def clone(self, emptyTrainData: bool = False) -> BFMatcher:
        """A matcher with the same options and, unless told otherwise, the same images."""
        twin = BFMatcher(self._norm_type, self._cross_check)
        twin._added.extend([] if emptyTrainData else list(self._added.images))
        return twin

    def add(self, descriptors: Iterable[Descriptors] | None) -> None:
        """Appends a copy of each image's descriptors."""
        try:
            images = () if descriptors is None else descriptors
            self._added.extend([_frozen_copy(image) for image in images])
        except InvalidArgumentError as error:
            raise joint(error, "BFMatcher.add") from None

    @served_method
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

    @overload
    def match(
        self, queryDescriptors: Descriptors, trainDescriptors: Descriptors, mask: Mask = None
    ) -> Matches: ...
    @overload
    def match(self, queryDescriptors: Descriptors, masks: Masks = None) -> Matches: ...
    @served_method
    def match(self, queryDescriptors: Descriptors, *args: Any, **kwargs: Any) -> Matches:
        """The nearest train row of each query that has one."""
        takes_masks = len(args) == 1 and _is_several(args[0])
        args, kwargs = self._with_train(takes_masks, args, kwargs)
        return self._match(as_matrix(queryDescriptors), *args, **kwargs)

    @overload
    def knnMatch(
        self,
        queryDescriptors: Descriptors,
        trainDescriptors: Descriptors,
        k: int,
        mask: Mask = None,
        compactResult: bool = False,
    ) -> Lists: ...
    @overload
    def knnMatch(
        self,
        queryDescriptors: Descriptors,
        k: int,
        masks: Masks = None,
        compactResult: bool = False,
    ) -> Lists: ...
    @served_method
    def knnMatch(self, queryDescriptors: Descriptors, *args: Any, **kwargs: Any) -> Lists:
        """The `k` nearest train rows of each query, nearest first."""
        args, kwargs = self._with_train(bool(args) and isinstance(args[0], Real), args, kwargs)
        return self._knn_match(as_matrix(queryDescriptors), *args, **kwargs)

    @overload
    def radiusMatch(
        self,
        queryDescriptors: Descriptors,
        trainDescriptors: Descriptors,
        maxDistance: float,
        mask: Mask = None,
        compactResult: bool = False,
    ) -> Lists: ...
    @overload
    def radiusMatch(
        self,
        queryDescriptors: Descriptors,
        maxDistance: float,
        masks: Masks = None,
        compactResult: bool = False,
    ) -> Lists: ...
    @served_method
    def radiusMatch(self, queryDescriptors: Descriptors, *args: Any, **kwargs: Any) -> Lists:
        """The train rows within `maxDistance` of each query, nearest first.

        As in cv2, it ignores `crossCheck`, and `compactResult` only moves empty lists to the end.
        """
        args, kwargs = self._with_train(bool(args) and isinstance(args[0], Real), args, kwargs)
        return self._radius_match(as_matrix(queryDescriptors), *args, **kwargs)

    def _with_train(
        self, omits_train: bool, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Turns the arguments of a method's second form into those of its first."""
        if "trainDescriptors" in kwargs or (args and not omits_train):
            return args, kwargs
        renamed = {"mask" if name == "masks" else name: value for name, value in kwargs.items()}
        return (self._added, *args), renamed

    def _match(self, query: Any, trainDescriptors: Any, mask: Any = None) -> Matches:
        return _dmatch.as_objects(
            self._search(query, trainDescriptors, mask, cross_check=self._cross_check)
        )

    def _knn_match(
        self,
        query: Any,
        trainDescriptors: Any,
        k: int,
        mask: Any = None,
        compactResult: bool = False,
    ) -> Lists:
        require_numbers(k=k)
        lists = self._lists(query, trainDescriptors, mask, k=k, cross_check=self._cross_check)
        return tuple(filter(None, lists)) if compactResult else lists

    def _radius_match(
        self,
        query: Any,
        trainDescriptors: Any,
        maxDistance: float,
        mask: Any = None,
        compactResult: bool = False,
    ) -> Lists:
        require_numbers(maxDistance=maxDistance)
        lists = self._lists(query, trainDescriptors, mask, radius=maxDistance)
        return tuple(sorted(lists, key=lambda found: not found)) if compactResult else lists

    def _lists(self, query: Any, train: Any, masks: Any, **options: Any) -> Lists:
        matches = self._search(query, train, masks, **options)
        if query is None or not np.size(query) or (train is self._added and self.empty()):
            return ()
        return _dmatch.as_lists(matches, len(np.atleast_2d(query)))

    def _search(self, query: Any, train: Any, masks: Any, **options: Any) -> Array:
        norm = translate(_NORMS, self._norm_type, "normType")
        masks = [_as_mask(mask) for mask in masks] if _is_several(masks) else _as_mask(masks)
        if not is_empty(masks):
            _check_masked_search(**options)

        def search(among: Train, include: range | None = None) -> Array:
            return get_client().match(
                query, among, norm=norm, masks=masks, include=include, **options
            )

        if train is not self._added:
            return search(as_matrix(train))
        if not (images := len(self._added.images)):
            return np.empty(0, MATCH_DTYPE)
        if masks is not None and len(masks) not in (0, images):
            raise InvalidArgumentError(f"masks has {len(masks)}, and {images} images were added")
        matches: Array = self._added.use(search)
        return matches

    def _as_cv2(self) -> Any:
        matcher = _opencv.find().BFMatcher(self._norm_type, self._cross_check)
        if images := self._added.images:
            matcher.add(images)
        return matcher


BFMatcher_create = BFMatcher.create


@overload
def DescriptorMatcher_create(descriptorMatcherType: str) -> BFMatcher: ...
@overload
def DescriptorMatcher_create(matcherType: int) -> BFMatcher: ...
def DescriptorMatcher_create(descriptorMatcherType: Any = None, matcherType: Any = None) -> Any:  # type: ignore[misc]
    """A matcher of a kind such as "BruteForce-Hamming". The FLANN kind is cv2's own."""
    kind = matcherType if descriptorMatcherType is None else descriptorMatcherType
    if isinstance(kind, str | Real) and kind in _NORMS_OF_KINDS:
        return BFMatcher(_NORMS_OF_KINDS[kind])
    refusal = InvalidArgumentError(f"the matcher's kind is {kind!r}, which is not brute force")
    return hand_over(
        "DescriptorMatcher_create",
        refusal,
        lambda: _opencv.find().DescriptorMatcher_create(kind),
        depth=1,
    )
