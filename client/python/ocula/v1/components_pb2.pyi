from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClearBorderStep(_message.Message):
    __slots__ = ["connectivity", "mask"]
    CONNECTIVITY_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    connectivity: int
    mask: _tensor_pb2.Tensor
    def __init__(self, mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., connectivity: _Optional[int] = ...) -> None: ...

class ComponentOptions(_message.Message):
    __slots__ = ["background", "clear_border", "connectivity", "filtered", "labels", "max_area", "min_area", "moments", "stats"]
    BACKGROUND_FIELD_NUMBER: _ClassVar[int]
    CLEAR_BORDER_FIELD_NUMBER: _ClassVar[int]
    CONNECTIVITY_FIELD_NUMBER: _ClassVar[int]
    FILTERED_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    MAX_AREA_FIELD_NUMBER: _ClassVar[int]
    MIN_AREA_FIELD_NUMBER: _ClassVar[int]
    MOMENTS_FIELD_NUMBER: _ClassVar[int]
    STATS_FIELD_NUMBER: _ClassVar[int]
    background: bool
    clear_border: bool
    connectivity: int
    filtered: bool
    labels: bool
    max_area: int
    min_area: int
    moments: bool
    stats: bool
    def __init__(self, connectivity: _Optional[int] = ..., min_area: _Optional[int] = ..., max_area: _Optional[int] = ..., clear_border: bool = ..., moments: bool = ..., background: bool = ..., labels: bool = ..., filtered: bool = ..., stats: bool = ...) -> None: ...

class ComponentsRequest(_message.Message):
    __slots__ = ["image", "mask", "options", "output"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    options: ComponentOptions
    output: _tensor_pb2.Output
    def __init__(self, mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., options: _Optional[_Union[ComponentOptions, _Mapping]] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class ComponentsResponse(_message.Message):
    __slots__ = ["count", "filtered", "labels", "report", "stats"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FILTERED_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    STATS_FIELD_NUMBER: _ClassVar[int]
    count: _tensor_pb2.Tensor
    filtered: _tensor_pb2.Tensor
    labels: _tensor_pb2.Tensor
    report: _report_pb2.Report
    stats: _tensor_pb2.Tensor
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., stats: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., labels: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., filtered: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., count: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class FillHolesStep(_message.Message):
    __slots__ = ["connectivity", "mask", "max_area"]
    CONNECTIVITY_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    MAX_AREA_FIELD_NUMBER: _ClassVar[int]
    connectivity: int
    mask: _tensor_pb2.Tensor
    max_area: int
    def __init__(self, mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., max_area: _Optional[int] = ..., connectivity: _Optional[int] = ...) -> None: ...
