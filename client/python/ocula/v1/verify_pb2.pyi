from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import features_pb2 as _features_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
GEOMETRIC_MODEL_AFFINE: GeometricModel
GEOMETRIC_MODEL_FUNDAMENTAL: GeometricModel
GEOMETRIC_MODEL_HOMOGRAPHY: GeometricModel
GEOMETRIC_MODEL_SIMILARITY: GeometricModel
GEOMETRIC_MODEL_UNSPECIFIED: GeometricModel

class RegisterOptions(_message.Message):
    __slots__ = ["features", "ratio", "verify"]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    RATIO_FIELD_NUMBER: _ClassVar[int]
    VERIFY_FIELD_NUMBER: _ClassVar[int]
    features: _features_pb2.FeatureOptions
    ratio: float
    verify: VerifyOptions
    def __init__(self, features: _Optional[_Union[_features_pb2.FeatureOptions, _Mapping]] = ..., ratio: _Optional[float] = ..., verify: _Optional[_Union[VerifyOptions, _Mapping]] = ...) -> None: ...

class RegisterRequest(_message.Message):
    __slots__ = ["image", "options", "other_image", "output"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OTHER_IMAGE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    options: RegisterOptions
    other_image: _tensor_pb2.Tensor
    output: _tensor_pb2.Output
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., other_image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., options: _Optional[_Union[RegisterOptions, _Mapping]] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class RegisterResponse(_message.Message):
    __slots__ = ["counts", "inliers", "matrix", "other_points", "plane", "points", "report"]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    INLIERS_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    OTHER_POINTS_FIELD_NUMBER: _ClassVar[int]
    PLANE_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    counts: _tensor_pb2.Tensor
    inliers: _tensor_pb2.Tensor
    matrix: _tensor_pb2.Tensor
    other_points: _tensor_pb2.Tensor
    plane: _tensor_pb2.Tensor
    points: _tensor_pb2.Tensor
    report: _report_pb2.Report
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., matrix: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., inliers: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., plane: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., counts: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., points: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., other_points: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class VerifyOptions(_message.Message):
    __slots__ = ["confidence", "max_iterations", "min_inliers", "model", "threshold"]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    MAX_ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    MIN_INLIERS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    confidence: float
    max_iterations: int
    min_inliers: int
    model: GeometricModel
    threshold: float
    def __init__(self, model: _Optional[_Union[GeometricModel, str]] = ..., threshold: _Optional[float] = ..., confidence: _Optional[float] = ..., max_iterations: _Optional[int] = ..., min_inliers: _Optional[int] = ...) -> None: ...

class VerifyRequest(_message.Message):
    __slots__ = ["options", "other_points", "output", "points"]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OTHER_POINTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    options: VerifyOptions
    other_points: _tensor_pb2.Tensor
    output: _tensor_pb2.Output
    points: _tensor_pb2.Tensor
    def __init__(self, points: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., other_points: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., options: _Optional[_Union[VerifyOptions, _Mapping]] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class VerifyResponse(_message.Message):
    __slots__ = ["counts", "inliers", "matrix", "plane", "report"]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    INLIERS_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    PLANE_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    counts: _tensor_pb2.Tensor
    inliers: _tensor_pb2.Tensor
    matrix: _tensor_pb2.Tensor
    plane: _tensor_pb2.Tensor
    report: _report_pb2.Report
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., matrix: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., inliers: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., plane: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., counts: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class GeometricModel(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
