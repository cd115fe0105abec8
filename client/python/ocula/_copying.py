"""Copying megabytes, which takes one core longer than a GPU takes to compute on them.

A few threads share the work. They are not an executor's, whose futures take as long as a piece.
"""

from __future__ import annotations

import itertools
import os
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from queue import SimpleQueue

from ocula._results import Array

# A target, and a source of its shape and type.
Copy = tuple[Array, Array]

_PIECE_BYTES = 1_000_000
_HELPERS = min(max((os.cpu_count() or 1) // 2, 2), 4) - 1


def _pieces(copies: Sequence[Copy]) -> Iterator[Copy]:
    for target, source in copies:
        count = max(source.nbytes // _PIECE_BYTES, 1)
        edges = (len(source) * n // count for n in range(count + 1))
        yield from ((target[a:b], source[a:b]) for a, b in itertools.pairwise(edges))


class _Work:
    def __init__(self, pieces: Iterator[Copy]) -> None:
        self._left = deque(pieces)
        self._count = len(self._left)
        self._outcomes: SimpleQueue[Exception | None] = SimpleQueue()

    def take_pieces(self) -> None:
        while True:
            try:
                piece = self._left.popleft()
            except IndexError:
                return
            outcome = self._copy(*piece)
            # First, since the source may own a range that its caller is about to let go.
            del piece
            self._outcomes.put(outcome)

    def wait(self) -> None:
        for _ in range(self._count):
            if (error := self._outcomes.get()) is not None:
                raise error

    @staticmethod
    def _copy(target: Array, source: Array) -> Exception | None:
        try:
            target[...] = source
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
    for _ in range(_HELPERS):
        threading.Thread(target=_help, args=[requests], name="ocula-copy", daemon=True).start()
    return requests


def copy_all(copies: Sequence[Copy]) -> None:
    """Any thread may call it. It never waits for a helper to be free."""
    work = _Work(_pieces(copies))
    for _ in range(min(sum(source.nbytes for _, source in copies) // _PIECE_BYTES - 1, _HELPERS)):
        _requests(os.getpid()).put(work)
    work.take_pieces()
    work.wait()
