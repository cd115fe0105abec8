from ocula.v1 import channel_order_pb2 as _channel_order_pb2
from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import geometry_pb2 as _geometry_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
INTERPOLATION_AREA: Interpolation
INTERPOLATION_LINEAR: Interpolation
INTERPOLATION_NEAREST: Interpolation
INTERPOLATION_UNSPECIFIED: Interpolation
LOCAL_METHOD_MEAN: LocalMethod
LOCAL_METHOD_SAUVOLA: LocalMethod
LOCAL_METHOD_UNSPECIFIED: LocalMethod

class AddWeightedStep(_message.Message):
    __slots__ = ["alpha", "beta", "first", "gamma", "second"]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    BETA_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    alpha: float
    beta: float
    first: _tensor_pb2.Tensor
    gamma: float
    second: _tensor_pb2.Tensor
    def __init__(self, first: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., second: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., alpha: _Optional[float] = ..., beta: _Optional[float] = ..., gamma: _Optional[float] = ...) -> None: ...

class ArithmeticStep(_message.Message):
    __slots__ = ["first", "second"]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    first: _tensor_pb2.Tensor
    second: _tensor_pb2.Tensor
    def __init__(self, first: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., second: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class BitwiseNotStep(_message.Message):
    __slots__ = ["image"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class BitwiseStep(_message.Message):
    __slots__ = ["first", "second"]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    first: _tensor_pb2.Tensor
    second: _tensor_pb2.Tensor
    def __init__(self, first: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., second: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ConvertStep(_message.Message):
    __slots__ = ["image", "offset", "scale", "type"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    offset: float
    scale: float
    type: _tensor_pb2.ElementType
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., type: _Optional[_Union[_tensor_pb2.ElementType, str]] = ..., scale: _Optional[float] = ..., offset: _Optional[float] = ...) -> None: ...

class CropStep(_message.Message):
    __slots__ = ["image", "region"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    region: _geometry_pb2.Rect
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., region: _Optional[_Union[_geometry_pb2.Rect, _Mapping]] = ...) -> None: ...

class GreyStep(_message.Message):
    __slots__ = ["channel_order", "image"]
    CHANNEL_ORDER_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    channel_order: _channel_order_pb2.ChannelOrder
    image: _tensor_pb2.Tensor
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., channel_order: _Optional[_Union[_channel_order_pb2.ChannelOrder, str]] = ...) -> None: ...

class InRangeStep(_message.Message):
    __slots__ = ["image", "lower", "upper"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    LOWER_FIELD_NUMBER: _ClassVar[int]
    UPPER_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    lower: _containers.RepeatedScalarFieldContainer[float]
    upper: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., lower: _Optional[_Iterable[float]] = ..., upper: _Optional[_Iterable[float]] = ...) -> None: ...

class LocalThresholdStep(_message.Message):
    __slots__ = ["image", "invert", "k", "method", "offset", "range", "window"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    INVERT_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    RANGE_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    invert: bool
    k: float
    method: LocalMethod
    offset: float
    range: float
    window: int
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., method: _Optional[_Union[LocalMethod, str]] = ..., window: _Optional[int] = ..., offset: _Optional[float] = ..., k: _Optional[float] = ..., range: _Optional[float] = ..., invert: bool = ...) -> None: ...

class MagnitudeStep(_message.Message):
    __slots__ = ["flow"]
    FLOW_FIELD_NUMBER: _ClassVar[int]
    flow: _tensor_pb2.Tensor
    def __init__(self, flow: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ResizeStep(_message.Message):
    __slots__ = ["image", "interpolation", "scale", "size"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    INTERPOLATION_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    interpolation: Interpolation
    scale: float
    size: _geometry_pb2.Size
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., size: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., scale: _Optional[float] = ..., interpolation: _Optional[_Union[Interpolation, str]] = ...) -> None: ...

class ThresholdStep(_message.Message):
    __slots__ = ["image", "invert", "level", "otsu"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    INVERT_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    OTSU_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    invert: bool
    level: float
    otsu: bool
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., level: _Optional[float] = ..., otsu: bool = ..., invert: bool = ...) -> None: ...

class Interpolation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class LocalMethod(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
