"""Quick passes over megabytes, which take one core longer than a GPU takes to compute on them.

A few threads share the work. They are not an executor's, whose futures take as long as a piece.
"""

from __future__ import annotations

import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue

import numpy as np

from ocula._polling import poll_briefly
from ocula._results import Array

# A target, and a source of its shape.
Copy = tuple[Array, Array]

_CORES = os.cpu_count() or 1
_THREADS = min(max(_CORES // 2, 2), 4)
_MOST_WAITING = 64  # If no helper could start, nothing would take them.
# Copying empties a core's cache, which slows the rest of the call by more than the caller's help
# saves. So with cores to spare, it leaves the pieces to helpers for this long.
_SECONDS_LEFT_TO_HELPERS = 0.001 if _CORES >= 8 else 0.0


def _pieces(copies: Sequence[Copy], piece_bytes: int) -> Iterator[Copy]:
    for target, source in copies:
        count = max(source.nbytes // piece_bytes, 1)
        edges = (len(source) * n // count for n in range(count + 1))
        yield from ((target[a:b], source[a:b]) for a, b in itertools.pairwise(edges))


class _Work:
    def __init__(self, pieces: Iterator[Copy], copy: Callable[[Array, Array], object]) -> None:
        self._copy = copy
        self._left = deque(pieces)
        self._unfinished = len(self._left)
        self._outcomes: SimpleQueue[Exception | None] = SimpleQueue()
        self.error: Exception | None = None

    def take_pieces(self) -> None:
        while True:
            try:
                piece = self._left.popleft()
            except IndexError:
                return
            outcome = self._attempt(*piece)
            # First, since the source may own a range that its caller is about to let go.
            del piece
            self._outcomes.put(outcome)

    def is_done_within(self, seconds: float | None) -> bool:
        """For the caller alone. Each piece has the time anew, and None means for ever."""
        while self._unfinished:
            try:
                error = self._outcomes.get(timeout=seconds)
            except Empty:
                return False
            self._unfinished -= 1
            self.error = self.error or error
        return True

    def _attempt(self, target: Array, source: Array) -> Exception | None:
        try:
            self._copy(target, source)
        except Exception as error:  # A helper that died of it would leave the caller waiting.
            return error
        return None


def _help(requests: SimpleQueue[_Work]) -> None:
    while True:
        requests.get().take_pieces()


@cache
def _requests(_process_id: int) -> SimpleQueue[_Work]:
    """Helpers start when first needed, and last as long as the process. A fork inherits none."""
    requests: SimpleQueue[_Work] = SimpleQueue()
    for _ in range(_THREADS):
        with suppress(RuntimeError):  # At a limit on threads, callers do the work themselves.
            threading.Thread(target=_help, args=[requests], name="ocula-copy", daemon=True).start()
    return requests


def copy_all(
    copies: Sequence[Copy],
    copy: Callable[[Array, Array], object] = np.copyto,
    piece_bytes: int = 1_000_000,
) -> None:
    """Calls `copy` on each pair, in pieces of whole rows and at least about `piece_bytes`.

    Any thread may call it. It waits a millisecond at most for a helper to be free.
    """
    work = _Work(_pieces(copies, piece_bytes), copy)
    threads = min(sum(source.nbytes for _, source in copies) // piece_bytes, _THREADS)
    if threads > 1 and (requests := _requests(os.getpid())).qsize() < _MOST_WAITING:
        for _ in range(threads if _SECONDS_LEFT_TO_HELPERS else threads - 1):
            requests.put(work)
        poll_briefly(work.is_done_within, _SECONDS_LEFT_TO_HELPERS)
    work.take_pieces()
    work.is_done_within(None)
    if work.error is not None:
        raise work.error
