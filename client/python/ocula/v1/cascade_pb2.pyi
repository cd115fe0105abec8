from ocula.v1 import channel_order_pb2 as _channel_order_pb2
from ocula.v1 import declaration_pb2 as _declaration_pb2
from ocula.v1 import geometry_pb2 as _geometry_pb2
from ocula.v1 import report_pb2 as _report_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
FEATURE_TYPE_HAAR: FeatureType
FEATURE_TYPE_LBP: FeatureType
FEATURE_TYPE_UNSPECIFIED: FeatureType

class Cascade(_message.Message):
    __slots__ = ["feature_type", "features", "stages", "window"]
    class Feature(_message.Message):
        __slots__ = ["rectangles", "tilted"]
        RECTANGLES_FIELD_NUMBER: _ClassVar[int]
        TILTED_FIELD_NUMBER: _ClassVar[int]
        rectangles: _containers.RepeatedCompositeFieldContainer[Cascade.Rectangle]
        tilted: bool
        def __init__(self, rectangles: _Optional[_Iterable[_Union[Cascade.Rectangle, _Mapping]]] = ..., tilted: bool = ...) -> None: ...
    class Node(_message.Message):
        __slots__ = ["feature", "left", "right", "subset", "threshold"]
        FEATURE_FIELD_NUMBER: _ClassVar[int]
        LEFT_FIELD_NUMBER: _ClassVar[int]
        RIGHT_FIELD_NUMBER: _ClassVar[int]
        SUBSET_FIELD_NUMBER: _ClassVar[int]
        THRESHOLD_FIELD_NUMBER: _ClassVar[int]
        feature: int
        left: int
        right: int
        subset: _containers.RepeatedScalarFieldContainer[int]
        threshold: float
        def __init__(self, left: _Optional[int] = ..., right: _Optional[int] = ..., feature: _Optional[int] = ..., threshold: _Optional[float] = ..., subset: _Optional[_Iterable[int]] = ...) -> None: ...
    class Rectangle(_message.Message):
        __slots__ = ["height", "weight", "width", "x", "y"]
        HEIGHT_FIELD_NUMBER: _ClassVar[int]
        WEIGHT_FIELD_NUMBER: _ClassVar[int]
        WIDTH_FIELD_NUMBER: _ClassVar[int]
        X_FIELD_NUMBER: _ClassVar[int]
        Y_FIELD_NUMBER: _ClassVar[int]
        height: int
        weight: float
        width: int
        x: int
        y: int
        def __init__(self, x: _Optional[int] = ..., y: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., weight: _Optional[float] = ...) -> None: ...
    class Stage(_message.Message):
        __slots__ = ["threshold", "trees"]
        THRESHOLD_FIELD_NUMBER: _ClassVar[int]
        TREES_FIELD_NUMBER: _ClassVar[int]
        threshold: float
        trees: _containers.RepeatedCompositeFieldContainer[Cascade.Tree]
        def __init__(self, threshold: _Optional[float] = ..., trees: _Optional[_Iterable[_Union[Cascade.Tree, _Mapping]]] = ...) -> None: ...
    class Tree(_message.Message):
        __slots__ = ["leaves", "nodes"]
        LEAVES_FIELD_NUMBER: _ClassVar[int]
        NODES_FIELD_NUMBER: _ClassVar[int]
        leaves: _containers.RepeatedScalarFieldContainer[float]
        nodes: _containers.RepeatedCompositeFieldContainer[Cascade.Node]
        def __init__(self, nodes: _Optional[_Iterable[_Union[Cascade.Node, _Mapping]]] = ..., leaves: _Optional[_Iterable[float]] = ...) -> None: ...
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    FEATURE_TYPE_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    feature_type: FeatureType
    features: _containers.RepeatedCompositeFieldContainer[Cascade.Feature]
    stages: _containers.RepeatedCompositeFieldContainer[Cascade.Stage]
    window: _geometry_pb2.Size
    def __init__(self, window: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., stages: _Optional[_Iterable[_Union[Cascade.Stage, _Mapping]]] = ..., features: _Optional[_Iterable[_Union[Cascade.Feature, _Mapping]]] = ..., feature_type: _Optional[_Union[FeatureType, str]] = ...) -> None: ...

class DetectOptions(_message.Message):
    __slots__ = ["channel_order", "max_size", "min_neighbors", "min_size", "scale_factor"]
    CHANNEL_ORDER_FIELD_NUMBER: _ClassVar[int]
    MAX_SIZE_FIELD_NUMBER: _ClassVar[int]
    MIN_NEIGHBORS_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    SCALE_FACTOR_FIELD_NUMBER: _ClassVar[int]
    channel_order: _channel_order_pb2.ChannelOrder
    max_size: _geometry_pb2.Size
    min_neighbors: int
    min_size: _geometry_pb2.Size
    scale_factor: float
    def __init__(self, scale_factor: _Optional[float] = ..., min_neighbors: _Optional[int] = ..., min_size: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., max_size: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., channel_order: _Optional[_Union[_channel_order_pb2.ChannelOrder, str]] = ...) -> None: ...

class DetectRequest(_message.Message):
    __slots__ = ["cascade", "cascade_hash", "image", "options", "output"]
    CASCADE_FIELD_NUMBER: _ClassVar[int]
    CASCADE_HASH_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    cascade: Cascade
    cascade_hash: bytes
    image: _tensor_pb2.Tensor
    options: DetectOptions
    output: _tensor_pb2.Output
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., cascade: _Optional[_Union[Cascade, _Mapping]] = ..., cascade_hash: _Optional[bytes] = ..., options: _Optional[_Union[DetectOptions, _Mapping]] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class DetectResponse(_message.Message):
    __slots__ = ["boxes", "neighbors", "report"]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    NEIGHBORS_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    boxes: _tensor_pb2.Tensor
    neighbors: _tensor_pb2.Tensor
    report: _report_pb2.Report
    def __init__(self, report: _Optional[_Union[_report_pb2.Report, _Mapping]] = ..., boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., neighbors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class FeatureType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
