"""cv2's morphology."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import numpy as np

from ocula._errors import InvalidArgumentError
from ocula._operations.morphology import as_mask
from ocula._operations.options import Border, MorphologyOperation
from ocula._results import Array
from ocula.cv import _constants as cv
from ocula.cv._client import get_client
from ocula.cv._conventions import (
    Input,
    Output,
    as_array,
    as_matrix,
    deliver,
    is_empty,
    is_finite,
    translate,
)
from ocula.cv._elements import resolve_anchor
from ocula.cv._fallback import prefer_cv2, served

_OPERATIONS: dict[int, MorphologyOperation] = {
    cv.MORPH_ERODE: "erode",
    cv.MORPH_DILATE: "dilate",
    cv.MORPH_OPEN: "open",
    cv.MORPH_CLOSE: "close",
    cv.MORPH_GRADIENT: "gradient",
    cv.MORPH_TOPHAT: "tophat",
    cv.MORPH_BLACKHAT: "blackhat",
    cv.MORPH_HITMISS: "hitmiss",
}
_BORDERS: dict[int, Border] = {
    cv.BORDER_CONSTANT: "constant",
    cv.BORDER_REPLICATE: "replicate",
    cv.BORDER_REFLECT: "reflect",
    cv.BORDER_REFLECT_101: "reflect_101",
}
# How OpenCV spells its default border, which takes no part.
_DEFAULT_VALUE = [sys.float_info.max] * 4
_SQUARE = np.ones((3, 3), np.uint8)

BorderValue = float | Sequence[float] | None


def _channel_values(value: BorderValue, image: Array) -> list[float] | None:
    """A constant border's value in each channel, or None for the default border."""
    given = [] if value is None else np.ravel(as_array(value, "borderValue")).tolist()
    if given in ([], _DEFAULT_VALUE):
        return None
    channels = image.shape[2] if image.ndim > 2 else 1
    if channels > 4:
        raise InvalidArgumentError(f"src has {channels} channels; it may have up to 4")
    if isinstance(value, Sequence) and len(given) < channels:
        prefer_cv2("borderValue has fewer values than src has channels")  # Its releases differ.
    if max(map(abs, given)) >= 2**31:
        prefer_cv2("borderValue is beyond the range that cv2 rounds correctly")
    # So one number is the first channel's, and the others have 0.
    return [*given, 0, 0, 0][:channels]


def _filter(
    src: Input,
    op: int,
    kernel: Input | None,
    dst: Output,
    anchor: Sequence[int] | None,
    iterations: int,
    border_type: int,
    border_value: BorderValue,
) -> Array:
    image = as_array(src, "src")
    operation = translate(_OPERATIONS, op, "op")
    mask = _SQUARE if is_empty(kernel) else as_mask(as_matrix(kernel), "kernel")
    x, y = resolve_anchor(anchor, mask.shape[1], mask.shape[0])
    border = translate(_BORDERS, border_type & ~cv.BORDER_ISOLATED, "borderType")
    values = _channel_values(border_value, image) if border == "constant" else [0.0]
    if not is_finite(image):
        prefer_cv2("src has NaN or infinity")

    def run(pixels: Array, value: float | None) -> Array:
        return get_client().morphology(
            pixels,
            operation,
            mask,
            anchor=(x, y),
            iterations=iterations,
            border="ignore" if value is None else border,
            border_value=value or 0,
        )

    if values is None:
        result = run(image, None)
        # A window that lies wholly outside has infinity here, and the largest float in cv2.
        if not mask[y, x] and not is_finite(result):
            prefer_cv2("the kernel leaves some pixels with no neighbours")
    elif len(set(values)) == 1:
        result = run(image, values[0])
    else:  # The server takes one value, and channels are filtered independently.
        result = np.empty(image.shape, image.dtype.newbyteorder("="))
        for value in set(values):
            channels = [channel for channel, own in enumerate(values) if own == value]
            result[..., channels] = run(image[..., channels], value)
    return deliver(result, dst, src, kernel)


@served
def morphologyEx(
    src: Input,
    op: int,
    kernel: Input | None,
    dst: Output = None,
    anchor: Sequence[int] | None = (-1, -1),
    iterations: int = 1,
    borderType: int = cv.BORDER_CONSTANT,
    borderValue: BorderValue = None,
) -> Array:
    """Erosion, dilation, or an operation made of them."""
    return _filter(src, op, kernel, dst, anchor, iterations, borderType, borderValue)


@served
def erode(
    src: Input,
    kernel: Input | None,
    dst: Output = None,
    anchor: Sequence[int] | None = (-1, -1),
    iterations: int = 1,
    borderType: int = cv.BORDER_CONSTANT,
    borderValue: BorderValue = None,
) -> Array:
    """The minimum under the kernel."""
    anchor = None if is_empty(kernel) else anchor  # As in cv2, but not in its morphologyEx.
    return _filter(src, cv.MORPH_ERODE, kernel, dst, anchor, iterations, borderType, borderValue)


@served
def dilate(
    src: Input,
    kernel: Input | None,
    dst: Output = None,
    anchor: Sequence[int] | None = (-1, -1),
    iterations: int = 1,
    borderType: int = cv.BORDER_CONSTANT,
    borderValue: BorderValue = None,
) -> Array:
    """The maximum under the kernel."""
    anchor = None if is_empty(kernel) else anchor  # As in cv2, but not in its morphologyEx.
    return _filter(src, cv.MORPH_DILATE, kernel, dst, anchor, iterations, borderType, borderValue)
