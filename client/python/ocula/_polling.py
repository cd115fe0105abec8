"""Polling with short sleeps, for what is likely to come soon.

A core that has slept for a millisecond does its next work at about half speed. Short sleeps keep
it as quick as spinning does, for a few percent of its time.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

_SLEEP_SECONDS = 50e-6

_turn = threading.Lock()


def poll_briefly(has_come_within: Callable[[float], object], longest: float) -> None:
    """Returns once the callback, which waits for the seconds that it is given, says that it has.

    One thread polls at a time. Others return at once, since many callers keep cores awake anyway.
    """
    if not _turn.acquire(blocking=False):
        return
    try:
        end = time.monotonic() + longest
        while time.monotonic() < end and not has_come_within(_SLEEP_SECONDS):
            pass
    finally:
        _turn.release()
