"""Erosion, dilation and the operations made of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ocula import _wire
from ocula._call import SERVICE, Call, Results
from ocula._elements import Element
from ocula._errors import InvalidArgumentError
from ocula._operations.options import Border, MorphologyOperation, spellings, write_options
from ocula._results import Array
from ocula._wire import Input
from ocula.v1 import morphology_pb2 as pb


def as_mask(value: ArrayLike, field: str) -> Array:
    """Returns a structuring element's cells, without a trailing axis of one."""
    cells = _wire.as_array(value, field)
    if cells.ndim < 2 or cells.shape[2:] not in ((), (1,)):
        raise InvalidArgumentError(
            f"{field} has shape {cells.shape}; it must be a 2-D mask, such as np.ones((5, 5))"
        )
    return cells.reshape(cells.shape[:2])


def _hit_miss_cells(cells: Array) -> Array:
    if (others := cells[~np.isin(cells, (-1, 0, 1))]).size:
        raise InvalidArgumentError(
            f"element has a cell of {others[0]}; for hit-miss each must be 1, -1 or 0"
        )
    return cells.astype(np.int8)


def _write_element(
    message: pb.StructuringElement, element: Element | ArrayLike, is_hit_miss: bool
) -> None:
    if isinstance(element, Element):
        shapes = spellings(pb.ElementShape.DESCRIPTOR)
        _wire.fill(message.shaped, shape=_wire.choose(shapes, element.shape, "element.shape"))
        _wire.fill(message.shaped.size, width=element.width, height=element.height)
    else:
        cells = as_mask(element, "element")
        _wire.write_tensor(
            message.mask, _hit_miss_cells(cells) if is_hit_miss else cells != 0, "element"
        )


def morphology(
    image: Input,
    operation: MorphologyOperation,
    element: Element | ArrayLike | None = None,
    *,
    anchor: Sequence[int] | None = None,
    # generated: parameters MorphologyOptions -operation -element
    iterations: int = 1,
    border: Border = "ignore",
    border_value: float = 0,
    region: Sequence[int] | None = None,
    isolated: bool = False,
    # end generated
    encoding: Literal["raw", "png"] = "raw",
    timeout: float | None = None,
) -> Call[Array]:
    """Filters an image as cv2.morphologyEx does, and returns one of the same type.

    `image` is bool, uint8, uint16, int16, float32 or float64, with up to four channels. `element`
    is a shape such as `ocula.ellipse(31, 31)`, or a mask; the default is a 3x3 square. For
    "hitmiss", a mask's cells are 1 for foreground, -1 for background and 0 for either.

    With `encoding="png"`, a uint8 or uint16 result is the bytes of a PNG file, as from imencode.

    Options, generated from MorphologyOptions:

    - `operation`: What to do.
    - `iterations`: How often each erosion and dilation is applied. From 0 to 1000.
    - `border`: What lies outside the image.
    - `border_value`: The value of a constant border, for every channel. It is rounded and saturated
      to the image's type, and must be 0 with any other border. A number.
    - `region`: The part of the image to filter and return. It must lie inside it and not be empty.
      The result is that of the whole image, cropped, unless `isolated`.
    - `isolated`: Whether the region is filtered as an image by itself, with the border just outside
      it in place of its real neighbours.
    """
    request = pb.MorphologyRequest()
    pixels = _wire.write_input(request.image, image, "image")
    is_bool = pixels is not None and pixels.dtype == bool
    border_value = float(bool(border_value)) if is_bool else border_value
    write_options(
        request.options,
        # generated: arguments MorphologyOptions -element
        operation=operation,
        iterations=iterations,
        border=border,
        border_value=border_value,
        region=region,
        isolated=isolated,
        # end generated
    )
    if encoding != "raw":
        _wire.write_encoding(request.output, encoding)
        if is_bool:
            raise InvalidArgumentError("image is bool; a PNG result needs uint8 or uint16")
    if element is not None:
        is_hit_miss = request.options.operation == pb.MORPHOLOGY_OPERATION_HIT_MISS
        _write_element(request.options.element, element, is_hit_miss)
    if anchor is not None:
        x, y = _wire.pair(anchor, "anchor")
        _wire.fill(request.options.element.anchor, x=x, y=y)

    # Hit-miss complements all eight bits.
    results = Results(("image",), lambda result: (result & 1).astype(bool) if is_bool else result)
    return Call(
        SERVICE + "Morphology",
        request,
        pb.MorphologyResponse,
        results.read,
        timeout,
        results=results,
    )
