"""cv2's template matching."""

from __future__ import annotations

import numpy as np

from ocula._operations.options import TemplateMethod
from ocula._results import Array
from ocula.cv import _constants
from ocula.cv._client import get_client
from ocula.cv._conventions import (
    Input,
    Output,
    as_array,
    deliver,
    is_empty,
    is_finite,
    magnitude,
    translate,
)
from ocula.cv._fallback import prefer_cv2, served

_METHODS: dict[int, TemplateMethod] = {
    _constants.TM_SQDIFF: "sqdiff",
    _constants.TM_SQDIFF_NORMED: "sqdiff_normed",
    _constants.TM_CCORR: "ccorr",
    _constants.TM_CCORR_NORMED: "ccorr_normed",
    _constants.TM_CCOEFF: "ccoeff",
    _constants.TM_CCOEFF_NORMED: "ccoeff_normed",
}
# What the server scores a window that it cannot compare. For the other methods it is 0.
_NO_RESEMBLANCE = {"sqdiff": np.finfo(np.float32).max, "sqdiff_normed": 1}
# The server takes no smaller value to mean that a pixel has no data.
_LEAST_NO_DATA = 2**12


def _scores(
    image: Array, template: Array, method: TemplateMethod, mask: Array | None, largest: float
) -> Array:
    """`largest` is the magnitude of a float image."""
    scores = get_client().match_template(image, template, method, mask=mask, keep_channels=True)
    # With a mask, cv2 divides by zero where the server does not.
    may_differ = (mask is not None and method.endswith("_normed")) or largest >= _LEAST_NO_DATA
    if may_differ and (scores == _NO_RESEMBLANCE.get(method, 0)).any():
        prefer_cv2("some windows are blank or have no data, and cv2 scores those its own way")
    return scores


def _unlimited_sqdiff_normed(image: Array, template: Array, mask: Array, largest: float) -> Array:
    """The server's scores are at most 1, and with a mask cv2's are not."""
    differences = _scores(image, template, "sqdiff", mask, largest)
    # The squared difference from nothing is the sum of squares.
    window_squares = _scores(image, np.zeros_like(template), "sqdiff", mask, largest)
    weights = mask if mask.dtype.kind == "f" else mask != 0
    template_norm = np.linalg.norm(np.atleast_3d(template).astype(float) * np.atleast_3d(weights))
    with np.errstate(divide="ignore", invalid="ignore"):
        scores: Array = differences / (np.sqrt(window_squares) * np.float32(template_norm))
    if not is_finite(scores):
        prefer_cv2("templ or some windows are black, and cv2 scores those its own way")
    return scores


@served
def matchTemplate(
    image: Input,
    templ: Input,
    method: int,
    result: Output = None,
    mask: Input | None = None,
) -> Array:
    """The score of the template at each position."""
    name = translate(_METHODS, method, "method")
    pixels, template = as_array(image, "image"), as_array(templ, "templ")
    weights = None if is_empty(mask) else as_array(mask, "mask")
    largest = magnitude(pixels) if pixels.dtype.kind == "f" else 0.0
    if not (np.isfinite(largest) and is_finite(template)):
        prefer_cv2("image or templ has NaN or infinity")
    if template.shape[:2] == (1, 1) and name == "ccoeff":
        prefer_cv2("templ is one pixel, which has nothing to correlate")
    if weights is not None and name == "sqdiff_normed":
        scores = _unlimited_sqdiff_normed(pixels, template, weights, largest)
    else:
        scores = _scores(pixels, template, name, weights, largest)
    return deliver(scores, result, image, templ, mask)
