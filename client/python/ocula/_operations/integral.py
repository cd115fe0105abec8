"""Integral images, and the statistics of rectangles."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ocula import _wire
from ocula._call import SERVICE, Call, Results
from ocula._operations.geometry import as_rectangles, write_region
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
    sum: bool = True,
    squared: bool = False,
    tilted: bool = False,
    sum_type: DTypeLike | None = None,
    squared_type: DTypeLike | None = None,
    allow_wraparound: bool = False,
    region: Sequence[int] | None = None,
    rectangles: Input | None = None,
    statistics_type: DTypeLike | None = None,
    timeout: float | None = None,
) -> Call[IntegralResult]:
    """Summed-area tables of pixels, of their squares and of triangles, as cv2.integral3's.

    Table types are int32, int64, float32 and float64. The defaults are OpenCV's, except that a
    uint8 image whose sum could pass int32 gets int64. With a `region`, (x, y, width, height), all
    is as if the image were cropped to it.

    With `rectangles`, rows of (x, y, width, height), no table comes back. Each is clipped to the
    image, and gets its sum, mean and variance, the last two as `statistics_type` (float64).
    """
    request = integral_pb2.IntegralRequest()
    options = request.options
    _wire.write_input(request.image, image, "image")
    _wire.fill(
        options,
        sum=sum,
        squared=squared,
        tilted=tilted,
        sum_type=_wire.element_type(sum_type, "sum_type"),
        squared_type=_wire.element_type(squared_type, "squared_type"),
        allow_wraparound=allow_wraparound,
        statistics_type=_wire.element_type(statistics_type, "statistics_type"),
    )
    if region is not None:
        write_region(options.region, region)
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
