"""What a sweep is made of."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from bench.workload import frames
from ocula._call import Call
from ocula._results import Array

Size = tuple[int, int]
HD = (1920, 1080)


@dataclass(frozen=True)
class Case:
    """A request, and its work in any unit that its series shares."""

    label: str
    make: Callable[[], Call[Any]]
    work: float = 1


@dataclass(frozen=True)
class Series:
    """Cases of which none may take over `limit` times its neighbour's time for each unit of work.

    The neighbour is the case before in a ladder, and otherwise the first.
    """

    name: str
    cases: tuple[Case, ...]
    is_ladder: bool = False
    limit: float = 2
    limits_memory: bool = False
    as_collection: bool = False


def ladder(
    name: str,
    make: Callable[[Any], Call[Any]],
    values: Iterable[Any],
    work: Callable[[Any], float] = lambda _: 1,
    *,
    as_collection: bool = False,
) -> Series:
    """One option, rising."""
    cases = tuple(Case(str(each), functools.partial(make, each), work(each)) for each in values)
    return Series(name, cases, is_ladder=True, as_collection=as_collection)


def variations(
    name: str,
    make: Callable[..., Call[Any]],
    changes: Iterable[Mapping[str, Any]],
    work: Callable[..., float] = lambda **_: 1,
) -> Series:
    """`make` with no arguments, and then with each set of keywords."""
    return Series(
        name,
        tuple(
            Case(
                " ".join(f"{key}={value}" for key, value in change.items()) or "as it is",
                functools.partial(make, **change),
                work(**change),
            )
            for change in ({}, *changes)
        ),
    )


def tenfold(
    name: str, make: Callable[[Any], Call[Any]], small: Any, large: Any, **options: Any
) -> Series:
    """Ten times the size may cost twelve times the time and memory."""
    cases = (
        Case(str(small), functools.partial(make, small)),
        Case(str(large), functools.partial(make, large), float(np.prod(large) / np.prod(small))),
    )
    return Series(f"{name}-tenfold", cases, limit=1.2, limits_memory=True, **options)


def enlarged(size: Size) -> Size:
    """The size of that shape with ten times the pixels."""
    return round(size[0] * 10**0.5), round(size[1] * 10**0.5)


def image_bytes(usual: Size) -> Callable[..., float]:
    """The work of whatever is bound by its pixels' bytes."""

    def count(size: Size = usual, dtype: DTypeLike = "uint8", channels: int = 1, **_: Any) -> float:
        return size[0] * size[1] * channels * np.dtype(dtype).itemsize

    return count


@functools.lru_cache(maxsize=4)
def pictures(size: Size, dtype: str = "uint8", channels: int = 1) -> tuple[Array, Array]:
    """The usual frames, as any type. Callers share them, and must not change them."""
    first, second = (
        np.dstack([np.roll(frame, 9 * shift, 1) for shift in range(channels)])
        if channels > 1
        else frame
        for frame in frames(*size)
    )
    return first.astype(dtype), second.astype(dtype)
