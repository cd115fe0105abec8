"""Template matching."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocula import _wire
from ocula._call import SERVICE, Call, Results
from ocula._operations.images import write_narrowed
from ocula._operations.options import ChannelOrder, TemplateMethod, write_options
from ocula._results import Array
from ocula._wire import Input
from ocula.v1 import template_pb2


@dataclass(frozen=True, eq=False)
class TemplatePeaks:
    """Where a template was found, with a row of each array for each place, and the best first.

    `boxes` holds int32 (x, y, width, height), and `positions` (x, y) to a fraction of a pixel.
    After a search over scales or angles, those are of the upright box around the template, and
    `centers`, `scales` and `angles` say how it lies. Otherwise these are None.
    """

    boxes: Array
    positions: Array
    scores: Array
    centers: Array | None = None
    scales: Array | None = None
    angles: Array | None = None

    def __len__(self) -> int:
        return len(self.scores)


def _posed_peaks(boxes: Array, positions: Array, scores: Array, poses: Array) -> TemplatePeaks:
    return TemplatePeaks(boxes, positions, scores, poses[:, :2], poses[:, 2], poses[:, 3])


_PEAKS = Results(("boxes", "positions", "scores"), TemplatePeaks, ("map",))
_POSED_PEAKS = Results((*_PEAKS.names, "poses"), _posed_peaks, ("map",))


def _as_mask(mask: Array) -> Array:
    return mask.astype(np.float32, copy=False) if mask.dtype.kind == "f" else mask != 0


def _request(
    image: Input, template: Input, mask: Input | None
) -> template_pb2.MatchTemplateRequest:
    request = template_pb2.MatchTemplateRequest()
    write_narrowed(request.image, image, "image")
    write_narrowed(request.template, template, "template")
    if mask is not None:
        _wire.write_input(request.mask, mask, "mask", _as_mask)
    return request


def _call(
    request: template_pb2.MatchTemplateRequest, results: Results, timeout: float | None
) -> Call[Any]:
    method, response_type = SERVICE + "MatchTemplate", template_pb2.MatchTemplateResponse
    return Call(method, request, response_type, results.read, timeout, results=results)


def match_template(
    image: Input,
    template: Input,
    # generated: parameters TemplateOptions method
    method: TemplateMethod = "ccoeff_normed",
    # end generated
    *,
    mask: Input | None = None,
    # generated: parameters TemplateOptions -method -peaks
    keep_channels: bool = False,
    channel_order: ChannelOrder = "bgr",
    # end generated
    timeout: float | None = None,
) -> Call[Array]:
    """The score with the template's top left corner at each position, as cv2.matchTemplate's.

    Both have the same type: uint8, uint16, int16 or float32, which float64 is sent as. Lower is
    better for the two "sqdiff" methods, and higher for the rest. `mask` has the template's size:
    floats are weights, and otherwise pixels count where it is not zero.

    A fourth channel is alpha: the template's is its default mask, and the image's is ignored.

    Options, generated from TemplateOptions:

    - `method`: How a window is scored.
    - `keep_channels`: Compares the channels as they are, as OpenCV does, so their numbers must
      agree. Otherwise a fourth is alpha, and if only one of the image and the template is grey, the
      other is made so.
    - `channel_order`: The order of colour channels, for turning them grey.
    """
    request = _request(image, template, mask)
    write_options(
        request.options,
        # generated: arguments TemplateOptions -peaks
        method=method,
        keep_channels=keep_channels,
        channel_order=channel_order,
        # end generated
    )
    return _call(request, Results(("scores",)), timeout)


def find_template(
    image: Input,
    template: Input,
    # generated: parameters TemplateOptions method
    method: TemplateMethod = "ccoeff_normed",
    # end generated
    *,
    mask: Input | None = None,
    # generated: parameters TemplateOptions -method -peaks
    keep_channels: bool = False,
    channel_order: ChannelOrder = "bgr",
    # end generated
    # generated: parameters PeakOptions
    max_count: int | None = None,
    threshold: float | None = None,
    radius: int | Sequence[int] | None = None,
    scales: float | Sequence[float] | None = None,
    angles: float | Sequence[float] | None = None,
    scale_step: float | None = None,
    angle_step: float | None = None,
    # end generated
    timeout: float | None = None,
) -> Call[TemplatePeaks]:
    """The best peaks of `match_template`'s scores, which themselves stay on the server.

    Options, generated from PeakOptions:

    - `max_count`: How many of the best peaks. By default 1, or with a threshold 1000, and then a
      warning if there are more. From 1 to 100000.
    - `threshold`: The worst score to keep. A number.
    - `radius`: The distance on each axis within which a better score suppresses a position. By
      default half of the template's size, and at least 1. Each side from 0 to 65535, in pixels.
    - `scales`: The least and the greatest size to look for the template at, as multiples of its
      own. By default only 1. From 0.1 to 10.
    - `angles`: The least and the greatest angle to look for it at, anticlockwise. By default only
      0. From -360 to 360, in degrees.
    - `scale_step`: What is added to each scale to get the next. By default they grow by a ratio
      that moves the template's corners by 3 pixels, within 3% and 15%. From 0.001 to 10.
    - `angle_step`: The same for angles. By default it moves the corners as far, within 2 and 10
      degrees. From 0.01 to 360, in degrees.
    """
    request = _request(image, template, mask)
    write_options(
        request.options,
        # generated: arguments TemplateOptions -peaks
        method=method,
        keep_channels=keep_channels,
        channel_order=channel_order,
        # end generated
    )
    request.options.peaks.SetInParent()
    write_options(
        request.options.peaks,
        # generated: arguments PeakOptions
        max_count=max_count,
        threshold=threshold,
        radius=radius,
        scales=scales,
        angles=angles,
        scale_step=scale_step,
        angle_step=angle_step,
        # end generated
    )
    has_poses = request.options.peaks.scales or request.options.peaks.angles
    return _call(request, _POSED_PEAKS if has_poses else _PEAKS, timeout)
