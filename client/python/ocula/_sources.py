"""Tensors that the server gets from somewhere other than an array. Any input may be one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ocula._deferral import write_bytes
from ocula._errors import InvalidArgumentError
from ocula.v1 import tensor_pb2


class Source(ABC):
    """What stands for an array in a call."""

    @abstractmethod
    def write(self, message: tensor_pb2.Tensor) -> None:
        """Sets the message's source."""


@dataclass(frozen=True)
class Encoded(Source):
    """The bytes of a PNG, JPEG, TIFF, WebP, GIF, BMP or PNM file, for the server to decode.

    `file` is bytes, or any other buffer, such as what cv2.imencode returns. If it has several
    pages, or is an animation, `page` must say which, from 0.
    """

    file: Any = field(repr=False)
    page: int | None = None

    def write(self, message: tensor_pb2.Tensor) -> None:
        """Sets the file and its page."""
        try:
            contents = memoryview(self.file)
        except TypeError:
            raise InvalidArgumentError(
                f"Encoded takes a file's bytes, not {type(self.file).__name__}; "
                "try Path(name).read_bytes()"
            ) from None
        file = contents if contents.c_contiguous else contents.tobytes()
        write_bytes(message, np.frombuffer(file, np.uint8))
        if self.page is not None:
            try:
                message.page = self.page
            except (TypeError, ValueError) as error:
                raise InvalidArgumentError(f"page is {self.page!r}: {error}") from error


@dataclass(frozen=True)
class Stored(Source):
    """The descriptors of an image in one of the server's collections, named or given."""

    collection: Any
    image: int

    def write(self, message: tensor_pb2.Tensor) -> None:
        """Sets `stored`."""
        try:
            message.stored.collection = getattr(self.collection, "name", self.collection)
            message.stored.image = self.image
        except (TypeError, ValueError) as error:
            raise InvalidArgumentError(f"{self} is no stored image: {error}") from error
