"""cv2's template matching."""

from __future__ import annotations

from numpy.typing import ArrayLike

from ocula._operations.template import Method
from ocula._results import Array
from ocula.cv import _constants
from ocula.cv._shared import deliver, get_client, translate

_METHODS: dict[int, Method] = {
    _constants.TM_SQDIFF: "sqdiff",
    _constants.TM_SQDIFF_NORMED: "sqdiff_normed",
    _constants.TM_CCORR: "ccorr",
    _constants.TM_CCORR_NORMED: "ccorr_normed",
    _constants.TM_CCOEFF: "ccoeff",
    _constants.TM_CCOEFF_NORMED: "ccoeff_normed",
}


def matchTemplate(
    image: ArrayLike,
    templ: ArrayLike,
    method: int,
    result: Array | None = None,
    mask: ArrayLike | None = None,
) -> Array:
    """The score of the template at each position."""
    name = translate(_METHODS, method, "method")
    scores = get_client().match_template(image, templ, name, mask=mask, keep_channels=True)
    return deliver(scores, result)
