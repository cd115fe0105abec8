from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
ELEMENT_TYPE_FLOAT16: ElementType
ELEMENT_TYPE_FLOAT32: ElementType
ELEMENT_TYPE_FLOAT64: ElementType
ELEMENT_TYPE_INT16: ElementType
ELEMENT_TYPE_INT32: ElementType
ELEMENT_TYPE_INT64: ElementType
ELEMENT_TYPE_INT8: ElementType
ELEMENT_TYPE_UINT16: ElementType
ELEMENT_TYPE_UINT8: ElementType
ELEMENT_TYPE_UNSPECIFIED: ElementType
ENCODING_PNG: Encoding
ENCODING_RAW: Encoding
ENCODING_UNSPECIFIED: Encoding

class Output(_message.Message):
    __slots__ = ["encoding", "shared"]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    encoding: Encoding
    shared: SharedRange
    def __init__(self, shared: _Optional[_Union[SharedRange, _Mapping]] = ..., encoding: _Optional[_Union[Encoding, str]] = ...) -> None: ...

class PreviousValue(_message.Message):
    __slots__ = ["initial", "name"]
    INITIAL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    initial: str
    name: str
    def __init__(self, name: _Optional[str] = ..., initial: _Optional[str] = ...) -> None: ...

class SharedRange(_message.Message):
    __slots__ = ["length", "offset", "region"]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    length: int
    offset: int
    region: str
    def __init__(self, region: _Optional[str] = ..., offset: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

class StoredImageName(_message.Message):
    __slots__ = ["collection", "image"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    collection: str
    image: int
    def __init__(self, collection: _Optional[str] = ..., image: _Optional[int] = ...) -> None: ...

class Tensor(_message.Message):
    __slots__ = ["chunked", "data", "element_type", "encoded", "hash", "page", "previous", "row_stride", "shape", "shared", "shared_file", "stored", "value"]
    CHUNKED_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    ELEMENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    ENCODED_FIELD_NUMBER: _ClassVar[int]
    HASH_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    ROW_STRIDE_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    SHARED_FILE_FIELD_NUMBER: _ClassVar[int]
    STORED_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    chunked: int
    data: bytes
    element_type: ElementType
    encoded: bytes
    hash: bytes
    page: int
    previous: PreviousValue
    row_stride: int
    shape: _containers.RepeatedScalarFieldContainer[int]
    shared: SharedRange
    shared_file: SharedRange
    stored: StoredImageName
    value: str
    def __init__(self, element_type: _Optional[_Union[ElementType, str]] = ..., shape: _Optional[_Iterable[int]] = ..., row_stride: _Optional[int] = ..., data: _Optional[bytes] = ..., encoded: _Optional[bytes] = ..., shared: _Optional[_Union[SharedRange, _Mapping]] = ..., stored: _Optional[_Union[StoredImageName, _Mapping]] = ..., value: _Optional[str] = ..., previous: _Optional[_Union[PreviousValue, _Mapping]] = ..., chunked: _Optional[int] = ..., shared_file: _Optional[_Union[SharedRange, _Mapping]] = ..., page: _Optional[int] = ..., hash: _Optional[bytes] = ...) -> None: ...

class ElementType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Encoding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
