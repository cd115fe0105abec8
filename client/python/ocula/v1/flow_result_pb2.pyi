from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import geometry_pb2 as _geometry_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FlowRegions(_message.Message):
    __slots__ = ["rectangles", "rects", "speed_threshold"]
    RECTANGLES_FIELD_NUMBER: _ClassVar[int]
    RECTS_FIELD_NUMBER: _ClassVar[int]
    SPEED_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    rectangles: _tensor_pb2.Tensor
    rects: _containers.RepeatedCompositeFieldContainer[_geometry_pb2.Rect]
    speed_threshold: float
    def __init__(self, rects: _Optional[_Iterable[_Union[_geometry_pb2.Rect, _Mapping]]] = ..., speed_threshold: _Optional[float] = ..., rectangles: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class FlowResult(_message.Message):
    __slots__ = ["confidence", "cost", "flow", "statistics"]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    FLOW_FIELD_NUMBER: _ClassVar[int]
    STATISTICS_FIELD_NUMBER: _ClassVar[int]
    confidence: _tensor_pb2.Tensor
    cost: _tensor_pb2.Tensor
    flow: _tensor_pb2.Tensor
    statistics: _tensor_pb2.Tensor
    def __init__(self, flow: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., statistics: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., confidence: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., cost: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class FlowResultOptions(_message.Message):
    __slots__ = ["confidence", "cost", "grid", "points", "regions", "vector_type"]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    GRID_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    REGIONS_FIELD_NUMBER: _ClassVar[int]
    VECTOR_TYPE_FIELD_NUMBER: _ClassVar[int]
    confidence: bool
    cost: bool
    grid: int
    points: _tensor_pb2.Tensor
    regions: FlowRegions
    vector_type: _tensor_pb2.ElementType
    def __init__(self, grid: _Optional[int] = ..., points: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., regions: _Optional[_Union[FlowRegions, _Mapping]] = ..., vector_type: _Optional[_Union[_tensor_pb2.ElementType, str]] = ..., confidence: bool = ..., cost: bool = ...) -> None: ...
