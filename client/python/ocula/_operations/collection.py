"""The calls that make, change and read collections. Each takes the collection's name first."""

from __future__ import annotations

import os
import uuid
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp

from ocula import _wire
from ocula._call import SERVICE, Call, Page, Result
from ocula._errors import InvalidArgumentError
from ocula._features import Features, keypoint_records
from ocula._match_results import CollectionInfo, DamagedImage, ImageInfo, StoredImage
from ocula._operations.descriptors import Descriptors, as_bytes, convert
from ocula._operations.features import (
    FeatureChoice,
    read_feature_options,
    write_feature_options,
    write_features,
)
from ocula._operations.geometry import write_size
from ocula._operations.images import write_narrowed
from ocula._wire import Input
from ocula.v1 import collection_pb2 as pb

Label = str | os.PathLike[str] | None

_LARGEST_PAGE = 1000


class NamedCollection:
    """What a request needs to know of a collection."""

    def __init__(self, name: str) -> None:
        if not name:
            raise InvalidArgumentError(f"name is {name!r}; it must have from 1 to 256 bytes")
        self.name = name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"


def _call(
    request: Any, decode: Callable[[Any], Result], timeout: float | None, **fields: Any
) -> Call[Result]:
    """Sets `fields` in the request, making a request_id up if that is given as None."""
    if fields.get("request_id", "") is None:
        fields["request_id"] = uuid.uuid4().hex
    _wire.fill(request, **fields)
    method = type(request).__name__.removesuffix("Request")
    return Call(SERVICE + method, request, getattr(pb, method + "Response"), decode, timeout)


def _nothing(response: object) -> None:
    return None


def _time(message: Timestamp) -> datetime:
    return message.ToDatetime(timezone.utc)


def _size(image: pb.ImageInfo) -> tuple[int, int] | None:
    return (image.size.width, image.size.height) if image.HasField("size") else None


def _collection_info(message: pb.Collection) -> CollectionInfo:
    return CollectionInfo(
        name=message.name,
        dtype=_wire.dtype_of(message.element_type),
        length=message.length,
        images=message.images,
        rows=message.rows,
        next_image=message.next_image,
        create_time=_time(message.create_time),
        expire_time=_time(message.expire_time) if message.HasField("expire_time") else None,
        features=read_feature_options(message.features) if message.HasField("features") else None,
        has_keypoints=message.has_keypoints,
    )


def create(
    name: str,
    features: FeatureChoice | None,
    ttl: float | timedelta | None,
    request_id: str | None,
    timeout: float | None,
) -> Call[None]:
    """Makes an empty collection."""
    request = pb.CreateCollectionRequest()
    if features is not None:
        write_feature_options(request.features, features)
    if ttl is not None:
        try:
            request.ttl.FromTimedelta(
                ttl if isinstance(ttl, timedelta) else timedelta(seconds=float(ttl))
            )
        except (TypeError, ValueError, OverflowError) as error:
            raise InvalidArgumentError(
                f"ttl is {ttl!r}; it must be seconds or a timedelta, above 0 and at most 100 years"
            ) from error
    return _call(request, _nothing, timeout, name=name, request_id=request_id)


def describe(name: str, /, *, timeout: float | None = None) -> Call[CollectionInfo]:
    """The collection's type, size and times."""
    request = pb.GetCollectionRequest()
    return _call(request, lambda reply: _collection_info(reply.collection), timeout, name=name)


def list_collections(token: str) -> Call[Page[CollectionInfo]]:
    """The page of collections that starts at `token`."""

    def decode(reply: pb.ListCollectionsResponse) -> Page[CollectionInfo]:
        return Page([_collection_info(each) for each in reply.collections], reply.next_page_token)

    request = pb.ListCollectionsRequest(page_size=_LARGEST_PAGE, page_token=token)
    return _call(request, decode, None)


def clear(
    name: str, /, *, request_id: str | None = None, timeout: float | None = None
) -> Call[None]:
    """Removes every image. Indices start again from 0."""
    return _call(pb.ClearCollectionRequest(), _nothing, timeout, name=name, request_id=request_id)


def delete(
    name: str, /, *, request_id: str | None = None, timeout: float | None = None
) -> Call[None]:
    """Deletes the collection and its images."""
    return _call(pb.DeleteCollectionRequest(), _nothing, timeout, name=name, request_id=request_id)


def _write_label(message: pb.NewImage | pb.NewPhoto, label: Label) -> None:
    _wire.fill(message, label=os.fspath(label) if isinstance(label, os.PathLike) else label)


def _labels_for(count: int, labels: Iterable[Label] | None) -> list[Label]:
    if isinstance(labels, str):
        raise InvalidArgumentError(f"labels is {labels!r}; it must be a list, one for each image")
    listed: list[Label] = [None] * count if labels is None else list(labels)
    if len(listed) != count:
        raise InvalidArgumentError(f"labels has {len(listed)} and images has {count}")
    return listed


def _indices(count: int) -> Callable[[Any], range]:
    return lambda reply: range(reply.first_image, reply.first_image + count)


def _addition(
    by_field: dict[str, Descriptors | Features], labels: list[Label]
) -> pb.AddImagesRequest:
    request = pb.AddImagesRequest()
    plain = {
        field: each.descriptors if isinstance(each, Features) else each
        for field, each in by_field.items()
    }
    for (field, rows), label in zip(convert(plain, counts_bits=None).items(), labels, strict=True):
        narrow = as_bytes([rows])
        image = request.images.add(as_float32=narrow is not None)
        _wire.write_input(image.descriptors, narrow[0] if narrow else rows, field)
        _write_label(image, label)
        if isinstance(given := by_field[field], Features):
            write_features(image, given)
            write_size(image.size, given.size, "size")
    return request


def add(
    name: str,
    /,
    descriptors: Descriptors | Features,
    label: Label = None,
    *,
    request_id: str | None = None,
    timeout: float | None = None,
) -> Call[int]:
    """Stores one image's descriptors, [rows, length] or None, or features. Returns its index."""
    request = _addition({"descriptors": descriptors}, [label])
    return _call(
        request, lambda reply: reply.first_image, timeout, collection=name, request_id=request_id
    )


def add_many(
    name: str,
    /,
    images: Iterable[Descriptors | Features],
    labels: Iterable[Label] | None = None,
    *,
    request_id: str | None = None,
    timeout: float | None = None,
) -> Call[range]:
    """Stores several images' descriptors or features, all or none, and returns their indices."""
    if getattr(images, "ndim", None) == 2:
        raise InvalidArgumentError("images is one matrix; give a list of them, or call add")
    by_field = {f"images[{index}]": image for index, image in enumerate(images)}
    request = _addition(by_field, _labels_for(len(by_field), labels))
    return _call(request, _indices(len(by_field)), timeout, collection=name, request_id=request_id)


def add_images(
    name: str,
    /,
    images: Iterable[Input],
    labels: Iterable[Label] | None = None,
    *,
    request_id: str | None = None,
    timeout: float | None = None,
) -> Call[range]:
    """`add_image` for several, all or none. It returns their indices."""
    if getattr(images, "ndim", None) == 2 or not isinstance(images, Iterable):
        raise InvalidArgumentError("images is one image; give a list of them, or call add_image")
    listed = list(images)
    request = pb.AddPhotosRequest()
    for index, label in enumerate(_labels_for(len(listed), labels)):
        photo = request.images.add()
        write_narrowed(photo.image, listed[index], f"images[{index}]")
        _write_label(photo, label)
    return _call(request, _indices(len(listed)), timeout, collection=name, request_id=request_id)


def add_image(
    name: str,
    /,
    image: Input,
    label: Label = None,
    *,
    request_id: str | None = None,
    timeout: float | None = None,
) -> Call[int]:
    """Has the server find an image's features and store them, and returns the image's index.

    The collection must have been made with `features`.
    """
    call: Call[Any] = add_images(name, [image], [label], request_id=request_id, timeout=timeout)
    return replace(call, decode=lambda reply: reply.first_image)


def get(name: str, /, image: int, *, timeout: float | None = None) -> Call[StoredImage]:
    """Reads an image's label, descriptors and any keypoints back."""

    def decode(reply: pb.GetImageResponse) -> StoredImage:
        info, descriptors = reply.info, _wire.read_tensor(reply.descriptors)
        keypoints = keypoint_records(_wire.read_tensor(reply.keypoints)) if _size(info) else None
        return StoredImage(info.image, info.label, descriptors, keypoints, _size(info))

    return _call(pb.GetImageRequest(), decode, timeout, collection=name, image=_required(image))


def list_images(name: str, token: str) -> Call[Page[ImageInfo]]:
    """The page of images that starts at `token`."""

    def decode(reply: pb.ListImagesResponse) -> Page[ImageInfo]:
        images = [
            ImageInfo(each.image, each.rows, each.label, _size(each)) for each in reply.images
        ]
        return Page(images, reply.next_page_token)

    request = pb.ListImagesRequest(page_size=_LARGEST_PAGE, page_token=token)
    return _call(request, decode, None, collection=name)


def check(name: str, token: str) -> Call[Page[DamagedImage]]:
    """The damage in the part of a collection that starts at `token`."""

    def decode(reply: pb.CheckCollectionResponse) -> Page[DamagedImage]:
        damaged = [DamagedImage(each.image, each.message) for each in reply.damaged]
        return Page(damaged, reply.next_page_token)

    return _call(pb.CheckCollectionRequest(page_token=token), decode, None, name=name)


def remove(
    name: str, /, image: int, *, request_id: str | None = None, timeout: float | None = None
) -> Call[None]:
    """Removes an image. The others keep their indices."""
    request = pb.RemoveImageRequest()
    return _call(
        request, _nothing, timeout, collection=name, image=_required(image), request_id=request_id
    )


def _required(image: int | None) -> int:
    if image is None:  # Left unset, it would mean image 0.
        raise InvalidArgumentError("image is None; it must be an image's index")
    return image
