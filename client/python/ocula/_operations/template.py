"""Template matching."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ocula import _wire
from ocula._call import SERVICE, Call, Results
from ocula._operations.geometry import write_size
from ocula._operations.images import ChannelOrder, channel_order_number, write_narrowed
from ocula._results import Array
from ocula._wire import Input
from ocula.v1 import template_pb2

Method = Literal["sqdiff", "sqdiff_normed", "ccorr", "ccorr_normed", "ccoeff", "ccoeff_normed"]

_METHODS = {
    name.removeprefix("TEMPLATE_METHOD_").lower(): number
    for name, number in template_pb2.TemplateMethod.items()
    if number != 0
}


@dataclass(frozen=True, eq=False)
class TemplatePeaks:
    """Where a template was found, with a row of each array for each place, and the best first.

    `boxes` holds int32 (x, y, width, height), and `positions` (x, y) to a fraction of a pixel.
    """

    boxes: Array
    positions: Array
    scores: Array

    def __len__(self) -> int:
        return len(self.scores)


def _as_mask(mask: Array) -> Array:
    return mask.astype(np.float32, copy=False) if mask.dtype.kind == "f" else mask != 0


def _request(
    image: Input,
    template: Input,
    method: Method,
    mask: Input | None,
    keep_channels: bool,
    channel_order: ChannelOrder,
) -> template_pb2.MatchTemplateRequest:
    request = template_pb2.MatchTemplateRequest()
    write_narrowed(request.image, image, "image")
    write_narrowed(request.template, template, "template")
    if mask is not None:
        _wire.write_input(request.mask, mask, "mask", _as_mask)
    _wire.fill(
        request.options,
        method=_wire.choose(_METHODS, method, "method"),
        keep_channels=keep_channels,
    )
    if channel_order != "bgr":
        _wire.fill(request.options, channel_order=channel_order_number(channel_order))
    return request


def _call(
    request: template_pb2.MatchTemplateRequest, results: Results, timeout: float | None
) -> Call[Any]:
    method, response_type = SERVICE + "MatchTemplate", template_pb2.MatchTemplateResponse
    return Call(method, request, response_type, results.read, timeout, results=results)


def match_template(
    image: Input,
    template: Input,
    method: Method = "ccoeff_normed",
    *,
    mask: Input | None = None,
    keep_channels: bool = False,
    channel_order: ChannelOrder = "bgr",
    timeout: float | None = None,
) -> Call[Array]:
    """The score with the template's top left corner at each position, as cv2.matchTemplate's.

    Both have the same type: uint8, uint16, int16 or float32, which float64 is sent as. Lower is
    better for the two "sqdiff" methods, and higher for the rest. `mask` has the template's size:
    floats are weights, and otherwise pixels count where it is not zero.

    A fourth channel is alpha: the template's is its default mask, and the image's is ignored. If
    only one of them is grey, the other is made so. `keep_channels` turns both rules off, as in cv2.
    """
    request = _request(image, template, method, mask, keep_channels, channel_order)
    return _call(request, Results(("scores",)), timeout)


def find_template(
    image: Input,
    template: Input,
    method: Method = "ccoeff_normed",
    *,
    mask: Input | None = None,
    keep_channels: bool = False,
    channel_order: ChannelOrder = "bgr",
    max_count: int | None = None,
    threshold: float | None = None,
    radius: int | Sequence[int] | None = None,
    timeout: float | None = None,
) -> Call[TemplatePeaks]:
    """The best peaks of `match_template`'s scores, which themselves stay on the server.

    `threshold` is the worst score to keep. `max_count` is 1 by default, or with a threshold 1000.
    A peak beats every position within `radius`, (x, y), which by default is half the template.
    """
    request = _request(image, template, method, mask, keep_channels, channel_order)
    peaks = request.options.peaks
    peaks.SetInParent()
    _wire.fill(peaks, max_count=max_count, threshold=threshold)
    write_size(peaks.radius, radius, "radius")
    return _call(request, Results(("boxes", "positions", "scores"), TemplatePeaks), timeout)
