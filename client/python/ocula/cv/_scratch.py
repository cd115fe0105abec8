"""Keeping a matcher's descriptors on the server, so that they are sent only once."""

from __future__ import annotations

import threading
import uuid
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ocula._call import Result
from ocula._client import Client
from ocula._collection import Collection
from ocula._errors import Error, NotFoundError, PermissionDeniedError
from ocula._results import Array
from ocula.cv._shared import get_client

# How long a collection outlives a process that dies without deleting it.
_TTL_SECONDS = 3600
# An absent server must not hold up the collector or the program's exit.
_DELETE_SECONDS = 2
# Well within a server's default limit for a message.
_BATCH_BYTES = 16 << 20


def _delete(collection: Collection) -> None:
    with suppress(Error):
        collection.delete(timeout=_DELETE_SECONDS)


def _as_matrix(image: Array | None) -> Array | None:
    # A list of vectors would be taken for one image's rows.
    return image.reshape(1, -1) if image is not None and image.ndim == 1 and image.size else image


def _batches(images: list[Array | None]) -> Iterator[list[Array | None]]:
    batch: list[Array | None] = []
    size = 0
    for image in images:
        image_size = 0 if image is None else image.nbytes
        if batch and size + image_size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(image)
        size += image_size
    if batch:
        yield batch


class ScratchImages:
    """A list of images, mirrored in a collection that goes when this does. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._images: list[Array | None] = []
        self._collection: Collection | None = None
        self._delete_collection: Callable[[], Any] = lambda: None
        self._sent = 0
        self._read_only_client: Client | None = None

    @property
    def images(self) -> tuple[Array | None, ...]:
        """The images added so far."""
        with self._lock:
            return tuple(self._images)

    def extend(self, images: list[Array | None]) -> None:
        """Adds images, which must never change. They are sent when first needed."""
        with self._lock:
            self._images += images

    def clear(self) -> None:
        """Forgets the images, here and on the server."""
        with self._lock:
            self._images = []
            self._drop_collection()

    def use(self, search: Callable[[Collection | list[Array | None]], Result]) -> Result:
        """Calls `search` with a collection of the images, making it again if it has gone.

        If the client may not make one, `search` gets the images themselves.
        """
        client = get_client()
        if client is not self._read_only_client:
            try:
                return self._use_collection(search)
            except PermissionDeniedError:
                self._read_only_client = client
        return search([_as_matrix(image) for image in self.images])

    def _use_collection(self, search: Callable[[Collection], Result]) -> Result:
        collection = self._updated(gone=None)
        try:
            return search(collection)
        except NotFoundError:
            return search(self._updated(gone=collection))

    def _updated(self, gone: Collection | None) -> Collection:
        with self._lock:
            known = self._collection
            if known is not None and known is not gone and known.client is get_client():
                with suppress(NotFoundError):
                    return self._send_rest(known)
            self._drop_collection()
            name = f"ocula.cv/{uuid.uuid4().hex}"
            self._collection = get_client().create_collection(name, ttl=_TTL_SECONDS)
            self._delete_collection = weakref.finalize(self, _delete, self._collection)
            return self._send_rest(self._collection)

    def _send_rest(self, collection: Collection) -> Collection:
        try:
            for batch in _batches(self._images[self._sent :]):
                self._sent = collection.add_many(batch).stop
        except BaseException:
            self._drop_collection()  # The batch may have been stored, or not.
            raise
        return collection

    def _drop_collection(self) -> None:
        self._collection, self._sent = None, 0
        self._delete_collection()
