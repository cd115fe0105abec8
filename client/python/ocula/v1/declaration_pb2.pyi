from google.protobuf import descriptor_pb2 as _descriptor_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor
SPEC_FIELD_NUMBER: _ClassVar[int]
SPELLING_FIELD_NUMBER: _ClassVar[int]
spec: _descriptor.FieldDescriptor
spelling: _descriptor.FieldDescriptor

class Spec(_message.Message):
    __slots__ = ["also", "channels", "constant", "default", "odd", "positional", "python_name", "range", "required", "types", "unit", "wrapper"]
    ALSO_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    CONSTANT_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    ODD_FIELD_NUMBER: _ClassVar[int]
    POSITIONAL_FIELD_NUMBER: _ClassVar[int]
    PYTHON_NAME_FIELD_NUMBER: _ClassVar[int]
    RANGE_FIELD_NUMBER: _ClassVar[int]
    REQUIRED_FIELD_NUMBER: _ClassVar[int]
    TYPES_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    WRAPPER_FIELD_NUMBER: _ClassVar[int]
    also: str
    channels: str
    constant: bool
    default: str
    odd: bool
    positional: bool
    python_name: str
    range: str
    required: bool
    types: str
    unit: str
    wrapper: str
    def __init__(self, default: _Optional[str] = ..., required: bool = ..., range: _Optional[str] = ..., also: _Optional[str] = ..., odd: bool = ..., unit: _Optional[str] = ..., types: _Optional[str] = ..., channels: _Optional[str] = ..., constant: bool = ..., positional: bool = ..., python_name: _Optional[str] = ..., wrapper: _Optional[str] = ...) -> None: ...
