"""Waiting in naps, for what is likely to come soon.

A core that has slept for a millisecond does its next work at about half speed. Naps keep it as
quick as spinning does, for a few percent of its time.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

_NAP_SECONDS = 50e-6

_turn = threading.Lock()


def doze(has_come_within: Callable[[float], object], longest: float) -> None:
    """Returns once the callback, which waits for the seconds that it is given, says that it has.

    One thread dozes at a time. Others return at once, since many callers keep cores awake anyway.
    """
    if not _turn.acquire(blocking=False):
        return
    try:
        end = time.monotonic() + longest
        while time.monotonic() < end and not has_come_within(_NAP_SECONDS):
            pass
    finally:
        _turn.release()
