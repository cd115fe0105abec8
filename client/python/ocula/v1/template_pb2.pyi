from ocula.v1 import channel_order_pb2 as _channel_order_pb2
from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import geometry_pb2 as _geometry_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
TEMPLATE_METHOD_CCOEFF: TemplateMethod
TEMPLATE_METHOD_CCOEFF_NORMED: TemplateMethod
TEMPLATE_METHOD_CCORR: TemplateMethod
TEMPLATE_METHOD_CCORR_NORMED: TemplateMethod
TEMPLATE_METHOD_SQDIFF: TemplateMethod
TEMPLATE_METHOD_SQDIFF_NORMED: TemplateMethod
TEMPLATE_METHOD_UNSPECIFIED: TemplateMethod

class MatchTemplateRequest(_message.Message):
    __slots__ = ["image", "mask", "options", "output", "template"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    TEMPLATE_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    options: TemplateOptions
    output: _tensor_pb2.Output
    template: _tensor_pb2.Tensor
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., template: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., options: _Optional[_Union[TemplateOptions, _Mapping]] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class MatchTemplateResponse(_message.Message):
    __slots__ = ["boxes", "poses", "positions", "report", "scores"]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    POSES_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    boxes: _tensor_pb2.Tensor
    poses: _tensor_pb2.Tensor
    positions: _tensor_pb2.Tensor
    report: _report_pb2.Report
    scores: _tensor_pb2.Tensor
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., scores: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., positions: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., poses: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class PeakOptions(_message.Message):
    __slots__ = ["angle_step", "angles", "max_count", "radius", "scale_step", "scales", "threshold"]
    ANGLES_FIELD_NUMBER: _ClassVar[int]
    ANGLE_STEP_FIELD_NUMBER: _ClassVar[int]
    MAX_COUNT_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    SCALES_FIELD_NUMBER: _ClassVar[int]
    SCALE_STEP_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    angle_step: float
    angles: _containers.RepeatedScalarFieldContainer[float]
    max_count: int
    radius: _geometry_pb2.Size
    scale_step: float
    scales: _containers.RepeatedScalarFieldContainer[float]
    threshold: float
    def __init__(self, max_count: _Optional[int] = ..., threshold: _Optional[float] = ..., radius: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., scales: _Optional[_Iterable[float]] = ..., angles: _Optional[_Iterable[float]] = ..., scale_step: _Optional[float] = ..., angle_step: _Optional[float] = ...) -> None: ...

class TemplateOptions(_message.Message):
    __slots__ = ["channel_order", "keep_channels", "method", "peaks"]
    CHANNEL_ORDER_FIELD_NUMBER: _ClassVar[int]
    KEEP_CHANNELS_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    PEAKS_FIELD_NUMBER: _ClassVar[int]
    channel_order: _channel_order_pb2.ChannelOrder
    keep_channels: bool
    method: TemplateMethod
    peaks: PeakOptions
    def __init__(self, method: _Optional[_Union[TemplateMethod, str]] = ..., peaks: _Optional[_Union[PeakOptions, _Mapping]] = ..., keep_channels: bool = ..., channel_order: _Optional[_Union[_channel_order_pb2.ChannelOrder, str]] = ...) -> None: ...

class TemplateMethod(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
