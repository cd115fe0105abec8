"""cv2's Farneback flow."""

from __future__ import annotations

from numpy.typing import ArrayLike

from ocula._errors import InvalidArgumentError
from ocula._results import Array
from ocula.cv._constants import OPTFLOW_FARNEBACK_GAUSSIAN, OPTFLOW_USE_INITIAL_FLOW
from ocula.cv._shared import deliver, get_client


def calcOpticalFlowFarneback(
    prev: ArrayLike,
    next: ArrayLike,
    flow: Array | None,
    pyr_scale: float,
    levels: int,
    winsize: int,
    iterations: int,
    poly_n: int,
    poly_sigma: float,
    flags: int,
) -> Array:
    """Dense optical flow by Farneback's method."""
    starts_from_flow = bool(flags & OPTFLOW_USE_INITIAL_FLOW)
    if starts_from_flow and flow is None:
        raise InvalidArgumentError("flags has OPTFLOW_USE_INITIAL_FLOW, but flow is None")
    result = get_client().flow(
        prev,
        next,
        pyr_scale=pyr_scale,
        levels=levels,
        win_size=winsize,
        iterations=iterations,
        poly_n=poly_n,
        poly_sigma=poly_sigma,
        window="gaussian" if flags & OPTFLOW_FARNEBACK_GAUSSIAN else "box",
        intensity_scale=1,
        initial_flow=flow if starts_from_flow else None,
    )
    return deliver(result, flow)
