"""One call of a stream, which may take several."""

from __future__ import annotations

import itertools
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ocula import _deferral, _errors, _forks
from ocula._backlog import Backlog, Outgoing
from ocula._call import cancel
from ocula._shared_memory import SharedMemory, StagedRequest

# Requests in shared memory are too small for gRPC's flow control to hold a sender back. So only
# this many frames are there at once. The next waits a little, and then goes in its message.
_MOST_SHARED_FRAMES = 8
_SECONDS_FOR_A_TURN = 0.1


@dataclass(frozen=True)
class Answered:
    """What the client knows of a frame whose reply is news to the caller."""

    error: _errors.Error | None = None
    time: float | None = None


class Leg(ABC):
    """gRPC draws its requests on a thread of its own, while another reads its responses."""

    def __init__(self, memory: SharedMemory | None, is_live: bool) -> None:
        """A live stream's frames never wait, since the server must see them to drop them."""
        self.responses: Any = ()
        self._memory = memory
        self._is_live = is_live
        self._lock = threading.Condition()
        self._staged: deque[StagedRequest | None] = deque()
        self._ended = False

    @property
    @abstractmethod
    def has_caught_up(self) -> bool:
        """Whether it has answered all that earlier calls left."""

    @abstractmethod
    def requests(self, opening: Any) -> Iterator[bytes]:
        """The opening, what must be repeated, and then the rest."""

    @abstractmethod
    def take_staged(self, response: Any) -> StagedRequest | None:
        """Where its tensors may be. Call it once for each response."""

    @abstractmethod
    def acknowledge(self, response: Any, error: _errors.Error | None) -> Answered | None:
        """None if the response is not for the caller. It raises if a frame's repeat has failed."""

    def end(self) -> None:
        """Cancels it, unless it is over. Any thread may call it."""
        with self._lock:
            self._ended = True
            # A tracer's generator refuses while it is being read. Its requests end instead.
            with suppress(ValueError):
                if self.responses:
                    cancel(self.responses)
            _forks.note_closed(self)
            for staged in self._staged:
                if staged is not None:
                    staged.abandon()
            self._lock.notify()

    def _check_open(self) -> None:
        if self._ended:
            raise _errors.CancelledError("the stream has ended")


def is_good(response: Any, error: _errors.Error | None) -> bool:
    """Whether the server will compare the next frame with this one."""
    return not response.dropped and (error is None or response.HasField("previous_frame_id"))


class FrameLeg(Leg):
    """Sends frames, which are answered in order."""

    def __init__(self, backlog: Backlog, memory: SharedMemory | None, is_live: bool) -> None:
        super().__init__(memory, is_live)
        self._repeats = len(backlog.good)  # How many replies are still for frames that had one.
        self._has_replied = False
        self._backlog = backlog
        self._good, self._first, self._inherited = [*backlog.good], backlog.answered, backlog.drawn
        self._shared_frames = 0
        self._is_being_read = True

    @property
    def has_caught_up(self) -> bool:
        """As for any leg."""
        return self._has_replied and self._backlog.answered >= self._inherited

    def requests(self, opening: Any) -> Iterator[bytes]:
        """As for any leg."""
        yield opening.SerializeToString()
        rest = map(self._backlog.at, itertools.count(self._first))
        try:
            for frame in itertools.chain(self._good, rest):
                with self._lock:
                    if frame is None or self._ended:
                        return
                    request = self._serialize(frame)
                yield request
                self._await_turn()
        except Exception as error:  # gRPC would swallow it.
            self._backlog.failure = error

    def take_staged(self, response: Any) -> StagedRequest | None:
        """That of its frame."""
        with self._lock:
            self._check_open()
            staged = self._staged.popleft()
            self._shared_frames -= staged is not None and staged.region is not None
            self._is_being_read = True
            self._lock.notify()
            return staged

    def acknowledge(self, response: Any, error: _errors.Error | None) -> Answered | None:
        """As for any leg."""
        if self._repeats and error is not None:
            raise error
        self._has_replied = True
        if self._repeats:
            self._repeats -= 1
            return None
        frame = self._backlog.acknowledge(is_good(response, error))
        return Answered(frame.error, frame.time)

    def _has_turn(self) -> bool:
        return self._shared_frames < _MOST_SHARED_FRAMES or self._ended

    def _await_turn(self) -> None:
        with self._lock:
            if self._is_being_read and not self._is_live:
                self._is_being_read = self._lock.wait_for(self._has_turn, _SECONDS_FOR_A_TURN)

    def _serialize(self, frame: Outgoing) -> bytes:
        staged = None
        if self._memory is None or frame.error is not None or not self._has_turn():
            _deferral.unshare(frame.request, frame.arrays)
            frame.arrays = []
        else:
            # The caller may refill a frame's array as soon as it has been drawn.
            staged = self._memory.stage(frame.request, frame.arrays, in_place=False)
            if staged.left_out:
                _deferral.unshare(frame.request, staged.left_out)
            frame.arrays = staged.keep(frame.arrays)
            self._shared_frames += staged.region is not None
        self._staged.append(staged)
        data: bytes = frame.request.SerializeToString()
        return data
