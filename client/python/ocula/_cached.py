"""Arrays that a server keeps."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable, Hashable

import numpy as np
from google.protobuf.message import Message
from numpy.typing import ArrayLike, DTypeLike

from ocula import _contents, _wire
from ocula._results import Array
from ocula.v1 import tensor_pb2


class Cached(_contents.Content, _wire.Convertible):
    """A copy of an array that many calls use, such as a reference image, a template or a map.

    It may stand wherever an array does. Calls name it by its hash, and send it only to a server
    that lacks it. That keeps it on the device, with whatever is computed from it alone. Make it
    once: any threads and clients may share it.
    """

    def __init__(self, array: ArrayLike) -> None:
        super().__init__()
        self._array = np.array(_wire.as_array(array, "the array of Cached"), order="C")
        self.shape, self.dtype = self._array.shape, self._array.dtype
        self._conversions: dict[Hashable, Cached] = {}

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        view = self._array.view()
        view.flags.writeable = False
        return np.array(view, dtype) if copy else np.asarray(view, dtype)

    def __repr__(self) -> str:
        return f"Cached({self.dtype.name} {list(self.shape)})"

    @functools.cached_property
    def hash(self) -> bytes:
        """The SHA-256 of its type, shape and elements."""
        number, elements = _wire.packed(self._array, repr(self))
        digest = hashlib.sha256(np.array([number, elements.ndim, *elements.shape], "<i8").data)
        digest.update(elements.reshape(-1).view(np.uint8).data)
        return digest.digest()

    def converted(self, convert: Callable[[Array], Array], key: Hashable = None) -> Cached:
        """The same in the form that some call needs. Each `key`, or function, is converted once."""
        key = key or getattr(convert, "func", convert)
        if key not in self._conversions:
            array = convert(given := np.asarray(self))
            self._conversions[key] = self if array is given else Cached(array)
        return self._conversions[key]

    def write(self, message: tensor_pb2.Tensor) -> None:
        """Sets `hash`. Where nothing could send the rest later, it is like any array."""
        if _contents.try_to_name(self):
            message.hash = self.hash
        else:
            _wire.write_tensor(message, self._array, repr(self))

    def put_in(self, request: Message) -> None:
        """Once is enough for a request."""
        tensors = _wire.parts_in(request, tensor_pb2.Tensor)
        if first := next((each for each in tensors if each.hash == self.hash), None):
            _wire.write_tensor(first, self._array, repr(self))
