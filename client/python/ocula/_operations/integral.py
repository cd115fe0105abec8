"""Integral images, and the statistics of rectangles."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ocula import _wire
from ocula._call import SERVICE, Call, Results
from ocula._operations.geometry import as_rectangles
from ocula._operations.options import write_options
from ocula._results import Array, IntegralResult
from ocula._wire import Input
from ocula.v1 import integral_pb2

_STATISTICS = ("sum", "mean", "variance")


def _gather_statistics(*columns: Array) -> IntegralResult:
    named = dict(zip(_STATISTICS, columns, strict=True))
    statistics = np.empty(columns[0].shape, [(name, named[name].dtype) for name in named])
    for name, column in named.items():
        statistics[name] = column
    return IntegralResult(rectangles=statistics)


def _results_of(options: integral_pb2.IntegralOptions) -> Results:
    if options.HasField("rectangles"):
        return Results(_STATISTICS, _gather_statistics)
    wanted = {"sum": options.sum, "squared_sum": options.squared, "tilted_sum": options.tilted}

    def gather(*tables: Array) -> IntegralResult:
        remaining = iter(tables)
        return IntegralResult(*(next(remaining) if each else None for each in wanted.values()))

    return Results(tuple(name for name in wanted if wanted[name]), gather)


def integral(
    image: Input,
    *,
    # generated: parameters IntegralOptions -rectangles
    sum: bool = True,
    squared: bool = False,
    tilted: bool = False,
    sum_type: DTypeLike | None = None,
    squared_type: DTypeLike | None = None,
    allow_wraparound: bool = False,
    region: Sequence[int] | None = None,
    statistics_type: DTypeLike | None = None,
    # end generated
    rectangles: Input | None = None,
    timeout: float | None = None,
) -> Call[IntegralResult]:
    """Summed-area tables of pixels, of their squares and of triangles, as cv2.integral3's.

    With `rectangles`, no table comes back, but a record of `sum`, `mean` and `variance` for each.

    Options, generated from IntegralOptions:

    - `sum`: Whether to return the sums of pixels. It has no effect with rectangles.
    - `squared`: Whether to return the sums of squared pixels.
    - `tilted`: Whether to return the sums of triangles, from which those of rectangles turned by 45
      degrees follow.
    - `sum_type`: The type of the sums and the tilted sums. By default float64, but for uint8 int32
      if 255 * width * height fits, and int64 if not. One of int32, int64, float32, float64.
    - `squared_type`: The type of the squared sums. By default float64. One of int32, int64,
      float32, float64.
    - `allow_wraparound`: Lets integer tables wrap, as OpenCV's do. The sum of a rectangle is still
      right if it fits the type itself.
    - `region`: Works as if the image were cropped to this, so tables have its size and rectangles
      count from its corner. It must lie inside the image, and not be empty. Unset means the whole
      image.
    - `rectangles`: int32 [count, 4]: the x, y, width and height of from 0 to ten million
      rectangles, whose statistics come back instead of any table. Each is clipped to the image, and
      must then hold a pixel. squared, tilted, sum_type, squared_type and allow_wraparound must be
      unset.
    - `statistics_type`: The type of the rectangles' means and variances. By default float64. Only
      with rectangles. One of float32, float64.
    """
    request = integral_pb2.IntegralRequest()
    options = request.options
    _wire.write_input(request.image, image, "image")
    write_options(
        options,
        # generated: arguments IntegralOptions -rectangles
        sum=sum,
        squared=squared,
        tilted=tilted,
        sum_type=sum_type,
        squared_type=squared_type,
        allow_wraparound=allow_wraparound,
        region=region,
        statistics_type=statistics_type,
        # end generated
    )
    if rectangles is not None:
        as_rows = functools.partial(as_rectangles, field="rectangles")
        _wire.write_input(options.rectangles, rectangles, "rectangles", as_rows)
    results = _results_of(options)

    def decode(response: integral_pb2.IntegralResponse) -> Any:
        return results.read(response if rectangles is None else response.rectangles)

    return Call(
        SERVICE + "Integral",
        request,
        integral_pb2.IntegralResponse,
        decode,
        timeout,
        results=results,
    )
