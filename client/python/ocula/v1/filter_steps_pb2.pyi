from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import geometry_pb2 as _geometry_pb2
from ocula.v1 import morphology_pb2 as _morphology_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BoxBlurStep(_message.Message):
    __slots__ = ["border", "image", "size"]
    BORDER_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    border: _morphology_pb2.Border
    image: _tensor_pb2.Tensor
    size: _geometry_pb2.Size
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., size: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., border: _Optional[_Union[_morphology_pb2.Border, str]] = ...) -> None: ...

class GaussianBlurStep(_message.Message):
    __slots__ = ["border", "image", "sigma", "sigma_y", "size"]
    BORDER_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    SIGMA_FIELD_NUMBER: _ClassVar[int]
    SIGMA_Y_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    border: _morphology_pb2.Border
    image: _tensor_pb2.Tensor
    sigma: float
    sigma_y: float
    size: _geometry_pb2.Size
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., size: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., sigma: _Optional[float] = ..., sigma_y: _Optional[float] = ..., border: _Optional[_Union[_morphology_pb2.Border, str]] = ...) -> None: ...

class MedianBlurStep(_message.Message):
    __slots__ = ["border", "image", "size"]
    BORDER_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    border: _morphology_pb2.Border
    image: _tensor_pb2.Tensor
    size: int
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., size: _Optional[int] = ..., border: _Optional[_Union[_morphology_pb2.Border, str]] = ...) -> None: ...
