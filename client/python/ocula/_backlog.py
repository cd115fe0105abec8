"""The frames that a stream may have to send again."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ocula import _deferral, _errors, _wire
from ocula.v1 import tensor_pb2


@dataclass
class Outgoing:
    """A frame's request, the arrays that are not in it, and any reason why it has no pixels."""

    request: Any
    arrays: list[_deferral.Deferred]
    error: _errors.Error | None
    time: float | None = None


def relearns(options: Any) -> bool:
    """Whether a stream has steps that learn from all its frames, and can start again at any."""
    steps = options.pipeline.steps if hasattr(options, "pipeline") else []
    return any(step.HasField("background") or step.HasField("tracks") for step in steps)


def frames_remembered(options: Any) -> int | None:
    """How many good frames, at least one, a stream must be given again to be as it was.

    It is None for a stream that accumulates over all of them.
    """
    if getattr(options, "warm_start", False):
        return None
    steps = options.pipeline.steps if hasattr(options, "pipeline") else []
    uses = [
        (
            step.name,
            (tensor.value or tensor.previous.name).partition(".")[0],
            (not tensor.value) + step.HasField("camera_motion"),
        )
        for step in steps
        for tensor in _wire.parts_in(step, tensor_pb2.Tensor)
        if tensor.value or tensor.previous.name
    ]
    # How far back each step looks. Without a cycle, that is at most two frames for each step.
    lookback: dict[str, int] = {}
    while (most := max([1, *lookback.values()])) <= max(2 * len(steps), 1):
        before = dict(lookback)
        for user, source, frames_back in uses:
            lookback[user] = max(lookback.get(user, 0), lookback.get(source, 0) + frames_back)
        if lookback == before:
            return most
    return None


class Backlog:
    """The frames that are unanswered, and the last good ones before them.

    Any threads may draw from it, while one acknowledges. `failure` is what ended the frames early.
    """

    def __init__(self, frames: Iterator[Outgoing], remembered: int) -> None:
        self.good: deque[Outgoing] = deque(maxlen=remembered)
        self.drawn = self.answered = 0
        self.has_forgotten_frames = False  # Whether a good one has left `good`.
        self.failure: Exception | None = None
        self._frames = frames
        self._unanswered: dict[int, Outgoing] = {}
        self._drawing = threading.Lock()

    def at(self, position: int) -> Outgoing | None:
        """An unanswered frame, or the next one. None after the last."""
        # A call that has ended may still be waiting here, and its frame then goes to the next call.
        if position == self.drawn:
            with self._drawing:
                if position == self.drawn and (frame := next(self._frames, None)):
                    self._unanswered[position] = frame
                    self.drawn += 1
        return self._unanswered.get(position)

    def acknowledge(self, is_good: bool) -> Outgoing:
        """Takes the oldest unanswered frame."""
        frame = self._unanswered.pop(self.answered)
        self.answered += 1
        if is_good:
            self.has_forgotten_frames |= len(self.good) == self.good.maxlen
            self.good.append(frame)
        return frame
