from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from ocula.v1 import features_pb2 as _features_pb2
from ocula.v1 import geometry_pb2 as _geometry_pb2
from ocula.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AddImagesRequest(_message.Message):
    __slots__ = ["collection", "images", "request_id"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    collection: str
    images: _containers.RepeatedCompositeFieldContainer[NewImage]
    request_id: str
    def __init__(self, collection: _Optional[str] = ..., images: _Optional[_Iterable[_Union[NewImage, _Mapping]]] = ..., request_id: _Optional[str] = ...) -> None: ...

class AddImagesResponse(_message.Message):
    __slots__ = ["first_image"]
    FIRST_IMAGE_FIELD_NUMBER: _ClassVar[int]
    first_image: int
    def __init__(self, first_image: _Optional[int] = ...) -> None: ...

class AddPhotosRequest(_message.Message):
    __slots__ = ["collection", "images", "request_id"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    collection: str
    images: _containers.RepeatedCompositeFieldContainer[NewPhoto]
    request_id: str
    def __init__(self, collection: _Optional[str] = ..., images: _Optional[_Iterable[_Union[NewPhoto, _Mapping]]] = ..., request_id: _Optional[str] = ...) -> None: ...

class AddPhotosResponse(_message.Message):
    __slots__ = ["first_image"]
    FIRST_IMAGE_FIELD_NUMBER: _ClassVar[int]
    first_image: int
    def __init__(self, first_image: _Optional[int] = ...) -> None: ...

class CheckCollectionRequest(_message.Message):
    __slots__ = ["name", "page_token"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    name: str
    page_token: str
    def __init__(self, name: _Optional[str] = ..., page_token: _Optional[str] = ...) -> None: ...

class CheckCollectionResponse(_message.Message):
    __slots__ = ["damaged", "next_page_token"]
    DAMAGED_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    damaged: _containers.RepeatedCompositeFieldContainer[DamagedImage]
    next_page_token: str
    def __init__(self, damaged: _Optional[_Iterable[_Union[DamagedImage, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ClearCollectionRequest(_message.Message):
    __slots__ = ["name", "request_id"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    name: str
    request_id: str
    def __init__(self, name: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class ClearCollectionResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class Collection(_message.Message):
    __slots__ = ["create_time", "element_type", "expire_time", "features", "has_keypoints", "images", "length", "name", "next_image", "rows"]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    ELEMENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    HAS_KEYPOINTS_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NEXT_IMAGE_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    create_time: _timestamp_pb2.Timestamp
    element_type: _tensor_pb2.ElementType
    expire_time: _timestamp_pb2.Timestamp
    features: _features_pb2.FeatureOptions
    has_keypoints: bool
    images: int
    length: int
    name: str
    next_image: int
    rows: int
    def __init__(self, name: _Optional[str] = ..., element_type: _Optional[_Union[_tensor_pb2.ElementType, str]] = ..., length: _Optional[int] = ..., images: _Optional[int] = ..., rows: _Optional[int] = ..., next_image: _Optional[int] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., expire_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., features: _Optional[_Union[_features_pb2.FeatureOptions, _Mapping]] = ..., has_keypoints: bool = ...) -> None: ...

class CreateCollectionRequest(_message.Message):
    __slots__ = ["features", "name", "request_id", "ttl"]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    features: _features_pb2.FeatureOptions
    name: str
    request_id: str
    ttl: _duration_pb2.Duration
    def __init__(self, name: _Optional[str] = ..., ttl: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., request_id: _Optional[str] = ..., features: _Optional[_Union[_features_pb2.FeatureOptions, _Mapping]] = ...) -> None: ...

class CreateCollectionResponse(_message.Message):
    __slots__ = ["collection"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: Collection
    def __init__(self, collection: _Optional[_Union[Collection, _Mapping]] = ...) -> None: ...

class DamagedImage(_message.Message):
    __slots__ = ["image", "message"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    image: int
    message: str
    def __init__(self, image: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...

class DeleteCollectionRequest(_message.Message):
    __slots__ = ["name", "request_id"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    name: str
    request_id: str
    def __init__(self, name: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class DeleteCollectionResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class ExportCollectionRequest(_message.Message):
    __slots__ = ["name"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ExportCollectionResponse(_message.Message):
    __slots__ = ["collection", "images"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    collection: Collection
    images: _containers.RepeatedCompositeFieldContainer[IndexedImage]
    def __init__(self, collection: _Optional[_Union[Collection, _Mapping]] = ..., images: _Optional[_Iterable[_Union[IndexedImage, _Mapping]]] = ...) -> None: ...

class GetCollectionRequest(_message.Message):
    __slots__ = ["name"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class GetCollectionResponse(_message.Message):
    __slots__ = ["collection"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: Collection
    def __init__(self, collection: _Optional[_Union[Collection, _Mapping]] = ...) -> None: ...

class GetImageRequest(_message.Message):
    __slots__ = ["collection", "image", "output"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    collection: str
    image: int
    output: _tensor_pb2.Output
    def __init__(self, collection: _Optional[str] = ..., image: _Optional[int] = ..., output: _Optional[_Union[_tensor_pb2.Output, _Mapping]] = ...) -> None: ...

class GetImageResponse(_message.Message):
    __slots__ = ["descriptors", "info", "keypoints"]
    DESCRIPTORS_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    KEYPOINTS_FIELD_NUMBER: _ClassVar[int]
    descriptors: _tensor_pb2.Tensor
    info: ImageInfo
    keypoints: _tensor_pb2.Tensor
    def __init__(self, info: _Optional[_Union[ImageInfo, _Mapping]] = ..., descriptors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., keypoints: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ImageInfo(_message.Message):
    __slots__ = ["image", "label", "rows", "size"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    image: int
    label: str
    rows: int
    size: _geometry_pb2.Size
    def __init__(self, image: _Optional[int] = ..., rows: _Optional[int] = ..., label: _Optional[str] = ..., size: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ...) -> None: ...

class ImportCollectionRequest(_message.Message):
    __slots__ = ["collection", "import_id", "replace", "request_id"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    IMPORT_ID_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    collection: Collection
    import_id: str
    replace: bool
    request_id: str
    def __init__(self, import_id: _Optional[str] = ..., collection: _Optional[_Union[Collection, _Mapping]] = ..., replace: bool = ..., request_id: _Optional[str] = ...) -> None: ...

class ImportCollectionResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class IndexedImage(_message.Message):
    __slots__ = ["descriptors", "image", "keypoints", "label", "size"]
    DESCRIPTORS_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    KEYPOINTS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    descriptors: _tensor_pb2.Tensor
    image: int
    keypoints: _tensor_pb2.Tensor
    label: str
    size: _geometry_pb2.Size
    def __init__(self, image: _Optional[int] = ..., descriptors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., label: _Optional[str] = ..., keypoints: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., size: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ...) -> None: ...

class ListCollectionsRequest(_message.Message):
    __slots__ = ["page_size", "page_token"]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListCollectionsResponse(_message.Message):
    __slots__ = ["collections", "next_page_token"]
    COLLECTIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collections: _containers.RepeatedCompositeFieldContainer[Collection]
    next_page_token: str
    def __init__(self, collections: _Optional[_Iterable[_Union[Collection, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListImagesRequest(_message.Message):
    __slots__ = ["collection", "page_size", "page_token"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collection: str
    page_size: int
    page_token: str
    def __init__(self, collection: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListImagesResponse(_message.Message):
    __slots__ = ["images", "next_page_token"]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    images: _containers.RepeatedCompositeFieldContainer[ImageInfo]
    next_page_token: str
    def __init__(self, images: _Optional[_Iterable[_Union[ImageInfo, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class NewImage(_message.Message):
    __slots__ = ["as_float32", "descriptors", "features", "keypoints", "label", "size"]
    AS_FLOAT32_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTORS_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    KEYPOINTS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    as_float32: bool
    descriptors: _tensor_pb2.Tensor
    features: _features_pb2.FeatureOptions
    keypoints: _tensor_pb2.Tensor
    label: str
    size: _geometry_pb2.Size
    def __init__(self, descriptors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., label: _Optional[str] = ..., as_float32: bool = ..., keypoints: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., size: _Optional[_Union[_geometry_pb2.Size, _Mapping]] = ..., features: _Optional[_Union[_features_pb2.FeatureOptions, _Mapping]] = ...) -> None: ...

class NewPhoto(_message.Message):
    __slots__ = ["image", "label"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    image: _tensor_pb2.Tensor
    label: str
    def __init__(self, image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., label: _Optional[str] = ...) -> None: ...

class RemoveImageRequest(_message.Message):
    __slots__ = ["collection", "image", "request_id"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    collection: str
    image: int
    request_id: str
    def __init__(self, collection: _Optional[str] = ..., image: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class RemoveImageResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class StageImagesRequest(_message.Message):
    __slots__ = ["images", "import_id", "request_id"]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    IMPORT_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    images: _containers.RepeatedCompositeFieldContainer[IndexedImage]
    import_id: str
    request_id: str
    def __init__(self, import_id: _Optional[str] = ..., images: _Optional[_Iterable[_Union[IndexedImage, _Mapping]]] = ..., request_id: _Optional[str] = ...) -> None: ...

class StageImagesResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...
