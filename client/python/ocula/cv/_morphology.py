"""cv2's morphology."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ocula import _wire
from ocula._errors import InvalidArgumentError
from ocula._operations.morphology import Border, Operation, as_mask
from ocula._results import Array
from ocula.cv import _constants as cv
from ocula.cv._shared import deliver, get_client, translate

_OPERATIONS: dict[int, Operation] = {
    cv.MORPH_ERODE: "erode",
    cv.MORPH_DILATE: "dilate",
    cv.MORPH_OPEN: "open",
    cv.MORPH_CLOSE: "close",
    cv.MORPH_GRADIENT: "gradient",
    cv.MORPH_TOPHAT: "tophat",
    cv.MORPH_BLACKHAT: "blackhat",
    cv.MORPH_HITMISS: "hitmiss",
}
_SHAPES = {
    cv.MORPH_RECT: "rectangle",
    cv.MORPH_CROSS: "cross",
    cv.MORPH_ELLIPSE: "ellipse",
    cv.MORPH_DIAMOND: "diamond",
}
_BORDERS: dict[int, Border] = {
    cv.BORDER_CONSTANT: "constant",
    cv.BORDER_REPLICATE: "replicate",
    cv.BORDER_REFLECT: "reflect",
    cv.BORDER_REFLECT_101: "reflect_101",
}

BorderValue = float | Sequence[float] | None


def _resolve_anchor(anchor: Sequence[int] | None, width: int, height: int) -> tuple[int, int]:
    x, y = (-1, -1) if anchor is None else _wire.pair(anchor, "anchor")
    return width // 2 if x == -1 else x, height // 2 if y == -1 else y


def _resolve_border(border_type: int, value: BorderValue, channels: int) -> tuple[Border, float]:
    border = translate(_BORDERS, border_type & ~cv.BORDER_ISOLATED, "borderType")
    if border != "constant":
        return border, 0
    # The largest float is how OpenCV spells its default.
    given = np.ravel(sys.float_info.max if value is None else value)[:channels].tolist()
    if len(set(given)) != 1:
        raise InvalidArgumentError(f"borderValue is {value!r}; every channel must have one value")
    return ("ignore", 0) if given[0] == sys.float_info.max else (border, given[0])


def getStructuringElement(
    shape: int, ksize: Sequence[int], anchor: Sequence[int] = (-1, -1)
) -> Array:
    """A uint8 mask of one of the standard shapes. No server is needed."""
    name = translate(_SHAPES, shape, "shape")
    width, height = _wire.pair(ksize, "ksize")
    anchor_x, anchor_y = _resolve_anchor(anchor, width, height)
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


def morphologyEx(
    src: ArrayLike,
    op: int,
    kernel: ArrayLike | None,
    dst: Array | None = None,
    anchor: Sequence[int] | None = (-1, -1),
    iterations: int = 1,
    borderType: int = cv.BORDER_CONSTANT,
    borderValue: BorderValue = None,
) -> Array:
    """Erosion, dilation, or an operation made of them."""
    image = _wire.as_array(src, "src")
    mask = np.ones((3, 3)) if kernel is None or not np.size(kernel) else as_mask(kernel, "kernel")
    border, value = _resolve_border(
        borderType, borderValue, image.shape[2] if image.ndim > 2 else 1
    )
    result = get_client().morphology(
        image,
        translate(_OPERATIONS, op, "op"),
        mask,
        anchor=_resolve_anchor(anchor, mask.shape[1], mask.shape[0]),
        iterations=iterations,
        border=border,
        border_value=value,
    )
    return deliver(result, dst)


def erode(
    src: ArrayLike,
    kernel: ArrayLike | None,
    dst: Array | None = None,
    anchor: Sequence[int] | None = (-1, -1),
    iterations: int = 1,
    borderType: int = cv.BORDER_CONSTANT,
    borderValue: BorderValue = None,
) -> Array:
    """The minimum under the kernel."""
    return morphologyEx(
        src, cv.MORPH_ERODE, kernel, dst, anchor, iterations, borderType, borderValue
    )


def dilate(
    src: ArrayLike,
    kernel: ArrayLike | None,
    dst: Array | None = None,
    anchor: Sequence[int] | None = (-1, -1),
    iterations: int = 1,
    borderType: int = cv.BORDER_CONSTANT,
    borderValue: BorderValue = None,
) -> Array:
    """The maximum under the kernel."""
    return morphologyEx(
        src, cv.MORPH_DILATE, kernel, dst, anchor, iterations, borderType, borderValue
    )
