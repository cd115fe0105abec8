"""Exceptions that are both Ocula's and cv2's, so that either `except` clause catches them."""

from __future__ import annotations

import functools
from typing import Any

from ocula import _errors
from ocula._errors import Error
from ocula.cv import _opencv

_STS_ERROR, _STS_BAD_ARG = -2, -5
# cv2 keeps these on its class, where the next error overwrites them.
_DETAILS = ("code", "err", "file", "func", "line", "msg")


def base_class() -> type[Exception]:
    """What `ocula.cv.error` is: the base of every failure of a call, whoever computed it."""
    cv2 = _opencv.find()
    return Error if cv2 is None else cv2.error


@functools.cache
def _joint_class(kind: Any) -> Any:
    if issubclass(kind, base := base_class()):
        return kind
    return type(kind.__name__, (kind, base), {"__module__": __name__})


def __getattr__(name: str) -> Any:
    """Lets pickle find the joint classes, as for a worker process's failure."""
    if not name.endswith("Error"):
        raise AttributeError(name)
    return _joint_class(getattr(_errors, name))


def joint(error: Error, function: str, *, note: str = "", from_cv2: Any = None) -> Error:
    """Returns `error` as a cv2.error too, with the details of cv2's own if that also failed."""
    if from_cv2 is not None:
        note = f"cv2 refuses it too: {str(from_cv2).strip()}"
    message = f"{error}; {note}" if note else str(error)
    kind: Any = type(error)
    made: Error = _joint_class(kind)(message)
    code = _STS_BAD_ARG if isinstance(error, ValueError) else _STS_ERROR
    vars(made).update(vars(error), code=code, err=message, msg=message, func=function)
    vars(made).update(file="", line=0)
    if from_cv2 is not None:
        vars(made).update({name: getattr(from_cv2, name, None) for name in _DETAILS})
    return made.with_traceback(error.__traceback__)
