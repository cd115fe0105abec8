from ocula.v1 import channel_order_pb2 as _channel_order_pb2
from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

CORNER_SCORE_FAST: CornerScore
CORNER_SCORE_HARRIS: CornerScore
CORNER_SCORE_UNSPECIFIED: CornerScore
DESCRIPTOR: _descriptor.FileDescriptor
FEATURE_METHOD_ORB: FeatureMethod
FEATURE_METHOD_SIFT: FeatureMethod
FEATURE_METHOD_UNSPECIFIED: FeatureMethod
UPSCALE_NONE: Upscale
UPSCALE_PRECISE: Upscale
UPSCALE_SHIFTED: Upscale
UPSCALE_UNSPECIFIED: Upscale

class FeatureOptions(_message.Message):
    __slots__ = ["border", "channel_order", "contrast_threshold", "edge_threshold", "fast_threshold", "intensity_scale", "levels", "max_features", "max_side", "method", "octave_layers", "root", "scale_factor", "score", "sigma", "upscale"]
    BORDER_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_ORDER_FIELD_NUMBER: _ClassVar[int]
    CONTRAST_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    EDGE_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    FAST_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    INTENSITY_SCALE_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    MAX_FEATURES_FIELD_NUMBER: _ClassVar[int]
    MAX_SIDE_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    OCTAVE_LAYERS_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    SCALE_FACTOR_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SIGMA_FIELD_NUMBER: _ClassVar[int]
    UPSCALE_FIELD_NUMBER: _ClassVar[int]
    border: int
    channel_order: _channel_order_pb2.ChannelOrder
    contrast_threshold: float
    edge_threshold: float
    fast_threshold: int
    intensity_scale: float
    levels: int
    max_features: int
    max_side: int
    method: FeatureMethod
    octave_layers: int
    root: bool
    scale_factor: float
    score: CornerScore
    sigma: float
    upscale: Upscale
    def __init__(self, method: _Optional[_Union[FeatureMethod, str]] = ..., max_features: _Optional[int] = ..., max_side: _Optional[int] = ..., intensity_scale: _Optional[float] = ..., channel_order: _Optional[_Union[_channel_order_pb2.ChannelOrder, str]] = ..., root: bool = ..., octave_layers: _Optional[int] = ..., contrast_threshold: _Optional[float] = ..., edge_threshold: _Optional[float] = ..., sigma: _Optional[float] = ..., upscale: _Optional[_Union[Upscale, str]] = ..., scale_factor: _Optional[float] = ..., levels: _Optional[int] = ..., border: _Optional[int] = ..., fast_threshold: _Optional[int] = ..., score: _Optional[_Union[CornerScore, str]] = ...) -> None: ...

class FeaturesRequest(_message.Message):
    __slots__ = ["image", "keypoints", "mask", "options", "output"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    KEYPOINTS_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    keypoints: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    options: FeatureOptions
    output: _tensor_pb2.Output
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., keypoints: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., options: _Optional[_Union[FeatureOptions, _Mapping]] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class FeaturesResponse(_message.Message):
    __slots__ = ["descriptors", "keypoints", "report", "size"]
    DESCRIPTORS_FIELD_NUMBER: _ClassVar[int]
    KEYPOINTS_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    descriptors: _tensor_pb2.Tensor
    keypoints: _tensor_pb2.Tensor
    report: _report_pb2.Report
    size: _tensor_pb2.Tensor
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., keypoints: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., descriptors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., size: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class FeatureMethod(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Upscale(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class CornerScore(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
