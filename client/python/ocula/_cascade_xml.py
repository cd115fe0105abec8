"""Reads the XML that OpenCV's cascade trainers write. The server checks the values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from ocula._errors import InvalidArgumentError
from ocula.v1.cascade_pb2 import FEATURE_TYPE_LBP, Cascade

_LONGEST_QUOTE = 40
_SUBSET_WORDS = 8
# Licences are pasted into comments with rows of dashes, which XML forbids and OpenCV allows.
_COMMENT = r"(?s)<!--.*?(?:-->|\Z)"


@dataclass(frozen=True)
class _Element:
    """An element, which errors name by its file and path."""

    node: ElementTree.Element
    source: str
    path: str

    def malformed(self, problem: str) -> InvalidArgumentError:
        return InvalidArgumentError(f"{self.source} is a malformed cascade: {self.path} {problem}")

    def has(self, name: str) -> bool:
        return self.node.find(name) is not None

    def child(self, name: str) -> _Element:
        if (node := self.node.find(name)) is None:
            raise self.malformed(f"has no <{name}>")
        return _Element(node, self.source, f"{self.path}.{name}")

    def items(self) -> Iterator[_Element]:
        for index, node in enumerate(self.node.iterfind("_")):
            yield _Element(node, self.source, f"{self.path}[{index}]")

    def words(self) -> list[str]:
        return (self.node.text or "").split()

    def rows(self, *kinds: type) -> list[list[Any]]:
        words, length = self.words(), len(kinds)
        if len(words) % length:
            raise self.malformed(f"has {len(words)} numbers; it must have a multiple of {length}")
        return [
            list(map(self._number, kinds, words[start : start + length]))
            for start in range(0, len(words), length)
        ]

    def row(self, *kinds: type) -> list[Any]:
        if (count := len(self.words())) != len(kinds):
            raise self.malformed(f"has {count} numbers; it must have {len(kinds)}")
        return self.rows(*kinds)[0]

    def _number(self, kind: type, word: str) -> Any:
        try:
            number = kind(word)
            if kind is float or -(2**31) <= number < 2**31:
                return number
        except ValueError:
            pass
        wanted = "a number" if kind is float else "a 32-bit integer"
        raise self.malformed(f"has {word[:_LONGEST_QUOTE]!r} in place of {wanted}")


def _read_stage(element: _Element, stage: Cascade.Stage, is_lbp: bool) -> None:
    (stage.threshold,) = element.child("stageThreshold").row(float)
    test = [int] * _SUBSET_WORDS if is_lbp else [float]
    for item in element.child("weakClassifiers").items():
        tree = stage.trees.add()
        for left, right, feature, *rest in item.child("internalNodes").rows(int, int, int, *test):
            node = tree.nodes.add(left=left, right=right, feature=feature)
            if is_lbp:
                node.subset.extend(rest)
            else:
                (node.threshold,) = rest
        tree.leaves.extend(leaf for (leaf,) in item.child("leafValues").rows(float))


def _read_haar_feature(element: _Element, feature: Cascade.Feature) -> None:
    feature.tilted = element.has("tilted") and element.child("tilted").row(int) != [0]
    for item in element.child("rects").items():
        x, y, width, height, weight = item.row(int, int, int, int, float)
        feature.rectangles.add(x=x, y=y, width=width, height=height, weight=weight)


def _read_lbp_feature(element: _Element, feature: Cascade.Feature) -> None:
    x, y, width, height = element.child("rect").row(int, int, int, int)
    feature.rectangles.add(x=x, y=y, width=width, height=height)


def _read_new_format(element: _Element, cascade: Cascade) -> None:
    if not element.has("featureType"):
        raise InvalidArgumentError(f"{element.source} is XML, but not one of OpenCV's cascades")
    kind = next(iter(element.child("featureType").words()), "")
    if kind not in ("HAAR", "LBP"):
        raise InvalidArgumentError(
            f"{element.source} is a cascade of {kind[:_LONGEST_QUOTE]!r} features; "
            "they must be 'HAAR' or 'LBP'"
        )
    if is_lbp := kind == "LBP":
        cascade.feature_type = FEATURE_TYPE_LBP
    (cascade.window.width,) = element.child("width").row(int)
    (cascade.window.height,) = element.child("height").row(int)
    for item in element.child("stages").items():
        _read_stage(item, cascade.stages.add(), is_lbp)
    for item in element.child("features").items():
        (_read_lbp_feature if is_lbp else _read_haar_feature)(item, cascade.features.add())


def _read_old_branch(node: _Element, side: str, tree: Cascade.Tree) -> int:
    if node.has(f"{side}_node"):
        return int(node.child(f"{side}_node").row(int)[0])
    tree.leaves.extend(node.child(f"{side}_val").row(float))
    return 1 - len(tree.leaves)


def _read_old_format(element: _Element, cascade: Cascade) -> None:
    """Each node has its own feature. As in OpenCV, stages run in order whatever their links say."""
    cascade.window.width, cascade.window.height = element.child("size").row(int, int)
    for old_stage in element.child("stages").items():
        stage = cascade.stages.add()
        (stage.threshold,) = old_stage.child("stage_threshold").row(float)
        for old_tree in old_stage.child("trees").items():
            tree = stage.trees.add()
            for old_node in old_tree.items():
                node = tree.nodes.add(feature=len(cascade.features))
                _read_haar_feature(old_node.child("feature"), cascade.features.add())
                (node.threshold,) = old_node.child("threshold").row(float)
                node.left = _read_old_branch(old_node, "left", tree)
                node.right = _read_old_branch(old_node, "right", tree)


def parse_cascade(xml: str | bytes, source: str) -> Cascade:
    """Errors call the text `source`."""
    try:
        if isinstance(xml, str):
            root = ElementTree.fromstring(re.sub(_COMMENT, "", xml).lstrip())
        else:
            root = ElementTree.fromstring(re.sub(_COMMENT.encode(), b"", xml).lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InvalidArgumentError(f"{source} is not well-formed XML: {error}") from error
    element = _Element(next(iter(root), root), source, "cascade")
    is_old = element.has("size") and element.has("stages")
    cascade = Cascade()
    (_read_old_format if is_old else _read_new_format)(element, cascade)
    return cascade
