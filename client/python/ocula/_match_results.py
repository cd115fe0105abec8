"""What matching and collections return. The .proto files describe each field."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from ocula._results import Array


@dataclass(frozen=True)
class RankedImage:
    """A train image's index, how many matches lie in it, and its label if it has one."""

    image: int
    matches: int
    label: str


class DistanceMatrix(NamedTuple):
    """float32 [queries, rows], infinite where a pair cannot match, and each column's image."""

    distances: Array
    images: Array


@dataclass(frozen=True, eq=False)
class PairMatches:
    """The matches from one stored image to another, as `Client.match` returns them.

    If they were verified, `inliers`, `matrix`, `plane` and `plane_count` are as in `Geometry`. With
    `counts_only`, `matches` and `inliers` are empty.
    """

    position: int
    query_image: int
    train_image: int
    matches: Array
    match_count: int = 0
    inliers: Array | None = None
    inlier_count: int = 0
    matrix: Array | None = None
    plane: Array | None = None
    plane_count: int = 0


@dataclass(frozen=True)
class CollectionInfo:
    """A collection's size and times. `dtype` is None and `length` 0 until it has had a row."""

    name: str
    dtype: np.dtype[Any] | None
    length: int
    images: int
    rows: int
    next_image: int
    create_time: datetime
    expire_time: datetime | None
    features: dict[str, Any] | None = None
    has_keypoints: bool = False


@dataclass(frozen=True)
class ImageInfo:
    """A stored image's index, number of descriptors and label, and its size if it has keypoints."""

    image: int
    rows: int
    label: str
    size: tuple[int, int] | None = None


@dataclass(frozen=True)
class DamagedImage:
    """A stored image that does not match its checksums. It can still be removed."""

    image: int
    message: str


@dataclass(frozen=True, eq=False)
class StoredImage:
    """An image read back from a collection."""

    image: int
    label: str
    descriptors: Array
    keypoints: Array | None = None
    size: tuple[int, int] | None = None
