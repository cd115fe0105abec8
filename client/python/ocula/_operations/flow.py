"""Optical flow between two frames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ocula import _wire
from ocula._call import SERVICE, Call
from ocula._operations import flow_result
from ocula._operations.geometry import write_size
from ocula._operations.images import ChannelOrder, channel_order_number
from ocula._results import Array
from ocula._wire import Input
from ocula.v1 import block_flow_pb2, flow_pb2, tensor_pb2

_WINDOWS = {"box": flow_pb2.FLOW_WINDOW_BOX, "gaussian": flow_pb2.FLOW_WINDOW_GAUSSIAN}


def _as_frame(array: Array) -> Array:
    """Types that the server does not take go as float32, which is what it computes in."""
    return array if array.dtype.kind == "u" and array.itemsize <= 2 else _as_float(array)


def _as_float(array: Array) -> Array:
    return array.astype(np.float32, copy=False)


def write_frame(message: tensor_pb2.Tensor, frame: Input, field: str, *, by_blocks: bool) -> None:
    """Farneback's method takes a frame of any type. Block matching judges it as it is."""
    _wire.write_input(message, frame, field, None if by_blocks else _as_frame)


def _write_inputs(
    request: flow_pb2.FlowRequest | block_flow_pb2.BlockFlowRequest,
    first: Input,
    second: Input,
    initial_flow: Input | None,
) -> None:
    by_blocks = isinstance(request, block_flow_pb2.BlockFlowRequest)
    write_frame(request.first, first, "first", by_blocks=by_blocks)
    write_frame(request.second, second, "second", by_blocks=by_blocks)
    if initial_flow is not None:
        _wire.write_input(request.initial_flow, initial_flow, "initial_flow", _as_float)


def _call(method: str, request: Any, response_type: Any, timeout: float | None) -> Call[Any]:
    results = flow_result.results_of(request.result)
    return Call(
        SERVICE + method,
        request,
        response_type,
        lambda response: results.read(response.result),
        timeout,
        results=results,
    )


def flow(
    first: Input,
    second: Input,
    *,
    pyr_scale: float = 0.5,
    levels: int = 5,
    win_size: int = 13,
    iterations: int = 10,
    poly_n: int = 5,
    poly_sigma: float = 1.1,
    window: Literal["box", "gaussian"] = "box",
    fast_pyramids: bool = False,
    channel_order: ChannelOrder = "bgr",
    intensity_scale: float | None = None,
    initial_flow: Input | None = None,
    dtype: DTypeLike | None = None,
    grid: int | None = None,
    points: ArrayLike | None = None,
    regions: ArrayLike | None = None,
    speed_threshold: float = 1.0,
    confidence: bool = False,
    timeout: float | None = None,
) -> Call[Any]:
    """Dense optical flow by Farneback's method, as cv2.calcOpticalFlowFarneback.

    Frames are grey or colour, of any type. The method needs contrast like that of bytes, so masks
    and faint floats are multiplied by an `intensity_scale` that suits them, which the report gives.
    Set it to 1 for OpenCV's result on any frames.

    Returns float32 [height, width, 2], the (x, y) motion of each pixel of `first`, unless these
    ask for less:

    - `dtype`: float16, or int16 in 1/32 pixel.
    - `grid`: the mean of each cell of that side.
    - `points`: the flow at each (x, y), as [count, 2].
    - `regions`: for each (x, y, width, height), a record of `mean_x`, `mean_y`, `mean_speed`,
      `max_speed` and `moving`, the share of vectors faster than `speed_threshold`.

    With `confidence`, it returns a pair of that and uint8 confidences, which are 0 in blank areas.
    """
    request = flow_pb2.FlowRequest()
    _write_inputs(request, first, second, initial_flow)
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
        channel_order=channel_order_number(channel_order),
        intensity_scale=intensity_scale,
    )
    flow_result.write_options(
        request.result,
        dtype=dtype,
        grid=grid,
        points=points,
        regions=regions,
        speed_threshold=speed_threshold,
        confidence=confidence,
    )
    return _call("Flow", request, flow_pb2.FlowResponse, timeout)


def block_flow(
    first: Input,
    second: Input,
    *,
    block: int | Sequence[int] = (16, 16),
    shift: int | Sequence[int] = (8, 8),
    max_range: int | Sequence[int] = (16, 16),
    accept_level: float | None = None,
    escape_level: float | None = None,
    channel_order: ChannelOrder = "bgr",
    initial_flow: Input | None = None,
    dtype: DTypeLike | None = None,
    grid: int | None = None,
    points: ArrayLike | None = None,
    regions: ArrayLike | None = None,
    speed_threshold: float = 1.0,
    cost: bool = False,
    timeout: float | None = None,
) -> Call[Any]:
    """Optical flow by block matching, on uint8 frames.

    A mean difference under `accept_level` (2) ends a search, and one over `escape_level` (128)
    voids it. For masks of 0 and 1, those defaults are divided by 255.

    Returns float32 [rows, columns, 2], the (x, y) motion of each block, or less as for `flow`.
    `grid` counts blocks; `points` and `regions` are in the frame's pixels. With `cost`, it returns
    a pair of that and each block's sum of absolute differences.
    """
    request = block_flow_pb2.BlockFlowRequest()
    _write_inputs(request, first, second, initial_flow)
    write_size(request.options.block, block, "block")
    write_size(request.options.shift, shift, "shift")
    write_size(request.options.max_range, max_range, "max_range")
    _wire.fill(
        request.options,
        accept_level=accept_level,
        escape_level=escape_level,
        channel_order=channel_order_number(channel_order),
    )
    flow_result.write_options(
        request.result,
        dtype=dtype,
        grid=grid,
        points=points,
        regions=regions,
        speed_threshold=speed_threshold,
        cost=cost,
    )
    return _call("BlockFlow", request, block_flow_pb2.BlockFlowResponse, timeout)
