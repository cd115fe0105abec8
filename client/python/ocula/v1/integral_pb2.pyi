from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import geometry_pb2 as _geometry_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class IntegralOptions(_message.Message):
    __slots__ = ["allow_wraparound", "rectangles", "region", "squared", "squared_type", "statistics_type", "sum", "sum_type", "tilted"]
    ALLOW_WRAPAROUND_FIELD_NUMBER: _ClassVar[int]
    RECTANGLES_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    SQUARED_FIELD_NUMBER: _ClassVar[int]
    SQUARED_TYPE_FIELD_NUMBER: _ClassVar[int]
    STATISTICS_TYPE_FIELD_NUMBER: _ClassVar[int]
    SUM_FIELD_NUMBER: _ClassVar[int]
    SUM_TYPE_FIELD_NUMBER: _ClassVar[int]
    TILTED_FIELD_NUMBER: _ClassVar[int]
    allow_wraparound: bool
    rectangles: _tensor_pb2.Tensor
    region: _geometry_pb2.Rect
    squared: bool
    squared_type: _tensor_pb2.ElementType
    statistics_type: _tensor_pb2.ElementType
    sum: bool
    sum_type: _tensor_pb2.ElementType
    tilted: bool
    def __init__(self, sum: bool = ..., squared: bool = ..., tilted: bool = ..., sum_type: _Optional[_Union[_tensor_pb2.ElementType, str]] = ..., squared_type: _Optional[_Union[_tensor_pb2.ElementType, str]] = ..., allow_wraparound: bool = ..., region: _Optional[_Union[_geometry_pb2.Rect, _Mapping]] = ..., rectangles: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., statistics_type: _Optional[_Union[_tensor_pb2.ElementType, str]] = ...) -> None: ...

class IntegralRequest(_message.Message):
    __slots__ = ["image", "options", "output"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    options: IntegralOptions
    output: _tensor_pb2.Output
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., options: _Optional[_Union[IntegralOptions, _Mapping]] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class IntegralResponse(_message.Message):
    __slots__ = ["rectangles", "report", "squared_sum", "sum", "tilted_sum"]
    RECTANGLES_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    SQUARED_SUM_FIELD_NUMBER: _ClassVar[int]
    SUM_FIELD_NUMBER: _ClassVar[int]
    TILTED_SUM_FIELD_NUMBER: _ClassVar[int]
    rectangles: RectangleStatistics
    report: _report_pb2.Report
    squared_sum: _tensor_pb2.Tensor
    sum: _tensor_pb2.Tensor
    tilted_sum: _tensor_pb2.Tensor
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., sum: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., squared_sum: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tilted_sum: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rectangles: _Optional[_Union[RectangleStatistics, _Mapping]] = ...) -> None: ...

class RectangleStatistics(_message.Message):
    __slots__ = ["mean", "sum", "variance"]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    SUM_FIELD_NUMBER: _ClassVar[int]
    VARIANCE_FIELD_NUMBER: _ClassVar[int]
    mean: _tensor_pb2.Tensor
    sum: _tensor_pb2.Tensor
    variance: _tensor_pb2.Tensor
    def __init__(self, sum: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mean: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., variance: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...
