from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
NORM_HAMMING: Norm
NORM_L2: Norm
NORM_L2_SQUARED: Norm
NORM_UNSPECIFIED: Norm

class MatchOptions(_message.Message):
    __slots__ = ["k", "norm"]
    K_FIELD_NUMBER: _ClassVar[int]
    NORM_FIELD_NUMBER: _ClassVar[int]
    k: int
    norm: Norm
    def __init__(self, norm: _Optional[_Union[Norm, str]] = ..., k: _Optional[int] = ...) -> None: ...

class MatchRequest(_message.Message):
    __slots__ = ["options", "query", "train"]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    TRAIN_FIELD_NUMBER: _ClassVar[int]
    options: MatchOptions
    query: _tensor_pb2.Tensor
    train: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    def __init__(self, query: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., train: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., options: _Optional[_Union[MatchOptions, _Mapping]] = ...) -> None: ...

class MatchResponse(_message.Message):
    __slots__ = ["matches", "report"]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    matches: Matches
    report: _report_pb2.Report
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., matches: _Optional[_Union[Matches, _Mapping]] = ...) -> None: ...

class Matches(_message.Message):
    __slots__ = ["distance", "image", "query", "row"]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    ROW_FIELD_NUMBER: _ClassVar[int]
    distance: _tensor_pb2.Tensor
    image: _tensor_pb2.Tensor
    query: _tensor_pb2.Tensor
    row: _tensor_pb2.Tensor
    def __init__(self, query: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., row: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., distance: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class Norm(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
