from ocula.v1 import channel_order_pb2 as _channel_order_pb2
from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import flow_result_pb2 as _flow_result_pb2
from ocula.v1 import geometry_pb2 as _geometry_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BlockFlowOptions(_message.Message):
    __slots__ = ["accept_level", "block", "channel_order", "escape_level", "max_range", "shift"]
    ACCEPT_LEVEL_FIELD_NUMBER: _ClassVar[int]
    BLOCK_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_ORDER_FIELD_NUMBER: _ClassVar[int]
    ESCAPE_LEVEL_FIELD_NUMBER: _ClassVar[int]
    MAX_RANGE_FIELD_NUMBER: _ClassVar[int]
    SHIFT_FIELD_NUMBER: _ClassVar[int]
    accept_level: float
    block: _geometry_pb2.Size
    channel_order: _channel_order_pb2.ChannelOrder
    escape_level: float
    max_range: _geometry_pb2.Size
    shift: _geometry_pb2.Size
    def __init__(self, block: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., shift: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., max_range: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., accept_level: _Optional[float] = ..., escape_level: _Optional[float] = ..., channel_order: _Optional[_Union[_channel_order_pb2.ChannelOrder, str]] = ...) -> None: ...

class BlockFlowRequest(_message.Message):
    __slots__ = ["first", "initial_flow", "options", "output", "result", "second"]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    INITIAL_FLOW_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    first: _tensor_pb2.Tensor
    initial_flow: _tensor_pb2.Tensor
    options: BlockFlowOptions
    output: _tensor_pb2.Output
    result: _flow_result_pb2.FlowResultOptions
    second: _tensor_pb2.Tensor
    def __init__(self, first: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., second: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., options: _Optional[_Union[BlockFlowOptions, _Mapping]] = ..., initial_flow: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., result: _Optional[_Union[_flow_result_pb2.FlowResultOptions, _Mapping]] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class BlockFlowResponse(_message.Message):
    __slots__ = ["report", "result"]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    report: _report_pb2.Report
    result: _flow_result_pb2.FlowResult
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., result: _Optional[_Union[_flow_result_pb2.FlowResult, _Mapping]] = ...) -> None: ...
