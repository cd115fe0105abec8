"""Keeping a matcher's descriptors on the server, so that they are sent only once."""

from __future__ import annotations

import contextvars
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.util import Finalize
from typing import Any

from ocula import _forks
from ocula._call import Result
from ocula._client import Client
from ocula._collection import Collection
from ocula._errors import Error, NotFoundError, PermissionDeniedError
from ocula._results import Array
from ocula.cv._client import get_client
from ocula.cv._conventions import as_matrix

# How long a collection outlives a process that dies without deleting it.
_TTL_SECONDS = 3600
# An absent server must not hold up the collector or the program's exit.
_DELETE_SECONDS = 2
# Well within a server's default limit for a message.
_BATCH_BYTES = 16 << 20


def _delete(collection: Collection) -> None:
    # The collector may run this amid a ContextVar.set, which in Python 3.11 crashes if the call
    # sets another in the same context.
    with suppress(Error):
        contextvars.Context().run(collection.delete, timeout=_DELETE_SECONDS)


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


class ScratchImages(_forks.ForkAware):
    """A list of images, mirrored in a collection that goes when this does. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._images: list[Array | None] = []
        self._collection: Collection | None = None
        self._delete_collection: Callable[[], Any] = lambda: None
        self._sent = 0
        self._is_inherited = False  # From a parent process, which may add to the collection.
        self._read_only_client: Client | None = None
        super().__init__()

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

    def use(self, search: Callable[[Collection | list[Array | None], range], Result]) -> Result:
        """Calls `search` with a collection and the images' indices, making it again if it has gone.

        If the client may not make one, `search` gets the images themselves.
        """
        client = get_client()
        if client is not self._read_only_client:
            try:
                return self._use_collection(search)
            except PermissionDeniedError:
                self._read_only_client = client
        images = [as_matrix(image) for image in self.images]
        return search(images, range(len(images)))

    def _in_forked_child(self) -> None:
        self._lock = threading.Lock()
        self._is_inherited = True

    def _use_collection(self, search: Callable[[Collection, range], Result]) -> Result:
        collection, indices = self._updated(gone=None)
        try:
            return search(collection, indices)
        except NotFoundError:
            return search(*self._updated(gone=collection))

    def _updated(self, gone: Collection | None) -> tuple[Collection, range]:
        with self._lock:
            known, indices = self._collection, range(len(self._images))
            # A child reads its parent's until it has images of its own.
            will_do = not self._is_inherited or self._sent == len(self._images)
            if known is not None and known is not gone and known.client is get_client() and will_do:
                with suppress(NotFoundError):
                    return self._send_rest(known), indices
            self._drop_collection()
            name = f"ocula.cv/{uuid.uuid4().hex}"
            self._collection = get_client().create_collection(name, ttl=_TTL_SECONDS)
            # Unlike weakref's, it runs only in this process, and also when that is a worker's.
            self._delete_collection = Finalize(self, _delete, [self._collection], exitpriority=0)
            return self._send_rest(self._collection), indices

    def _send_rest(self, collection: Collection) -> Collection:
        try:
            for batch in _batches([as_matrix(image) for image in self._images[self._sent :]]):
                self._sent = collection.add_many(batch).stop
        except BaseException:
            self._drop_collection()  # The batch may have been stored, or not.
            raise
        return collection

    def _drop_collection(self) -> None:
        self._collection, self._sent, self._is_inherited = None, 0, False
        self._delete_collection()
