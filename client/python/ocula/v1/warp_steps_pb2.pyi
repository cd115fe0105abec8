from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import geometry_pb2 as _geometry_pb2
from ocula.v1 import image_steps_pb2 as _image_steps_pb2
from ocula.v1 import morphology_pb2 as _morphology_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RemapStep(_message.Message):
    __slots__ = ["border", "border_value", "coverage", "image", "interpolation", "map", "other_map"]
    BORDER_FIELD_NUMBER: _ClassVar[int]
    BORDER_VALUE_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    INTERPOLATION_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    OTHER_MAP_FIELD_NUMBER: _ClassVar[int]
    border: _morphology_pb2.Border
    border_value: _containers.RepeatedScalarFieldContainer[float]
    coverage: bool
    image: _tensor_pb2.Tensor
    interpolation: _image_steps_pb2.Interpolation
    map: _tensor_pb2.Tensor
    other_map: _tensor_pb2.Tensor
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., map: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., other_map: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., interpolation: _Optional[_Union[_image_steps_pb2.Interpolation, str]] = ..., border: _Optional[_Union[_morphology_pb2.Border, str]] = ..., border_value: _Optional[_Iterable[float]] = ..., coverage: bool = ...) -> None: ...

class WarpStep(_message.Message):
    __slots__ = ["border", "border_value", "coverage", "image", "interpolation", "inverse", "matrix", "size"]
    BORDER_FIELD_NUMBER: _ClassVar[int]
    BORDER_VALUE_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    INTERPOLATION_FIELD_NUMBER: _ClassVar[int]
    INVERSE_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    border: _morphology_pb2.Border
    border_value: _containers.RepeatedScalarFieldContainer[float]
    coverage: bool
    image: _tensor_pb2.Tensor
    interpolation: _image_steps_pb2.Interpolation
    inverse: bool
    matrix: _tensor_pb2.Tensor
    size: _geometry_pb2.Size
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., matrix: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., size: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., inverse: bool = ..., interpolation: _Optional[_Union[_image_steps_pb2.Interpolation, str]] = ..., border: _Optional[_Union[_morphology_pb2.Border, str]] = ..., border_value: _Optional[_Iterable[float]] = ..., coverage: bool = ...) -> None: ...
