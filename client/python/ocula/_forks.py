"""What happens to clients when the process forks, as multiprocessing and data loaders do.

gRPC can serve a child only if none of the parent's threads was inside it at the fork. Otherwise the
child hangs, or crashes its parent. So a fork waits a little for the calls under way, and a child
that was forked in spite of them is refused. Either way, the child leaves the parent's sockets,
locks and memory alone, and makes its own.
"""

from __future__ import annotations

import ctypes
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary, WeakSet

from ocula._errors import FailedPreconditionError

# A fork waits for a call until that is this old.
_SECONDS_FOR_A_CALL = 1.0
# gRPC's own threads look for news every 0.2 s, and only then find that they have no more work.
_SECONDS_TO_WIND_DOWN = 0.3

REMEDY = (
    'Start workers with multiprocessing.get_context("spawn") or "forkserver", which a DataLoader '
    "takes as multiprocessing_context"
)


class ForkAware:
    """An object that is told of forks, once it has called this constructor."""

    def __init__(self) -> None:
        with lock:
            _aware.add(self)

    def _before_fork(self) -> None:
        """Runs in the parent, under `lock`. It must take no other."""

    def _in_forked_child(self) -> None:
        """Runs before any other code. The parent's other threads may have held any lock."""


class _Activity:
    """What this process is doing in gRPC. `lock` guards it."""

    def __init__(self) -> None:
        self.changed = threading.Condition(lock)
        self.calls: dict[object, float] = {}  # Each with when to stop waiting for it.
        self.lasting: WeakKeyDictionary[object, str] = WeakKeyDictionary()
        self.quiet_at = 0.0
        self.forking_threads: set[int] = set()


# It is held across a fork.
lock = threading.RLock()
_aware: WeakSet[ForkAware] = WeakSet()
_activity = _Activity()
_has_used_grpc = False
_why_no_grpc = ""


@contextmanager
def inside_grpc() -> Iterator[None]:
    """Surrounds any blocking use of gRPC. It raises in a child that cannot have it."""
    global _has_used_grpc
    if _why_no_grpc:
        raise FailedPreconditionError(
            f"this process was forked {_why_no_grpc}, so gRPC cannot work in it. {REMEDY}"
        )
    activity, call = _activity, object()
    with activity.changed:
        # The collector may run a finaliser, which may make a call, on the thread that is forking.
        while activity.forking_threads and threading.get_ident() not in activity.forking_threads:
            activity.changed.wait()
        _has_used_grpc = True
        activity.calls[call] = time.monotonic() + _SECONDS_FOR_A_CALL
    try:
        yield
    finally:
        if activity is _activity:
            with activity.changed:
                del activity.calls[call]
                activity.changed.notify_all()


def note_open(holder: object, what: str) -> None:
    """`holder` keeps a thread inside gRPC, until it is freed or `note_closed`."""
    with lock:
        _activity.lasting[holder] = what


def note_closed(holder: object) -> float:
    """Its thread is about to leave gRPC. Returns the monotonic time by which it will have."""
    with lock:
        _activity.lasting.pop(holder, None)
        _activity.quiet_at = time.monotonic() + _SECONDS_TO_WIND_DOWN
        return _activity.quiet_at


def never_free(inherited: object) -> None:
    """Freeing a parent's channel or call would speak on its connection, or wait for its threads."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))


def _before() -> None:
    lock.acquire()
    _activity.forking_threads.add(threading.get_ident())
    while (left := min(_activity.calls.values(), default=0) - time.monotonic()) > 0:
        _activity.changed.wait(left)
    for each in list(_aware):
        each._before_fork()
    if not (_activity.calls or _activity.lasting):
        time.sleep(max(_activity.quiet_at - time.monotonic(), 0))


def _in_parent() -> None:
    _activity.forking_threads.discard(threading.get_ident())
    _activity.changed.notify_all()
    lock.release()


def _in_child() -> None:
    global lock, _activity, _why_no_grpc
    if _activity.calls:
        _why_no_grpc = "while a long call was under way"
    for what in _activity.lasting.values():
        _why_no_grpc = f"while {what} was open"
    setting = os.environ.get("GRPC_ENABLE_FORK_SUPPORT", "")
    if _has_used_grpc and setting.lower() in ("0", "f", "false", "n", "no"):
        _why_no_grpc = f"after a call, with GRPC_ENABLE_FORK_SUPPORT={setting}"
    lock = threading.RLock()
    _activity = _Activity()
    for each in list(_aware):
        each._in_forked_child()


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
