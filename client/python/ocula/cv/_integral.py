"""cv2's integral images."""

from __future__ import annotations

import numpy as np

from ocula._results import Array
from ocula.cv._client import get_client
from ocula.cv._constants import CV_32F, CV_32S, CV_64F
from ocula.cv._conventions import (
    Input,
    Output,
    as_array,
    deliver,
    is_finite,
    translate,
)
from ocula.cv._fallback import prefer_cv2, served

_DEPTHS = {CV_32S: "int32", CV_32F: "float32", CV_64F: "float64"}


def _table_type(depth: int, argument: str) -> str | None:
    return None if depth <= 0 else translate(_DEPTHS, depth, argument)


def _tables(src: Input, sdepth: int, sqdepth: int, *outputs: Output) -> list[Array]:
    """As many of the sum, the squared sum and the tilted sum as there are outputs."""
    image = as_array(src, "src")
    if len(outputs) > 2 and not is_finite(image):  # cv2 lets those spread beyond their triangles.
        prefer_cv2("src has NaN or infinity")
    # cv2's sums of bytes are int32 however large the image, and wrap.
    default_type = "int32" if image.dtype == np.uint8 else None
    result = get_client().integral(
        image,
        squared=len(outputs) > 1,
        tilted=len(outputs) > 2,
        sum_type=_table_type(sdepth, "sdepth") or default_type,
        squared_type=_table_type(sqdepth, "sqdepth"),
        allow_wraparound=True,
    )
    tables = [table for table in (result.sum, result.sqsum, result.tilted) if table is not None]
    return [
        deliver(table, output, src, *outputs) for table, output in zip(tables, outputs, strict=True)
    ]


@served
def integral(src: Input, sum: Output = None, sdepth: int = -1) -> Array:
    """The table of sums."""
    return _tables(src, sdepth, -1, sum)[0]


@served
def integral2(
    src: Input,
    sum: Output = None,
    sqsum: Output = None,
    sdepth: int = -1,
    sqdepth: int = -1,
) -> tuple[Array, Array]:
    """The tables of sums and of squared sums."""
    tables = _tables(src, sdepth, sqdepth, sum, sqsum)
    return tables[0], tables[1]


@served
def integral3(
    src: Input,
    sum: Output = None,
    sqsum: Output = None,
    tilted: Output = None,
    sdepth: int = -1,
    sqdepth: int = -1,
) -> tuple[Array, Array, Array]:
    """The tables of sums, of squared sums and of tilted sums."""
    tables = _tables(src, sdepth, sqdepth, sum, sqsum, tilted)
    return tables[0], tables[1], tables[2]
