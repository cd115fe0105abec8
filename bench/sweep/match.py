"""Around match-sift, match-float, match-orb and match-1m."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np

from bench.rows.match import descriptors
from bench.sweep.series import Series, ladder, tenfold, variations
from ocula._call import Call
from ocula._operations.match import match
from ocula._results import Array


@lru_cache(maxsize=4)
def _rows(kind: str, count: int, length: int, seed: int) -> Array:
    return descriptors(kind, count, np.random.default_rng(seed), length)


def _match(
    kind: str, rows: int = 10_000, queries: int = 10_000, length: int = 0, **options: Any
) -> Call[Any]:
    options = {"norm": "hamming" if kind == "orb" else "l2", "k": 2, **options}
    return match(_rows(kind, queries, length, 1), _rows(kind, rows, length, 2), **options)


def _around(kind: str, other_norm: str, lengths: tuple[int, ...]) -> Iterator[Series]:
    name, make = f"match-{kind}", partial(_match, kind)
    yield variations(
        f"{name}-kinds",
        make,
        [
            {"rows": 9_999, "queries": 9_999},
            {"rows": 100_000, "queries": 1_000},
            {"rows": 1_000, "queries": 100_000},
            {"norm": other_norm},
            {"k": 1, "cross_check": True},
        ],
        lambda cross_check=False, **_: 1 + cross_check,
    )
    yield ladder(f"{name}-k", lambda k: make(k=k), (1, 2, 4, 8, 16, 32, 64))
    yield ladder(f"{name}-length", lambda length: make(length=length), lengths, float)
    yield tenfold(name, make, 10_000, 100_000)


SERIES = (
    *_around("sift", "l1", (64, 128, 129, 256)),
    *_around("float", "l1", (32, 64, 128, 129, 256, 512)),
    *_around("orb", "hamming2", (16, 32, 33, 61, 64, 128)),
    ladder(
        "match-collection-k",
        lambda k: _match("sift", 200_000, 1_000, k=k),
        (10, 32, 100, 256, 512, 1024),
        as_collection=True,
    ),
    ladder(
        "match-collection-queries",
        lambda queries: _match("sift", 200_000, queries, k=10),
        (1, 2, 8, 9, 33, 129, 1000),
        float,
        as_collection=True,
    ),
)
