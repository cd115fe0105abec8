"""Cascades, as the protocol carries them."""

from __future__ import annotations

import hashlib
import os
import struct
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.message import Message

from ocula import _wire
from ocula._cascade_xml import parse_cascade
from ocula._contents import Content
from ocula.v1 import cascade_pb2


def _packed_values(cascade: cascade_pb2.Cascade) -> Iterator[bytes]:
    """What cascade.proto says to hash."""
    yield struct.pack("<3i", cascade.window.width, cascade.window.height, len(cascade.stages))
    for stage in cascade.stages:
        yield struct.pack("<fi", stage.threshold, len(stage.trees))
        for tree in stage.trees:
            yield struct.pack("<i", len(tree.nodes))
            for node in tree.nodes:
                yield struct.pack("<3if", node.left, node.right, node.feature, node.threshold)
            yield struct.pack(f"<i{len(tree.leaves)}f", len(tree.leaves), *tree.leaves)
    yield struct.pack("<i", len(cascade.features))
    for feature in cascade.features:
        yield struct.pack("<i", len(feature.rectangles))
        for box in feature.rectangles:
            yield struct.pack("<4if", box.x, box.y, box.width, box.height, box.weight)
        yield struct.pack("<i", feature.tilted)
    if cascade.feature_type == cascade_pb2.FEATURE_TYPE_LBP:
        yield struct.pack("<i", cascade.feature_type)
        for node in (n for stage in cascade.stages for tree in stage.trees for n in tree.nodes):
            yield struct.pack(f"<i{len(node.subset)}i", len(node.subset), *node.subset)


class Cascade(Content):
    """A Haar or LBP cascade. Load it once: any threads and clients may share it.

    Calls name it by its `hash`, and send its `message` only to a server that does not have it.
    Neither may be changed. The server checks its values at first use.
    """

    def __init__(self, message: cascade_pb2.Cascade) -> None:
        super().__init__()
        self.message = message
        self._hash = hashlib.sha256(b"".join(_packed_values(message))).digest()

    @property
    def hash(self) -> bytes:
        """The SHA-256 of its values."""
        return self._hash

    def put_in(self, request: Message) -> None:
        """In place of each use of its hash."""
        for detection in _wire.parts_in(request, cascade_pb2.DetectRequest):
            if detection.cascade_hash == self._hash:
                detection.cascade.CopyFrom(self.message)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Cascade:
        """Reads one of OpenCV's XML files. It may be in the old format."""
        return cls(parse_cascade(Path(path).read_bytes(), os.fspath(path)))

    @classmethod
    def parse(cls, xml: str | bytes) -> Cascade:
        """The same from the file's contents."""
        return cls(parse_cascade(xml, "the text"))

    @property
    def is_lbp(self) -> bool:
        """Whether its features are local binary patterns, and not Haar's."""
        return self.message.feature_type == cascade_pb2.FEATURE_TYPE_LBP

    @property
    def window(self) -> tuple[int, int]:
        """The (width, height) that it was trained at, which is the smallest that it finds."""
        return self.message.window.width, self.message.window.height
