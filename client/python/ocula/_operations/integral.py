"""Integral images."""

from __future__ import annotations

from numpy.typing import ArrayLike, DTypeLike

from ocula import _wire
from ocula._call import SERVICE, Call
from ocula._results import IntegralResult
from ocula.v1 import integral_pb2


def _decode(response: integral_pb2.IntegralResponse) -> IntegralResult:
    return IntegralResult(
        sum=_wire.read_tensor(response.sum) if response.HasField("sum") else None,
        sqsum=_wire.read_tensor(response.squared_sum) if response.HasField("squared_sum") else None,
    )


def integral(
    image: ArrayLike,
    *,
    sum: bool = True,
    squared: bool = False,
    sum_type: DTypeLike | None = None,
    squared_type: DTypeLike | None = None,
    allow_wraparound: bool = False,
    timeout: float | None = None,
) -> Call[IntegralResult]:
    """Summed-area tables of pixels and of their squares, each a row and a column larger.

    Table types are int32, int64, float32 and float64. The defaults are OpenCV's, except that a
    uint8 image whose sum could pass int32 gets int64.
    """
    request = integral_pb2.IntegralRequest()
    _wire.write_tensor(request.image, _wire.as_array(image, "image"), "image")
    _wire.fill(
        request.options,
        sum=sum,
        squared=squared,
        sum_type=_wire.element_type(sum_type, "sum_type"),
        squared_type=_wire.element_type(squared_type, "squared_type"),
        allow_wraparound=allow_wraparound,
    )
    return Call(SERVICE + "Integral", request, integral_pb2.IntegralResponse, _decode, timeout)
