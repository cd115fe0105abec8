"""What calls take and return, other than plain arrays. The .proto files describe each field."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ocula._errors import Error

Array = NDArray[Any]

MATCH_DTYPE = np.dtype([("query", "<i4"), ("image", "<i4"), ("train", "<i4"), ("distance", "<f4")])
REGION_DTYPE = np.dtype(
    [(name, "<f4") for name in ("mean_x", "mean_y", "mean_speed", "max_speed", "moving")]
)


@dataclass(frozen=True)
class Scale:
    """The `value` that a step used for `option`: a flow's "intensity_scale", or Sauvola's "range".

    `black` is the pixel value that Sauvola's threshold took for black.
    """

    step: str
    option: str
    value: float
    black: float


@dataclass(frozen=True)
class Report:
    """How the server ran a call. Times are in seconds.

    `skipped` says, for each of a pipeline's steps that depends on a model that was not found, why.
    """

    device: str
    batch_size: int
    queue_time: float
    upload_time: float
    compute_time: float
    download_time: float
    warnings: tuple[str, ...]
    scales: tuple[Scale, ...] = ()
    skipped: Mapping[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, eq=False)
class Frame:
    """A stream's frame with an id of the caller's choosing, such as a timestamp."""

    id: int
    pixels: Any


@dataclass(frozen=True, eq=False)
class FrameReply:
    """A stream's answer to one frame. The first good frame has no result, and no error.

    `result` is what the single call would return for `previous_frame_id` and this frame.
    `restarted` means that the stream has resumed, and what it accumulates has started again.
    """

    frame_id: int
    previous_frame_id: int | None
    result: Any
    error: Error | None
    dropped: bool
    report: Report | None
    restarted: bool = False


@dataclass(frozen=True, eq=False)
class IntegralResult:
    """Summed-area tables, or the statistics of rectangles. What was not asked for is None.

    `rectangles` has the fields `sum`, `mean` and `variance`. Its shape is [count], or
    [count, channels] if the image has that axis.
    """

    sum: Array | None = None
    sqsum: Array | None = None
    tilted: Array | None = None
    rectangles: Array | None = None
