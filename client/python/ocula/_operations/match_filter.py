"""Masks and ranges of images, which narrow what a query may match."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ocula import _wire
from ocula._errors import InvalidArgumentError
from ocula._operations.descriptors import is_list_of_matrices
from ocula.v1.match_pb2 import ImageRange, MatchRequest

Masks = ArrayLike | Sequence[ArrayLike | None] | Mapping[int, ArrayLike | None]
Images = int | range | slice | Iterable[int | range | slice]

_MAX_INDEX = 2**31 - 1


def _by_image(masks: Any, request: MatchRequest) -> Mapping[int, Any]:
    if isinstance(masks, Mapping):
        return masks
    if isinstance(masks, list | tuple) and not masks:
        return {}
    is_list = is_list_of_matrices(masks)
    if request.collection and not is_list:
        raise InvalidArgumentError("masks is one array; a collection needs {image: mask} or a list")
    listed = masks if is_list else [masks]
    if not request.collection and len(listed) != len(request.train):
        raise InvalidArgumentError(
            f"masks has {len(listed)} and train has {len(request.train)} images; "
            "give a mask or None for each, or {image: mask}"
        )
    return dict(enumerate(listed))


def write_masks(request: MatchRequest, masks: Masks) -> None:
    """Adds masks of any type to a request that has its train images or collection."""
    for image, mask in _by_image(masks, request).items():
        if mask is not None:
            field = f"masks[{image}]"
            added = request.masks.add()
            _wire.fill(added, image=image)
            _wire.write_tensor(added.mask, np.atleast_2d(_wire.as_array(mask, field) != 0), field)


def _is_index(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and bool(value >= 0)


def _range(item: Any, field: str) -> ImageRange:
    if isinstance(item, str | bytes | os.PathLike):
        raise InvalidArgumentError(
            f"{field} has {item!r}; it takes images' indices, not their labels. A collection's "
            "images() gives both"
        )
    span = slice(item, int(item) + 1) if _is_index(item) else item
    if isinstance(span, range | slice) and span.step in (None, 1):
        first = 0 if span.start is None else span.start
        end = _MAX_INDEX if span.stop is None else span.stop
        if _is_index(first) and _is_index(end):
            return ImageRange(first=min(first, _MAX_INDEX), end=min(max(first, end), _MAX_INDEX))
    raise InvalidArgumentError(
        f"{field} has {item!r}; it takes image indices from 0, and ranges or slices with no step"
    )


def image_ranges(images: Images, field: str) -> list[ImageRange]:
    """Reads indices, ranges and slices, or an array with a bool for each image."""
    if isinstance(images, np.ndarray):
        images = (np.flatnonzero(images) if images.dtype == bool else images).tolist()
    several = isinstance(images, Iterable) and not isinstance(images, range | str | bytes)
    items: Any = images if several else [images]
    # To the server no ranges mean every image, so an empty list needs an empty range.
    return [_range(item, field) for item in items] or [ImageRange(end=0)]
