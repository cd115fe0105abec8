"""cv2's integral images."""

from __future__ import annotations

from typing import cast

from numpy.typing import ArrayLike

from ocula._results import Array
from ocula.cv._constants import CV_32F, CV_32S, CV_64F
from ocula.cv._shared import deliver, get_client, translate

_DEPTHS = {CV_32S: "int32", CV_32F: "float32", CV_64F: "float64"}


def _table_type(depth: int, argument: str) -> str | None:
    return None if depth <= 0 else translate(_DEPTHS, depth, argument)


def integral(src: ArrayLike, sum: Array | None = None, sdepth: int = -1) -> Array:
    """The table of sums."""
    tables = get_client().integral(src, sum_type=_table_type(sdepth, "sdepth"))
    return deliver(cast(Array, tables.sum), sum)


def integral2(
    src: ArrayLike,
    sum: Array | None = None,
    sqsum: Array | None = None,
    sdepth: int = -1,
    sqdepth: int = -1,
) -> tuple[Array, Array]:
    """The tables of sums and of squared sums."""
    tables = get_client().integral(
        src,
        squared=True,
        sum_type=_table_type(sdepth, "sdepth"),
        squared_type=_table_type(sqdepth, "sqdepth"),
    )
    return deliver(cast(Array, tables.sum), sum), deliver(cast(Array, tables.sqsum), sqsum)
