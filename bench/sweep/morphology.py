"""Around the erosions."""

from __future__ import annotations

from functools import partial
from typing import Any

import cv2

from bench.sweep.series import Size, enlarged, image_bytes, ladder, pictures, tenfold, variations
from bench.workload import SIZE_4K
from ocula._call import Call
from ocula._operations.morphology import morphology

_SHAPES = {"rect": cv2.MORPH_RECT, "disk": cv2.MORPH_ELLIPSE, "cross": cv2.MORPH_CROSS}
_SIDES = (3, 5, 7, 9, 15, 31, 47, 49, 101, 201)
_KINDS: tuple[dict[str, Any], ...] = (
    *({"size": size} for size in [(3839, 2159), (2160, 3840), (64, 129_600), (129_600, 64)]),
    *({"dtype": dtype} for dtype in ("uint16", "float32")),
    {"channels": 3},
    *({"border": border} for border in ("replicate", "reflect_101")),
)


def _erode(
    shape: str,
    side: int,
    size: Size = SIZE_4K,
    dtype: str = "uint8",
    channels: int = 1,
    **options: Any,
) -> Call[Any]:
    element = cv2.getStructuringElement(_SHAPES[shape], (side, side))
    return morphology(pictures(size, dtype, channels)[0], "erode", element, **options)


_WORKLOADS = {
    f"erode-{shape}{side}": partial(_erode, shape, side)
    for shape, side in (("rect", 3), ("rect", 31), ("disk", 31))
}

SERIES = (
    *(ladder(f"erode-{shape}-side", partial(_erode, shape), _SIDES) for shape in _SHAPES),
    *(
        variations(f"{name}-kinds", make, _KINDS, image_bytes(SIZE_4K))
        for name, make in _WORKLOADS.items()
    ),
    *(tenfold(name, make, SIZE_4K, enlarged(SIZE_4K)) for name, make in _WORKLOADS.items()),
)
