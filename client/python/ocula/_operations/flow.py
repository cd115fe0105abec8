"""Farneback flow."""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ocula import _wire
from ocula._call import SERVICE, Call
from ocula._results import Array
from ocula.v1 import flow_pb2, tensor_pb2

_WINDOWS = {"box": flow_pb2.FLOW_WINDOW_BOX, "gaussian": flow_pb2.FLOW_WINDOW_GAUSSIAN}
_CHANNEL_ORDERS = {"bgr": flow_pb2.CHANNEL_ORDER_BGR, "rgb": flow_pb2.CHANNEL_ORDER_RGB}


def write_frame(message: tensor_pb2.Tensor, frame: ArrayLike, field: str) -> None:
    """Sends types that the server does not take as float32, which is what it computes in."""
    array = _wire.as_array(frame, field)
    if array.dtype.name not in ("uint8", "uint16"):
        array = array.astype(np.float32, copy=False)
    _wire.write_tensor(message, array, field)


def flow(
    first: ArrayLike,
    second: ArrayLike,
    *,
    pyr_scale: float = 0.5,
    levels: int = 5,
    win_size: int = 13,
    iterations: int = 10,
    poly_n: int = 5,
    poly_sigma: float = 1.1,
    window: Literal["box", "gaussian"] = "box",
    fast_pyramids: bool = False,
    channel_order: Literal["bgr", "rgb"] = "bgr",
    intensity_scale: float = 1.0,
    initial_flow: ArrayLike | None = None,
    timeout: float | None = None,
) -> Call[Array]:
    """Dense optical flow by Farneback's method, as cv2.calcOpticalFlowFarneback.

    Frames are grey or colour, with intensities of about 0 to 255: give `intensity_scale=255` for
    frames in 0 to 1. Returns float32 [height, width, 2], the (x, y) motion of each pixel of `first`.
    """
    request = flow_pb2.FlowRequest()
    write_frame(request.first, first, "first")
    write_frame(request.second, second, "second")
    if initial_flow is not None:
        vectors = _wire.as_array(initial_flow, "initial_flow").astype(np.float32, copy=False)
        _wire.write_tensor(request.initial_flow, vectors, "initial_flow")
    _wire.fill(
        request.options,
        pyr_scale=pyr_scale,
        levels=levels,
        win_size=win_size,
        iterations=iterations,
        poly_n=poly_n,
        poly_sigma=poly_sigma,
        window=_wire.choose(_WINDOWS, window, "window"),
        fast_pyramids=fast_pyramids,
        channel_order=_wire.choose(_CHANNEL_ORDERS, channel_order, "channel_order"),
        intensity_scale=intensity_scale,
    )
    return Call(
        SERVICE + "Flow",
        request,
        flow_pb2.FlowResponse,
        lambda response: _wire.read_tensor(response.flow),
        timeout,
    )
