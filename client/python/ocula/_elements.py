"""Structuring elements that are given by shape and size."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Element:
    """One of the shapes of OpenCV's getStructuringElement."""

    shape: Literal["rectangle", "ellipse", "cross", "diamond"]
    width: int
    height: int


def rectangle(width: int, height: int | None = None) -> Element:
    """Every cell. The height defaults to the width."""
    return Element("rectangle", width, width if height is None else height)


def ellipse(width: int, height: int | None = None) -> Element:
    """The inscribed ellipse. The height defaults to the width."""
    return Element("ellipse", width, width if height is None else height)


def cross(width: int, height: int | None = None) -> Element:
    """The anchor's row and column. The height defaults to the width."""
    return Element("cross", width, width if height is None else height)


def diamond(width: int, height: int | None = None) -> Element:
    """The cells within height // 2 steps of the centre. The height defaults to the width."""
    return Element("diamond", width, width if height is None else height)
