"""The base of the classes that take the place of cv2's.

They cannot derive from cv2's own, since cv2 is optional, and some of its releases crash when they
free an instance of a subclass.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ocula.cv import _opencv


def _cv2_class(ours: type) -> Any:
    """cv2's class of the same name as this one or, for a program's subclass, as its base."""
    name = next(c.__name__ for c in ours.__mro__ if c.__module__.startswith(f"{__package__}."))
    if why_not := _opencv.why_missing(name):
        raise AttributeError(why_not)
    return getattr(_opencv.find(), name)


def _cv2_attribute(ours: type, name: str) -> Any:
    missing = f"{ours.__name__} has no attribute {name!r}"
    if name.startswith("_"):
        raise AttributeError(missing)
    try:
        return getattr(_cv2_class(ours), name)
    except AttributeError as error:
        raise AttributeError(f"{missing}: {error}") from None


class _StandInType(type):
    def __instancecheck__(cls, instance: object) -> bool:
        """cv2's objects count too, as a FlannBasedMatcher is a DescriptorMatcher."""
        bases = {(base.__module__, base.__name__) for base in type(instance).__mro__}
        return super().__instancecheck__(instance) or ("cv2", cls.__name__) in bases

    if not TYPE_CHECKING:

        def __getattr__(cls, name: str) -> Any:
            return _cv2_attribute(cls, name)


class StandIn(metaclass=_StandInType):
    """The methods that a subclass lacks, such as `save`, are those of its `_as_cv2()`."""

    def _as_cv2(self) -> Any:
        """An object of cv2's in the same state."""
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        _cv2_attribute(type(self), name)
        return getattr(self._as_cv2(), name)


def as_cv2(value: Any) -> Any:
    """Returns what cv2 can take in place of `value`."""
    return value._as_cv2() if isinstance(value, StandIn) else value
