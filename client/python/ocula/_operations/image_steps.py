"""The steps that join operations. Only pipelines have them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from google.protobuf.message import Message
from numpy.typing import DTypeLike

from ocula import _wire
from ocula._call import Results
from ocula._errors import InvalidArgumentError
from ocula._operations.geometry import write_region, write_size
from ocula._operations.images import ChannelOrder, channel_order_number, write_narrowed
from ocula._wire import Input
from ocula.v1 import image_steps_pb2 as pb

_INTERPOLATIONS = {
    "nearest": pb.INTERPOLATION_NEAREST,
    "linear": pb.INTERPOLATION_LINEAR,
    "area": pb.INTERPOLATION_AREA,
}
_LOCAL_METHODS = {"mean": pb.LOCAL_METHOD_MEAN, "sauvola": pb.LOCAL_METHOD_SAUVOLA}
_IMAGE = Results(("image",))
_MASK_AND_LEVEL = Results(("image", "level"), lambda mask, _: mask)


@dataclass(frozen=True)
class Step:
    """What a pipeline needs of a `Call`."""

    request: Message
    results: Results = _IMAGE


def grey(image: Input, *, channel_order: ChannelOrder = "bgr") -> Step:
    """Colour to grey, as cv2.cvtColor. A grey image stays as it is."""
    request = pb.GreyStep()
    write_narrowed(request.image, image, "image")
    _wire.fill(request, channel_order=channel_order_number(channel_order))
    return Step(request)


def convert(
    image: Input, dtype: DTypeLike | None = None, *, scale: float = 1, offset: float = 0
) -> Step:
    """`image * scale + offset` as another type, or the same. Integers round and saturate."""
    request = pb.ConvertStep()
    _wire.write_input(request.image, image, "image")
    _wire.fill(request, type=_wire.element_type(dtype, "dtype"), scale=scale, offset=offset)
    return Step(request)


def crop(image: Input, region: Sequence[int]) -> Step:
    """The part of an image at (x, y, width, height)."""
    request = pb.CropStep()
    _wire.write_input(request.image, image, "image")
    write_region(request.region, region)
    return Step(request)


def resize(
    image: Input,
    size: int | Sequence[int] | None = None,
    *,
    scale: float | None = None,
    interpolation: Literal["nearest", "linear", "area"] = "linear",
) -> Step:
    """An image at (width, height), or with both sides times `scale`, as cv2.resize."""
    if (size is None) == (scale is None):
        raise InvalidArgumentError("give one of size and scale")
    request = pb.ResizeStep()
    write_narrowed(request.image, image, "image")
    write_size(request.size, size, "size")
    method = _wire.choose(_INTERPOLATIONS, interpolation, "interpolation")
    _wire.fill(request, scale=scale, interpolation=method)
    return Step(request)


def _arithmetic(first: Input, second: Input) -> Step:
    request = pb.ArithmeticStep()
    write_narrowed(request.first, first, "first")
    write_narrowed(request.second, second, "second")
    return Step(request)


def difference(first: Input, second: Input) -> Step:
    """`first - second`, as cv2.subtract. Integers saturate."""
    return _arithmetic(first, second)


def absolute_difference(first: Input, second: Input) -> Step:
    """`|first - second|`, as cv2.absdiff."""
    return _arithmetic(first, second)


def minimum(first: Input, second: Input) -> Step:
    """The lesser of each pair of elements. For masks, that is their intersection."""
    return _arithmetic(first, second)


def maximum(first: Input, second: Input) -> Step:
    """The greater of each pair of elements. For masks, that is their union."""
    return _arithmetic(first, second)


def magnitude(flow: Input) -> Step:
    """The length of each vector of a flow field, in pixels: float32 [height, width]."""
    request = pb.MagnitudeStep()
    write_narrowed(request.flow, flow, "flow")
    return Step(request)


def threshold(image: Input, level: float | Literal["otsu"], *, invert: bool = False) -> Step:
    """A uint8 mask that is 255 where the image is above `level`, as cv2.threshold.

    "otsu" takes the level that best splits the histogram, which is then the result `["level"]`.
    """
    request = pb.ThresholdStep()
    write_narrowed(request.image, image, "image")
    if isinstance(level, str):
        if level.lower() != "otsu":
            raise InvalidArgumentError(f"level is {level!r}; it must be a number or 'otsu'")
        request.otsu = True
    else:
        _wire.fill(request, level=level)
    _wire.fill(request, invert=invert)
    return Step(request, _MASK_AND_LEVEL if request.otsu else _IMAGE)


def local_threshold(
    image: Input,
    method: Literal["mean", "sauvola"] = "mean",
    *,
    window: int = 15,
    offset: float | None = None,
    k: float | None = None,
    range: float | None = None,
    invert: bool = False,
) -> Step:
    """A uint8 mask that is 255 where a grey image is above the level of the window around it.

    "mean" is cv2.adaptiveThreshold's level, the mean less `offset`. "sauvola" is scikit-image's
    `mean * (1 + k * (deviation / range - 1))`. By default `k` is 0.2, and `range` suits the image's
    values: 127.5 for bytes or floats in 0 to 255, and 2047.5 for 12 bits. The report gives it.
    """
    request = pb.LocalThresholdStep()
    write_narrowed(request.image, image, "image")
    number = _wire.choose(_LOCAL_METHODS, method, "method")
    _wire.fill(
        request, method=number, window=window, offset=offset, k=k, range=range, invert=invert
    )
    return Step(request)
