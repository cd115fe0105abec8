"""Erosion, dilation and the operations made of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from numpy.typing import ArrayLike

from ocula import _wire
from ocula._call import SERVICE, Call
from ocula._elements import Element
from ocula._results import Array
from ocula.v1 import morphology_pb2 as pb

Operation = Literal["erode", "dilate", "open", "close", "gradient", "tophat", "blackhat"]
Border = Literal["ignore", "constant", "replicate", "reflect", "reflect_101"]

_OPERATIONS = {
    "erode": pb.MORPHOLOGY_OPERATION_ERODE,
    "dilate": pb.MORPHOLOGY_OPERATION_DILATE,
    "open": pb.MORPHOLOGY_OPERATION_OPEN,
    "close": pb.MORPHOLOGY_OPERATION_CLOSE,
    "gradient": pb.MORPHOLOGY_OPERATION_GRADIENT,
    "tophat": pb.MORPHOLOGY_OPERATION_TOP_HAT,
    "blackhat": pb.MORPHOLOGY_OPERATION_BLACK_HAT,
}
_SHAPES = {
    "rectangle": pb.ELEMENT_SHAPE_RECTANGLE,
    "ellipse": pb.ELEMENT_SHAPE_ELLIPSE,
    "cross": pb.ELEMENT_SHAPE_CROSS,
    "diamond": pb.ELEMENT_SHAPE_DIAMOND,
}
_BORDERS = {
    "ignore": pb.BORDER_IGNORE,
    "constant": pb.BORDER_CONSTANT,
    "replicate": pb.BORDER_REPLICATE,
    "reflect": pb.BORDER_REFLECT,
    "reflect_101": pb.BORDER_REFLECT_101,
}


def _write_element(message: pb.StructuringElement, element: Element | ArrayLike) -> None:
    if isinstance(element, Element):
        _wire.fill(message.shaped, shape=_wire.choose(_SHAPES, element.shape, "element.shape"))
        _wire.fill(message.shaped.size, width=element.width, height=element.height)
    else:
        _wire.write_tensor(message.mask, _wire.as_array(element, "element") != 0, "element")


def morphology(
    image: ArrayLike,
    operation: Operation,
    element: Element | ArrayLike | None = None,
    *,
    anchor: Sequence[int] | None = None,
    iterations: int = 1,
    border: Border = "ignore",
    border_value: float = 0,
    timeout: float | None = None,
) -> Call[Array]:
    """Filters an image as cv2.morphologyEx does, and returns one of the same type and shape.

    `image` is bool, uint8, uint16, int16, float32 or float64, with up to four channels. `element`
    is a shape such as `ocula.ellipse(31, 31)`, or a mask; the default is a 3x3 square.
    """
    pixels = _wire.as_array(image, "image")
    request = pb.MorphologyRequest()
    _wire.write_tensor(request.image, pixels, "image")
    if element is not None:
        _write_element(request.options.element, element)
    if anchor is not None:
        x, y = _wire.pair(anchor, "anchor")
        _wire.fill(request.options.element.anchor, x=x, y=y)
    is_bool = pixels.dtype == bool
    _wire.fill(
        request.options,
        operation=_wire.choose(_OPERATIONS, operation, "operation"),
        iterations=iterations,
        border=_wire.choose(_BORDERS, border, "border"),
        border_value=float(bool(border_value)) if is_bool else border_value,
    )

    def decode(response: pb.MorphologyResponse) -> Array:
        result = _wire.read_tensor(response.image)
        return result.astype(bool) if is_bool else result

    return Call(SERVICE + "Morphology", request, pb.MorphologyResponse, decode, timeout)
