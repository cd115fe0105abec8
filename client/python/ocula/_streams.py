"""The messages of a stream of frames, whichever client carries them."""

from __future__ import annotations

import itertools
import math
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import grpc

from ocula import _errors, _forks, _wire
from ocula._backlog import Backlog, Outgoing, frames_remembered
from ocula._call import SERVICE, cancel
from ocula._credentials import Metadata
from ocula._results import Frame, FrameReply
from ocula._shared_memory import SharedMemory, StagedRequest

Frames = Iterable[Any]
AsyncFrames = Frames | AsyncIterable[Any]

_RESTARTED = "the stream was resumed, so what it accumulates has started again"
# Requests in shared memory are too small for gRPC's flow control to hold a sender back. So only
# this many frames are there at once. The next waits a little, and then goes in its message.
_MOST_SHARED_FRAMES = 8
_SECONDS_FOR_A_TURN = 0.1


class Leg:
    """One call of a stream. gRPC draws its requests on a thread of its own."""

    def __init__(self, backlog: Backlog, memory: SharedMemory | None, is_live: bool) -> None:
        """A live stream's frames never wait, since the server must see them to drop them."""
        self.repeats = len(backlog.good)  # How many replies are still for frames that had one.
        self.has_replied = False
        self.responses: Any = ()
        self._backlog = backlog
        self._good, self._first, self._inherited = [*backlog.good], backlog.answered, backlog.drawn
        self._memory = memory
        self._is_live = is_live
        self._lock = threading.Condition()
        self._staged: deque[StagedRequest | None] = deque()
        self._shared_frames = 0
        self._is_being_read = True
        self._ended = False

    @property
    def has_caught_up(self) -> bool:
        """Whether it has answered all that earlier calls left."""
        return self.has_replied and self._backlog.answered >= self._inherited

    def requests(self, opening: Any) -> Iterator[bytes]:
        """The opening, the frames to repeat, and then the rest."""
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

    def take_staged(self) -> StagedRequest | None:
        """That of the frame whose reply has come."""
        with self._lock:
            if self._ended:
                raise _errors.CancelledError("the stream has ended")
            staged = self._staged.popleft()
            self._shared_frames -= staged is not None and staged.region is not None
            self._is_being_read = True
            self._lock.notify()
            return staged

    def _has_turn(self) -> bool:
        return self._shared_frames < _MOST_SHARED_FRAMES or self._ended

    def _await_turn(self) -> None:
        with self._lock:
            if self._is_being_read and not self._is_live:
                self._is_being_read = self._lock.wait_for(self._has_turn, _SECONDS_FOR_A_TURN)

    def _serialize(self, frame: Outgoing) -> bytes:
        staged = None
        if self._memory is None or frame.error is not None or not self._has_turn():
            _wire.unshare(frame.request, frame.arrays)
            frame.arrays = []
        else:
            # The caller may refill a frame's array as soon as it has been drawn.
            staged = self._memory.stage(frame.request, frame.arrays, in_place=False)
            if staged.left_out:
                _wire.unshare(frame.request, staged.left_out)
            frame.arrays = staged.keep(frame.arrays)
            self._shared_frames += staged.region is not None
        self._staged.append(staged)
        data: bytes = frame.request.SerializeToString()
        return data


class Stream(_forks.ForkAware, ABC):
    """Turns one stream's frames into requests, and its responses into replies.

    It outlives its calls: each new one is sent the frames that it needs to go on where the last
    left off. One thread takes the replies, and any may call `end`.
    """

    def __init__(
        self,
        method: str,
        opening: Any,
        response_type: Any,
        max_wait: float | None,
        allow_restart: bool,
    ) -> None:
        """`opening` is the first request, which has the options and no frame."""
        if max_wait is not None:
            if not (math.isfinite(max_wait) and 0 < max_wait <= 3600):
                raise _errors.InvalidArgumentError(
                    f"max_wait is {max_wait}; it must be above 0 and at most 3600 seconds"
                )
            opening.options.max_wait.FromNanoseconds(math.ceil(max_wait * 1e9))
        self._method = method
        self._opening = opening
        self._response_type = response_type
        self._remembered = frames_remembered(opening.options)
        self._lock = threading.Lock()
        self._leg: Leg | None = None
        self._allow_restart = allow_restart
        self._has_restarted = False  # Until a reply has said so.
        self._is_inherited = False
        self.ended = threading.Event()
        super().__init__()

    @abstractmethod
    def write_frame(self, request: Any, frame: Any) -> None:
        """Puts a frame's tensors in its request."""

    @abstractmethod
    def read_result(self, response: Any) -> Any:
        """Returns the response's result, or None if it has none."""

    def draw_from(self, frames: Frames) -> None:
        """Call it first."""
        outgoing = (self._outgoing(n, frame) for n, frame in enumerate(frames))
        self._backlog = Backlog(outgoing, self._remembered or 1)

    def start_call(
        self, channel: grpc.Channel, metadata: Metadata, memory: SharedMemory | None
    ) -> None:
        """Makes the next call, unless the stream has ended."""
        start: Any = channel.stream_stream(
            SERVICE + self._method, None, self._response_type.FromString
        )
        with self._lock:
            leg = self._leg = Leg(self._backlog, memory, self._opening.options.HasField("max_wait"))
            if not self.ended.is_set():
                leg.responses = start(leg.requests(self._opening), metadata=metadata)
                _forks.note_open(leg, "a stream")

    def replies(self) -> Iterator[FrameReply]:
        """Yields those of the latest call that no earlier one gave."""
        if (leg := self._leg) is None:
            return
        try:
            for response in leg.responses:
                if (reply := self._take(leg, response)) is not None:
                    yield reply
        finally:
            if not self._is_inherited:
                leg.end()

    def check_resumable(self, cause: _errors.Error) -> None:
        """Raises if a new call would lose what has accumulated, unless that is allowed."""
        if self._remembered is not None or not self._backlog.has_forgotten_frames:
            return
        if not self._allow_restart:
            raise _errors.FailedPreconditionError(
                f"the stream broke ({cause}), and what its pipeline has accumulated is lost; give "
                "allow_restart=True to let it start again"
            ) from cause
        self._has_restarted = True

    def check_process(self) -> None:
        """Raises in a forked child."""
        if self._is_inherited:
            raise _errors.FailedPreconditionError(
                "this stream belongs to the process that this one was forked from; read it there"
            )

    @property
    def has_caught_up(self) -> bool:
        """Whether the latest call answered all that earlier ones left."""
        return self._leg is not None and self._leg.has_caught_up

    def end(self) -> None:
        """Cancels its call, and makes no more."""
        if self._is_inherited:
            return
        with self._lock:
            self.ended.set()
            if self._leg is not None:
                self._leg.end()

    def raise_if_frames_failed(self) -> None:
        """Call it after the last reply. An exception from the caller's frames just ended them."""
        if self._backlog.failure is not None:
            raise self._backlog.failure

    def _in_forked_child(self) -> None:
        if self._leg is not None:
            self._is_inherited = True
            _forks.never_free(self)

    def _outgoing(self, number: int, frame: Any) -> Outgoing:
        named = frame if isinstance(frame, Frame) else Frame(number, frame)
        request = type(self._opening)()
        try:
            with _wire.deferring() as arrays:
                self.write_frame(request, named.pixels)
            outgoing = Outgoing(request, arrays, None)
        except _errors.InvalidArgumentError as refusal:
            # It goes without pixels, so that its error keeps its place among the replies.
            outgoing = Outgoing(type(self._opening)(), [], refusal)
        _wire.fill(outgoing.request, frame_id=named.id)
        return outgoing

    def _take(self, leg: Leg, response: Any) -> FrameReply | None:
        with _wire.reading_from(leg.take_staged()):
            result = self.read_result(response)
        error = None
        if response.HasField("error"):
            error = _errors.from_code(
                response.error.code, response.error.message, response.error.reason
            )
            # Without its predecessor, or its shared memory, a frame would lose its result.
            if leg.repeats or error.reason == "UNKNOWN_REGION":
                raise error
        leg.has_replied = True
        if leg.repeats:
            leg.repeats -= 1
            return None
        has_previous = response.HasField("previous_frame_id")
        frame = self._backlog.acknowledge(not response.dropped and (error is None or has_previous))
        restarted = self._has_restarted and response.HasField("report")
        if restarted:
            response.report.warnings.append(_RESTARTED)
            self._has_restarted = False
        self._note_scales(response.report.scales)
        return FrameReply(
            frame_id=response.frame_id,
            previous_frame_id=response.previous_frame_id if has_previous else None,
            result=result,
            error=frame.error or error,
            dropped=response.dropped,
            report=_wire.read_report(response.report) if response.HasField("report") else None,
            restarted=restarted,
        )

    def _note_scales(self, scales: Iterable[Any]) -> None:
        """A later call goes on with them."""
        known = self._opening.options.scales
        for scale in scales:
            place = next((each for each in known if each.step == scale.step), None)
            (known.add() if place is None else place).CopyFrom(scale)


def has_result(reply: FrameReply) -> bool:
    """Raises a bad frame's error, with the frame's id in it."""
    if reply.error is not None:
        raise type(reply.error)(f"frame {reply.frame_id}: {reply.error}", reply.error.reason)
    return reply.result is not None
