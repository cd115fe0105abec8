from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from ocula.v1 import verify_pb2 as _verify_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
NORM_COSINE: Norm
NORM_HAMMING: Norm
NORM_HAMMING2: Norm
NORM_L1: Norm
NORM_L2: Norm
NORM_L2_SQUARED: Norm
NORM_UNSPECIFIED: Norm

class DistanceMatrix(_message.Message):
    __slots__ = ["distances", "images"]
    DISTANCES_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    distances: _tensor_pb2.Tensor
    images: _tensor_pb2.Tensor
    def __init__(self, distances: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., images: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ImageMask(_message.Message):
    __slots__ = ["image", "mask"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    image: int
    mask: _tensor_pb2.Tensor
    def __init__(self, image: _Optional[int] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ImageRange(_message.Message):
    __slots__ = ["end", "first"]
    END_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    end: int
    first: int
    def __init__(self, first: _Optional[int] = ..., end: _Optional[int] = ...) -> None: ...

class MatchOptions(_message.Message):
    __slots__ = ["cross_check", "k", "norm", "radius", "ratio", "ratio_across_images", "ratio_per_image"]
    CROSS_CHECK_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    NORM_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    RATIO_ACROSS_IMAGES_FIELD_NUMBER: _ClassVar[int]
    RATIO_FIELD_NUMBER: _ClassVar[int]
    RATIO_PER_IMAGE_FIELD_NUMBER: _ClassVar[int]
    cross_check: bool
    k: int
    norm: Norm
    radius: float
    ratio: float
    ratio_across_images: bool
    ratio_per_image: bool
    def __init__(self, norm: _Optional[_Union[Norm, str]] = ..., k: _Optional[int] = ..., radius: _Optional[float] = ..., ratio: _Optional[float] = ..., ratio_across_images: bool = ..., cross_check: bool = ..., ratio_per_image: bool = ...) -> None: ...

class MatchPairsRequest(_message.Message):
    __slots__ = ["collection", "counts_only", "min_matches", "options", "pairs", "start", "verify"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    COUNTS_ONLY_FIELD_NUMBER: _ClassVar[int]
    MIN_MATCHES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    VERIFY_FIELD_NUMBER: _ClassVar[int]
    collection: str
    counts_only: bool
    min_matches: int
    options: MatchOptions
    pairs: _tensor_pb2.Tensor
    start: int
    verify: _verify_pb2.VerifyOptions
    def __init__(self, collection: _Optional[str] = ..., pairs: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., options: _Optional[_Union[MatchOptions, _Mapping]] = ..., min_matches: _Optional[int] = ..., start: _Optional[int] = ..., verify: _Optional[_Union[_verify_pb2.VerifyOptions, _Mapping]] = ..., counts_only: bool = ...) -> None: ...

class MatchPairsResponse(_message.Message):
    __slots__ = ["next_position", "pairs", "report"]
    NEXT_POSITION_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    next_position: int
    pairs: _containers.RepeatedCompositeFieldContainer[PairMatches]
    report: _report_pb2.Report
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., pairs: _Optional[_Iterable[_Union[PairMatches, _Mapping]]] = ..., next_position: _Optional[int] = ...) -> None: ...

class MatchRequest(_message.Message):
    __slots__ = ["collection", "distance_matrix", "exclude", "include", "masks", "options", "output", "query", "top_images", "train"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_MATRIX_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    TOP_IMAGES_FIELD_NUMBER: _ClassVar[int]
    TRAIN_FIELD_NUMBER: _ClassVar[int]
    collection: str
    distance_matrix: bool
    exclude: _containers.RepeatedCompositeFieldContainer[ImageRange]
    include: _containers.RepeatedCompositeFieldContainer[ImageRange]
    masks: _containers.RepeatedCompositeFieldContainer[ImageMask]
    options: MatchOptions
    output: _tensor_pb2.Output
    query: _tensor_pb2.Tensor
    top_images: int
    train: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    def __init__(self, query: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., train: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., options: _Optional[_Union[MatchOptions, _Mapping]] = ..., collection: _Optional[str] = ..., include: _Optional[_Iterable[_Union[ImageRange, _Mapping]]] = ..., exclude: _Optional[_Iterable[_Union[ImageRange, _Mapping]]] = ..., masks: _Optional[_Iterable[_Union[ImageMask, _Mapping]]] = ..., top_images: _Optional[int] = ..., distance_matrix: bool = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class MatchResponse(_message.Message):
    __slots__ = ["distance_matrix", "matches", "report", "top_images"]
    DISTANCE_MATRIX_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    TOP_IMAGES_FIELD_NUMBER: _ClassVar[int]
    distance_matrix: DistanceMatrix
    matches: Matches
    report: _report_pb2.Report
    top_images: _containers.RepeatedCompositeFieldContainer[RankedImage]
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., matches: _Optional[_Union[Matches, _Mapping]] = ..., top_images: _Optional[_Iterable[_Union[RankedImage, _Mapping]]] = ..., distance_matrix: _Optional[_Union[DistanceMatrix, _Mapping]] = ...) -> None: ...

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

class PairMatches(_message.Message):
    __slots__ = ["inlier_count", "inliers", "match_count", "matches", "matrix", "plane", "plane_count", "position", "query_image", "train_image"]
    INLIERS_FIELD_NUMBER: _ClassVar[int]
    INLIER_COUNT_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    MATCH_COUNT_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    PLANE_COUNT_FIELD_NUMBER: _ClassVar[int]
    PLANE_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    QUERY_IMAGE_FIELD_NUMBER: _ClassVar[int]
    TRAIN_IMAGE_FIELD_NUMBER: _ClassVar[int]
    inlier_count: int
    inliers: _tensor_pb2.Tensor
    match_count: int
    matches: Matches
    matrix: _containers.RepeatedScalarFieldContainer[float]
    plane: _containers.RepeatedScalarFieldContainer[float]
    plane_count: int
    position: int
    query_image: int
    train_image: int
    def __init__(self, position: _Optional[int] = ..., query_image: _Optional[int] = ..., train_image: _Optional[int] = ..., matches: _Optional[_Union[Matches, _Mapping]] = ..., match_count: _Optional[int] = ..., inliers: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., inlier_count: _Optional[int] = ..., matrix: _Optional[_Iterable[float]] = ..., plane: _Optional[_Iterable[float]] = ..., plane_count: _Optional[int] = ...) -> None: ...

class RankedImage(_message.Message):
    __slots__ = ["image", "label", "matches"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    image: int
    label: str
    matches: int
    def __init__(self, image: _Optional[int] = ..., matches: _Optional[int] = ..., label: _Optional[str] = ...) -> None: ...

class Norm(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
