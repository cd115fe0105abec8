"""Around template-16 and template-64."""

from __future__ import annotations

from functools import partial
from typing import Any

import cv2

from bench.sweep.series import (
    HD,
    Size,
    enlarged,
    image_bytes,
    ladder,
    pictures,
    tenfold,
    variations,
)
from ocula._call import Call
from ocula._operations.template import find_template, match_template


def _scores(
    side: int,
    size: Size = HD,
    dtype: str = "uint8",
    channels: int = 1,
    *,
    masked: bool = False,
    **options: Any,
) -> Call[Any]:
    image = pictures(size, dtype, channels)[0]
    mask = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)) if masked else None
    operation = find_template if "max_count" in options else match_template
    # Even the smallest template has some contrast there.
    return operation(image, image[500:, 900:][:side, :side], mask=mask, **options)


def _peaks(radius: int) -> Call[Any]:
    return _scores(16, max_count=10, radius=radius)


def _correlations(masked: bool = False, **image: Any) -> float:
    """With a mask, a window's sum and squared sum are correlations too."""
    return image_bytes(HD)(**image) * (3 if masked else 1)


_KINDS: tuple[dict[str, Any], ...] = (
    {"size": (1918, 1078)},
    {"dtype": "float32"},
    {"channels": 3},
    {"masked": True},
    *({"method": method} for method in ("sqdiff", "ccorr")),
    {"max_count": 10},
)
_SIDES = (4, 8, 16, 17, 24, 32, 40, 48, 64, 66, 96, 128, 256, 384, 512)

SERIES = (
    ladder("template-side", _scores, _SIDES),
    ladder("template-float-side", partial(_scores, dtype="float32"), _SIDES[::2]),
    ladder("template-mask-side", partial(_scores, masked=True), _SIDES[::2]),
    ladder("template-peak-radius", _peaks, (1, 2, 8, 32, 128, 512, 2048)),
    *(
        variations(f"template-{side}-kinds", partial(_scores, side), _KINDS, _correlations)
        for side in (16, 64)
    ),
    *(tenfold(f"template-{side}", partial(_scores, side), HD, enlarged(HD)) for side in (16, 512)),
)
