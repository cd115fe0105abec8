"""Around integral and integral-sq."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from bench.sweep.series import HD, Size, enlarged, pictures, tenfold, variations
from bench.workload import SIZE_4K
from ocula._call import Call
from ocula._operations.integral import integral


def _tables(
    size: Size = SIZE_4K, dtype: str = "uint8", channels: int = 1, **options: Any
) -> Call[Any]:
    return integral(pictures(size, dtype, channels)[0], allow_wraparound=True, **options)


def _bytes_moved(
    dtype: str = "uint8",
    channels: int = 1,
    sum_type: str = "",
    squared: bool = False,
    tilted: bool = False,
    **_: Any,
) -> float:
    entry = np.dtype(sum_type or ("int32" if dtype == "uint8" else "float64")).itemsize
    return channels * (np.dtype(dtype).itemsize + entry * (1 + tilted) + 8 * squared)


def _rectangles(dtype: str, size: Size) -> Call[Any]:
    corners = np.sort(np.random.default_rng(1).integers(0, size, (10_000, 2, 2)), axis=1)
    boxes = np.hstack([corners[:, 0], corners[:, 1] - corners[:, 0] + 1])
    return integral(pictures(size, dtype)[0], rectangles=boxes)


SERIES = (
    variations(
        "integral-kinds",
        _tables,
        [
            *({"size": size} for size in [(3839, 2159), (64, 129_600), (129_600, 64)]),
            *({"dtype": dtype} for dtype in ("uint16", "float32")),
            *({"sum_type": dtype} for dtype in ("float32", "float64")),
            {"channels": 3},
            {"squared": True},
            {"squared": True, "tilted": True},
        ],
        _bytes_moved,
    ),
    tenfold("integral", _tables, SIZE_4K, enlarged(SIZE_4K)),
    tenfold("integral-tilted", partial(_tables, squared=True, tilted=True), HD, enlarged(HD)),
    tenfold("integral-rects", partial(_rectangles, "uint8"), HD, enlarged(HD)),
    tenfold("integral-rects-float", partial(_rectangles, "float32"), HD, enlarged(HD)),
)
