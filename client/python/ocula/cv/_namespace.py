"""The names and submodules of `ocula.cv` that are cv2's own."""

from __future__ import annotations

import builtins
import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ocula._errors import Error
from ocula.cv import _dmatch, _elements, _keypoints, _opencv
from ocula.cv._stand_in import as_cv2

_PREFIX = f"{__package__}."
# What a program needs around the served calls, for when cv2 is not installed.
_SUBSTITUTES: dict[str, Any] = {
    "DMatch": _dmatch.DMatch,
    "KeyPoint": _keypoints.KeyPoint,
    "error": Error,
    "getStructuringElement": _elements.getStructuringElement,
}
# cv2's compiled code calls the matcher or detector that these are given, so it must be cv2's own.
_TAKE_OBJECTS = (
    "AffineFeature.create",
    "AffineFeature_create",
    "BOWImgDescriptorExtractor",
    "detail.computeImageFeatures",
    "detail.computeImageFeatures2",
    "slam.VisualOdometry.create",
    "slam.VisualOdometry_create",
)


class _Holder:
    """A submodule or a class of cv2's that holds one of those."""

    def __init__(self, path: str, held: Any) -> None:
        self._path, self._held = path, held

    def __getattr__(self, name: str) -> Any:
        return _adapted(f"{self._path}.{name}", getattr(self._held, name))

    def __dir__(self) -> list[str]:
        return dir(self._held)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self._held)


def _adapted(path: str, value: Any) -> Any:
    if path in _TAKE_OBJECTS:
        return lambda *args, **kwargs: value(
            *map(as_cv2, args), **{name: as_cv2(each) for name, each in kwargs.items()}
        )
    is_holder = any(each.startswith(f"{path}.") for each in _TAKE_OBJECTS)
    return _Holder(path, value) if is_holder else value


def _missing(name: str) -> str:
    return f"module {__package__!r} has no attribute {name!r}: {_opencv.why_missing(name)}"


def look_up(name: str) -> Any:
    """Returns cv2's attribute. None is kept, so a program that patches cv2 sees its patch."""
    if name.startswith("__") and name != "__version__":  # Tools probe every module for these.
        raise AttributeError(f"module {__package__!r} has no attribute {name!r}")
    cv2 = _opencv.find()
    try:
        value = _SUBSTITUTES[name] if cv2 is None else getattr(cv2, name)
    except (AttributeError, KeyError):
        raise AttributeError(_missing(name)) from None
    if name == "DMatch":
        _dmatch.match_class()  # It makes them picklable.
    return _adapted(name, value)


def public_names() -> list[str]:
    """Those that `look_up` finds."""
    cv2 = _opencv.find()
    return [name for name in (_SUBSTITUTES if cv2 is None else dir(cv2)) if name[0] != "_"]


def suits_star_import(name: str) -> bool:
    """Not if it would hide one of Python's names, as cv2's `min` and `typing` would."""
    return not (name.startswith("_") or hasattr(builtins, name) or name in sys.stdlib_module_names)


class SubmoduleFinder(MetaPathFinder, Loader):
    """Makes `import ocula.cv.aruco` give cv2.aruco."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        name = fullname.removeprefix(_PREFIX)
        if name == fullname or name.startswith("_"):
            return None
        if _opencv.find() is None:
            # `from ocula.cv import imread` ends here, having dropped the AttributeError's message.
            raise ModuleNotFoundError(_missing(name), name="cv2")
        if f"cv2.{name}" in sys.modules or importlib.util.find_spec(f"cv2.{name}"):
            return ModuleSpec(fullname, self)
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.removeprefix(_PREFIX)
        sys.modules[module.__name__] = _adapted(name, importlib.import_module(f"cv2.{name}"))
