from ocula.v1 import channel_order_pb2 as _channel_order_pb2
from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import flow_result_pb2 as _flow_result_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
FLOW_WINDOW_BOX: FlowWindow
FLOW_WINDOW_GAUSSIAN: FlowWindow
FLOW_WINDOW_UNSPECIFIED: FlowWindow

class FlowOptions(_message.Message):
    __slots__ = ["channel_order", "fast_pyramids", "intensity_scale", "iterations", "levels", "poly_n", "poly_sigma", "pyr_scale", "win_size", "window"]
    CHANNEL_ORDER_FIELD_NUMBER: _ClassVar[int]
    FAST_PYRAMIDS_FIELD_NUMBER: _ClassVar[int]
    INTENSITY_SCALE_FIELD_NUMBER: _ClassVar[int]
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    POLY_N_FIELD_NUMBER: _ClassVar[int]
    POLY_SIGMA_FIELD_NUMBER: _ClassVar[int]
    PYR_SCALE_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    WIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    channel_order: _channel_order_pb2.ChannelOrder
    fast_pyramids: bool
    intensity_scale: float
    iterations: int
    levels: int
    poly_n: int
    poly_sigma: float
    pyr_scale: float
    win_size: int
    window: FlowWindow
    def __init__(self, pyr_scale: _Optional[float] = ..., levels: _Optional[int] = ..., win_size: _Optional[int] = ..., iterations: _Optional[int] = ..., poly_n: _Optional[int] = ..., poly_sigma: _Optional[float] = ..., window: _Optional[_Union[FlowWindow, str]] = ..., fast_pyramids: bool = ..., channel_order: _Optional[_Union[_channel_order_pb2.ChannelOrder, str]] = ..., intensity_scale: _Optional[float] = ...) -> None: ...

class FlowRequest(_message.Message):
    __slots__ = ["first", "initial_flow", "options", "output", "result", "second"]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    INITIAL_FLOW_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    first: _tensor_pb2.Tensor
    initial_flow: _tensor_pb2.Tensor
    options: FlowOptions
    output: _tensor_pb2.Output
    result: _flow_result_pb2.FlowResultOptions
    second: _tensor_pb2.Tensor
    def __init__(self, first: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., second: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., options: _Optional[_Union[FlowOptions, _Mapping]] = ..., initial_flow: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., result: _Optional[_Union[_flow_result_pb2.FlowResultOptions, _Mapping]] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class FlowResponse(_message.Message):
    __slots__ = ["report", "result"]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    report: _report_pb2.Report
    result: _flow_result_pb2.FlowResult
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., result: _Optional[_Union[_flow_result_pb2.FlowResult, _Mapping]] = ...) -> None: ...

class FlowWindow(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
