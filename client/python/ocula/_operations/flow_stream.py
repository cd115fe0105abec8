"""The messages of a flow stream, whichever client carries them."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import AsyncIterable, Iterable, Iterator
from typing import Any, Literal

import grpc
import numpy as np
from numpy.typing import ArrayLike

from ocula import _errors, _wire
from ocula._call import SERVICE
from ocula._credentials import Caller
from ocula._operations import flow, flow_result
from ocula._results import Frame, FrameReply
from ocula.v1.flow_stream_pb2 import FlowStreamRequest, FlowStreamResponse

Method = Literal["farneback", "block"]
Frames = Iterable[ArrayLike | Frame]
AsyncFrames = Frames | AsyncIterable[ArrayLike | Frame]

_SINGLE_CALLS: dict[str, Any] = {"farneback": flow.flow, "block": flow.block_flow}


class FlowStream:
    """Turns one stream's frames into requests, and its responses into replies.

    gRPC draws the requests on a thread of its own, and would swallow an exception there.
    So one from the caller's frames just ends them, and `raise_if_frames_failed` passes it on.
    """

    def __init__(
        self, method: Method, warm_start: bool, max_wait: float | None, options: dict[str, Any]
    ) -> None:
        if method not in _SINGLE_CALLS:
            raise _errors.InvalidArgumentError(
                f"method is {method!r}; it must be farneback or block"
            )
        if unsuitable := options.keys() & {"initial_flow", "timeout"}:
            raise _errors.InvalidArgumentError(f"a stream takes no {min(unsuitable)}")
        # A single call on no pixels reads the options, so that they are spelled out only once.
        single = _SINGLE_CALLS[method](np.empty(0), np.empty(0), **options).request
        self._opening = FlowStreamRequest()
        getattr(self._opening.options, method).CopyFrom(single.options)
        self._opening.options.result.CopyFrom(single.result)
        _wire.fill(self._opening.options, warm_start=warm_start)
        if max_wait is not None:
            if not (math.isfinite(max_wait) and 0 < max_wait <= 3600):
                raise _errors.InvalidArgumentError(
                    f"max_wait is {max_wait}; it must be above 0 and at most 3600 seconds"
                )
            self._opening.options.max_wait.FromNanoseconds(math.ceil(max_wait * 1e9))
        self._count = 0
        # For each frame not yet answered, why it could not be sent, if it could not.
        self._unsent: deque[_errors.Error | None] = deque()
        self._failure: Exception | None = None

    def _requests(self, frames: Frames) -> Iterator[bytes]:
        yield self._opening.SerializeToString()
        try:
            for frame in frames:
                yield self._request(frame)
        except Exception as error:
            self._failure = error

    def begin(self, channel: grpc.Channel, frames: Frames, caller: Caller) -> Any:
        """Starts the call, which is an iterator of responses that can be cancelled."""
        start: Any = channel.stream_stream(
            SERVICE + "FlowStream", None, FlowStreamResponse.FromString
        )
        return start(self._requests(frames), metadata=caller.metadata())

    def raise_if_frames_failed(self) -> None:
        """Call it after the last reply."""
        if self._failure is not None:
            raise self._failure

    def reply(self, response: FlowStreamResponse) -> FrameReply:
        """Reads the next response."""
        error = self._unsent.popleft()
        if error is None and response.HasField("error"):
            error = _errors.from_code(
                response.error.code, response.error.message, response.error.reason
            )
        has_previous = response.HasField("previous_frame_id")
        return FrameReply(
            frame_id=response.frame_id,
            previous_frame_id=response.previous_frame_id if has_previous else None,
            result=flow_result.read(response.result) if response.HasField("result") else None,
            error=error,
            dropped=response.dropped,
            report=_wire.read_report(response.report) if response.HasField("report") else None,
        )

    def _request(self, frame: ArrayLike | Frame) -> bytes:
        named = frame if isinstance(frame, Frame) else Frame(self._count, frame)
        self._count += 1
        request = FlowStreamRequest()
        _wire.fill(request, frame_id=named.id)
        try:
            flow.write_frame(request.frame, named.pixels, "frame")
        except _errors.InvalidArgumentError as error:
            # It goes without pixels, so that its error keeps its place among the replies.
            request.ClearField("frame")
            self._unsent.append(error)
        else:
            self._unsent.append(None)
        return request.SerializeToString()


def has_result(reply: FrameReply) -> bool:
    """Raises a bad frame's error, with the frame's id in it."""
    if reply.error is not None:
        raise type(reply.error)(f"frame {reply.frame_id}: {reply.error}", reply.error.reason)
    return reply.result is not None
