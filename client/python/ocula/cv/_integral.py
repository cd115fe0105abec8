"""cv2's integral images."""

from __future__ import annotations

from numpy.typing import ArrayLike

from ocula._results import Array
from ocula.cv._constants import CV_32F, CV_32S, CV_64F
from ocula.cv._shared import deliver, get_client, translate

_DEPTHS = {CV_32S: "int32", CV_32F: "float32", CV_64F: "float64"}


def _table_type(depth: int, argument: str) -> str | None:
    return None if depth <= 0 else translate(_DEPTHS, depth, argument)


def _tables(src: ArrayLike, sdepth: int, sqdepth: int, *outputs: Array | None) -> list[Array]:
    """As many of the sum, the squared sum and the tilted sum as there are outputs."""
    result = get_client().integral(
        src,
        squared=len(outputs) > 1,
        tilted=len(outputs) > 2,
        sum_type=_table_type(sdepth, "sdepth"),
        squared_type=_table_type(sqdepth, "sqdepth"),
    )
    tables = [table for table in (result.sum, result.sqsum, result.tilted) if table is not None]
    return [deliver(table, output) for table, output in zip(tables, outputs, strict=True)]


def integral(src: ArrayLike, sum: Array | None = None, sdepth: int = -1) -> Array:
    """The table of sums."""
    return _tables(src, sdepth, -1, sum)[0]


def integral2(
    src: ArrayLike,
    sum: Array | None = None,
    sqsum: Array | None = None,
    sdepth: int = -1,
    sqdepth: int = -1,
) -> tuple[Array, Array]:
    """The tables of sums and of squared sums."""
    sum, sqsum = _tables(src, sdepth, sqdepth, sum, sqsum)
    return sum, sqsum


def integral3(
    src: ArrayLike,
    sum: Array | None = None,
    sqsum: Array | None = None,
    tilted: Array | None = None,
    sdepth: int = -1,
    sqdepth: int = -1,
) -> tuple[Array, Array, Array]:
    """The tables of sums, of squared sums and of tilted sums."""
    sum, sqsum, tilted = _tables(src, sdepth, sqdepth, sum, sqsum, tilted)
    return sum, sqsum, tilted
