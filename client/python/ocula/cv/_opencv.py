"""The real cv2, which is optional and is imported only when something needs it."""

from __future__ import annotations

import functools
import importlib
import sys
from typing import Any


@functools.cache
def _load() -> Any:
    """cv2, or the error of importing it."""
    try:
        module = importlib.import_module("cv2")
        if module.__name__ != __package__:
            return module
        # A program has put ocula.cv under cv2's name, to redirect code that it cannot edit.
        del sys.modules["cv2"]
        try:
            return importlib.import_module("cv2")
        finally:
            sys.modules["cv2"] = module
    except ImportError as error:
        return error


def find() -> Any:
    """Returns cv2, or None if it cannot be imported."""
    loaded = _load()
    return None if isinstance(loaded, ImportError) else loaded


def major_version() -> int | None:
    """That of cv2, if it is installed."""
    return None if (cv2 := find()) is None else int(cv2.__version__.partition(".")[0])


def why_missing(name: str) -> str:
    """Says why cv2's `name` cannot be had, and what to install. It is empty if it can."""
    if (cv2 := find()) is None:
        return f"cv2 cannot be imported ({_load()}); install it with: pip install opencv-python"
    if hasattr(cv2, name):
        return ""
    remedy = ""
    if name.startswith("CascadeClassifier"):
        remedy = "; install OpenCV 4 with: pip install 'opencv-python<5'"
    return f"OpenCV {cv2.__version__} has no {name}{remedy}"


def is_umat(value: object) -> bool:
    """Whether it is a cv2.UMat, without importing cv2 to ask."""
    return type(value).__name__ == "UMat"
