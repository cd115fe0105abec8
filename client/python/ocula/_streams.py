"""The messages of a stream of frames, whichever client carries them."""

from __future__ import annotations

import math
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, Collection, Iterable, Iterator
from typing import Any

import grpc

from ocula import _deferral, _errors, _forks, _wire
from ocula._backlog import Backlog, Outgoing, frames_remembered, relearns
from ocula._call import SERVICE
from ocula._credentials import Metadata
from ocula._legs import FrameLeg, Leg
from ocula._packets import PacketBacklog, PacketLeg
from ocula._results import Frame, FrameReply, Outputs
from ocula._shared_memory import SharedMemory
from ocula._video import DecodedFrame, Demuxer, Video

Frames = Iterable[Any] | Video
AsyncFrames = Frames | AsyncIterable[Any]

_RESTARTED = "the stream was resumed, so what it accumulates has started again"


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
        encoding: str = "raw",
    ) -> None:
        """`opening` is the first request, which has the options and no frame."""
        if max_wait is not None:
            if not (math.isfinite(max_wait) and 0 < max_wait <= 3600):
                raise _errors.InvalidArgumentError(
                    f"max_wait is {max_wait}; it must be above 0 and at most 3600 seconds"
                )
            opening.options.max_wait.FromNanoseconds(math.ceil(max_wait * 1e9))
        if encoding != "raw":
            _wire.write_encoding(opening.output, encoding)
        self._method = method
        self._opening = opening
        self._response_type = response_type
        self._remembered = frames_remembered(opening.options)
        self._relearns = relearns(opening.options)
        self._responses = 0
        self._video: Video | None = None
        self._has_had_frames = False  # That were not lost.
        self._lock = threading.Lock()
        self._backlog: Backlog | PacketBacklog = Backlog(iter(()), 1)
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

    def draw_from(self, frames: Frames, codecs: Collection[str]) -> None:
        """Call it first. `codecs` are those that the server decodes."""
        remembered = self._remembered or 1
        if isinstance(frames, str | os.PathLike):
            raise _errors.InvalidArgumentError("frames is a path; give ocula.Video(path)")
        if isinstance(frames, Video):
            self._video, demuxer = frames, Demuxer(frames)
            if demuxer.codec in codecs:
                self._opening.options.video.CopyFrom(demuxer.options())
                self._backlog = PacketBacklog(demuxer.packets(), remembered, demuxer.period)
                return
            _errors.warn(
                f"the server does not decode {demuxer.codec}, so the client does, and sends frames"
            )
            frames = demuxer.frames()
        outgoing = (self._outgoing(n, frame) for n, frame in enumerate(frames))
        self._backlog = Backlog(outgoing, remembered)

    def start_call(
        self, channel: grpc.Channel, metadata: Metadata, memory: SharedMemory | None
    ) -> None:
        """Makes the next call, unless the stream has ended."""
        start: Any = channel.stream_stream(
            SERVICE + self._method, None, self._response_type.FromString
        )
        is_live = self._opening.options.HasField("max_wait")
        if self._relearns:
            self._opening.options.earlier_frames = self._responses
        with self._lock:
            leg = self._leg = (
                PacketLeg(self._backlog, memory, is_live)
                if isinstance(self._backlog, PacketBacklog)
                else FrameLeg(self._backlog, memory, is_live)
            )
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
        if isinstance(self._backlog, PacketBacklog) and not self._backlog.can_resume:
            raise _errors.FailedPreconditionError(
                f"the stream broke ({cause}), and its last key frame is too far back to resume from"
            ) from cause
        self._has_restarted |= self._relearns and self._responses > 0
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
        if isinstance(self._backlog, PacketBacklog):
            self._backlog.close()

    def raise_if_frames_failed(self) -> None:
        """Call it after the last reply. An exception from the caller's frames just ended them."""
        if self._backlog.failure is not None:
            raise self._backlog.failure
        if self._video is not None and not self._has_had_frames:
            raise _errors.DataLossError(f"{self._video.name} has no frames that can be decoded")

    def _in_forked_child(self) -> None:
        if self._leg is not None:
            self._is_inherited = True
            _forks.never_free(self)

    def _outgoing(self, number: int, frame: Any) -> Outgoing:
        named = frame if isinstance(frame, Frame) else Frame(number, frame)
        decoded = frame if isinstance(frame, DecodedFrame) else None
        request = type(self._opening)()
        try:
            if decoded and decoded.error:
                raise decoded.error
            with _deferral.deferring() as arrays:
                self.write_frame(request, named.pixels)
            outgoing = Outgoing(request, arrays, None)
        except (_errors.InvalidArgumentError, _errors.DataLossError) as refusal:
            # It goes without pixels, so that its error keeps its place among the replies.
            outgoing = Outgoing(type(self._opening)(), [], refusal)
        _wire.fill(outgoing.request, frame_id=named.id)
        if self._opening.HasField("output"):
            outgoing.request.output.encoding = self._opening.output.encoding
        if decoded:
            outgoing.time, outgoing.request.restart = decoded.time, decoded.restart
        return outgoing

    def _take(self, leg: Leg, response: Any) -> FrameReply | None:
        self._responses += 1
        with _wire.reading_from(leg.take_staged(response)):
            result = self.read_result(response)
        error = None
        if response.HasField("error"):
            error = _errors.from_code(
                response.error.code, response.error.message, response.error.reason
            )
            # Without its shared memory, a frame would lose its result.
            if error.reason == "UNKNOWN_REGION":
                raise error
        if (frame := leg.acknowledge(response, error)) is None:
            return None
        self._has_had_frames |= not isinstance(frame.error or error, _errors.DataLossError)
        has_previous = response.HasField("previous_frame_id")
        restarted = self._has_restarted and response.HasField("report")
        if restarted:
            response.report.warnings.append(_RESTARTED)
            self._has_restarted = False
        self._note_scales(response.report.scales)
        restarted |= response.restarted
        if isinstance(result, Outputs):
            result.frame_id, result.time, result.restarted = (
                response.frame_id,
                frame.time,
                restarted,
            )
        return FrameReply(
            frame_id=response.frame_id,
            previous_frame_id=response.previous_frame_id if has_previous else None,
            result=result,
            error=frame.error or error,
            dropped=response.dropped,
            report=_wire.read_report(response.report) if response.HasField("report") else None,
            restarted=restarted,
            time=frame.time,
        )

    def _note_scales(self, scales: Iterable[Any]) -> None:
        """A later call goes on with them."""
        known = self._opening.options.scales
        for scale in scales:
            place = next((each for each in known if each.step == scale.step), None)
            (known.add() if place is None else place).CopyFrom(scale)


def has_result(reply: FrameReply, last: FrameReply | None) -> bool:
    """Raises a bad frame's error, with its id in it. A video's run of lost frames only warns."""
    if reply.error is None:
        return reply.result is not None
    message = f"frame {reply.frame_id}: {reply.error}"
    if reply.time is None or not isinstance(reply.error, _errors.DataLossError):
        raise type(reply.error)(message, reply.error.reason)
    if last is None or last.error is None:
        _errors.warn(f"{message}; it is left out, with any frames that depend on it")
    return False
