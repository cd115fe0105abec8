"""Structuring elements, for programs that have no cv2 to make them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ocula import _wire
from ocula._errors import InvalidArgumentError
from ocula._results import Array
from ocula.cv import _constants as cv
from ocula.cv._conventions import translate

_SHAPES = {
    cv.MORPH_RECT: "rectangle",
    cv.MORPH_CROSS: "cross",
    cv.MORPH_ELLIPSE: "ellipse",
    cv.MORPH_DIAMOND: "diamond",
}


def resolve_anchor(anchor: Sequence[int] | None, width: int, height: int) -> tuple[int, int]:
    """(x, y), where -1 means the middle."""
    x, y = (-1, -1) if anchor is None else _wire.pair(anchor, "anchor")
    return width // 2 if x == -1 else x, height // 2 if y == -1 else y


def getStructuringElement(
    shape: int, ksize: Sequence[int], anchor: Sequence[int] = (-1, -1)
) -> Array:
    """A uint8 mask of one of the standard shapes. No server is needed."""
    name = translate(_SHAPES, shape, "shape")
    width, height = _wire.pair(ksize, "ksize")
    anchor_x, anchor_y = resolve_anchor(anchor, width, height)
    if not (0 <= anchor_x < width and 0 <= anchor_y < height):
        raise InvalidArgumentError(f"ksize is {ksize!r}; it must be positive and hold the anchor")
    y, x = np.indices((height, width))
    across, down = abs(x - width // 2), abs(y - height // 2)
    if name == "cross":
        cells = (x == anchor_x) | (y == anchor_y)
    elif name == "diamond":
        cells = across + down <= height // 2
    elif name == "ellipse":
        square = (height // 2) ** 2
        cells = across <= np.rint(width // 2 * np.sqrt((square - down**2) / max(square, 1)))
    else:
        cells = np.ones((height, width), bool)
    return np.asarray(cells, np.uint8)
