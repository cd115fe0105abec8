from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import features_pb2 as _features_pb2
from ocula.v1 import match_pb2 as _match_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from ocula.v1 import verify_pb2 as _verify_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SearchHit(_message.Message):
    __slots__ = ["image", "inliers", "label", "matches", "matrix"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    INLIERS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    image: int
    inliers: int
    label: str
    matches: int
    matrix: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, image: _Optional[int] = ..., label: _Optional[str] = ..., matches: _Optional[int] = ..., inliers: _Optional[int] = ..., matrix: _Optional[_Iterable[float]] = ...) -> None: ...

class SearchOptions(_message.Message):
    __slots__ = ["candidates", "max_features", "norm", "ratio", "top", "verify"]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    MAX_FEATURES_FIELD_NUMBER: _ClassVar[int]
    NORM_FIELD_NUMBER: _ClassVar[int]
    RATIO_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    VERIFY_FIELD_NUMBER: _ClassVar[int]
    candidates: int
    max_features: int
    norm: _match_pb2.Norm
    ratio: float
    top: int
    verify: _verify_pb2.VerifyOptions
    def __init__(self, top: _Optional[int] = ..., candidates: _Optional[int] = ..., max_features: _Optional[int] = ..., ratio: _Optional[float] = ..., norm: _Optional[_Union[_match_pb2.Norm, str]] = ..., verify: _Optional[_Union[_verify_pb2.VerifyOptions, _Mapping]] = ...) -> None: ...

class SearchRequest(_message.Message):
    __slots__ = ["collection", "descriptors", "features", "image", "keypoints", "options"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTORS_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    KEYPOINTS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    collection: str
    descriptors: _tensor_pb2.Tensor
    features: _features_pb2.FeatureOptions
    image: _tensor_pb2.Tensor
    keypoints: _tensor_pb2.Tensor
    options: SearchOptions
    def __init__(self, collection: _Optional[str] = ..., image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., keypoints: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., descriptors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., features: _Optional[_Union[_features_pb2.FeatureOptions, _Mapping]] = ..., options: _Optional[_Union[SearchOptions, _Mapping]] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ["hits", "report"]
    HITS_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    hits: _containers.RepeatedCompositeFieldContainer[SearchHit]
    report: _report_pb2.Report
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., hits: _Optional[_Iterable[_Union[SearchHit, _Mapping]]] = ...) -> None: ...
