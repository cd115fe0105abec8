from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import geometry_pb2 as _geometry_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

BORDER_CONSTANT: Border
BORDER_IGNORE: Border
BORDER_REFLECT: Border
BORDER_REFLECT_101: Border
BORDER_REPLICATE: Border
BORDER_UNSPECIFIED: Border
DESCRIPTOR: _descriptor.FileDescriptor
ELEMENT_SHAPE_CROSS: ElementShape
ELEMENT_SHAPE_DIAMOND: ElementShape
ELEMENT_SHAPE_ELLIPSE: ElementShape
ELEMENT_SHAPE_RECTANGLE: ElementShape
ELEMENT_SHAPE_UNSPECIFIED: ElementShape
MORPHOLOGY_OPERATION_BLACK_HAT: MorphologyOperation
MORPHOLOGY_OPERATION_CLOSE: MorphologyOperation
MORPHOLOGY_OPERATION_DILATE: MorphologyOperation
MORPHOLOGY_OPERATION_ERODE: MorphologyOperation
MORPHOLOGY_OPERATION_GRADIENT: MorphologyOperation
MORPHOLOGY_OPERATION_HIT_MISS: MorphologyOperation
MORPHOLOGY_OPERATION_OPEN: MorphologyOperation
MORPHOLOGY_OPERATION_TOP_HAT: MorphologyOperation
MORPHOLOGY_OPERATION_UNSPECIFIED: MorphologyOperation

class MorphologyOptions(_message.Message):
    __slots__ = ["border", "border_value", "element", "isolated", "iterations", "operation", "region"]
    BORDER_FIELD_NUMBER: _ClassVar[int]
    BORDER_VALUE_FIELD_NUMBER: _ClassVar[int]
    ELEMENT_FIELD_NUMBER: _ClassVar[int]
    ISOLATED_FIELD_NUMBER: _ClassVar[int]
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    OPERATION_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    border: Border
    border_value: float
    element: StructuringElement
    isolated: bool
    iterations: int
    operation: MorphologyOperation
    region: _geometry_pb2.Rect
    def __init__(self, operation: _Optional[_Union[MorphologyOperation, str]] = ..., element: _Optional[_Union[StructuringElement, _Mapping]] = ..., iterations: _Optional[int] = ..., border: _Optional[_Union[Border, str]] = ..., border_value: _Optional[float] = ..., region: _Optional[_Union[_geometry_pb2.Rect, _Mapping]] = ..., isolated: bool = ...) -> None: ...

class MorphologyRequest(_message.Message):
    __slots__ = ["image", "options", "output"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    options: MorphologyOptions
    output: _tensor_pb2.Output
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., options: _Optional[_Union[MorphologyOptions, _Mapping]] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class MorphologyResponse(_message.Message):
    __slots__ = ["image", "report"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    report: _report_pb2.Report
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ShapedElement(_message.Message):
    __slots__ = ["shape", "size"]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    shape: ElementShape
    size: _geometry_pb2.Size
    def __init__(self, shape: _Optional[_Union[ElementShape, str]] = ..., size: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ...) -> None: ...

class StructuringElement(_message.Message):
    __slots__ = ["anchor", "mask", "shaped"]
    ANCHOR_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    SHAPED_FIELD_NUMBER: _ClassVar[int]
    anchor: _geometry_pb2.Point
    mask: _tensor_pb2.Tensor
    shaped: ShapedElement
    def __init__(self, shaped: _Optional[_Union[ShapedElement, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., anchor: _Optional[_Union[_geometry_pb2.Point, _Mapping]] = ...) -> None: ...

class MorphologyOperation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class ElementShape(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Border(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
