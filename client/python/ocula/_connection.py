"""What the blocking and asyncio clients share."""

from __future__ import annotations

import os
import time
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from types import ModuleType
from typing import Any

import grpc
import numpy as np
from numpy.typing import DTypeLike

from ocula import _chunks, _contents, _deferral, _errors, _forks, _splicing, _wire
from ocula._call import Arguments, Call, Result
from ocula._credentials import Caller, File, Metadata, tls_credentials
from ocula._operations import server
from ocula._region_pool import RegionPool
from ocula._replicas import Replicas, split_list
from ocula._results import Array, FrameReply, Report
from ocula._retries import Attempts
from ocula._shared_memory import SharedMemory, StagedRequest
from ocula._shm_connections import Pending, ShmConnectionPool
from ocula._streams import Frames, Stream
from ocula.v1.shm_call_pb2 import OfferSharedMemoryResponse as Offer

_MAX_MESSAGE_BYTES = 2**31 - 1

_last_report: ContextVar[Report | None] = ContextVar("ocula_last_report", default=None)


class Connection(_forks.ForkAware):
    """How to reach a server, and the handling of its replies and errors."""

    def __init__(
        self,
        address: str | None = None,
        *,
        timeout: float | None = None,
        retries: int = 10,
        tls: bool = False,
        server_ca: File | None = None,
        client_cert: File | None = None,
        client_key: File | None = None,
        token: str | None = None,
        shm_socket: File | None = None,
    ) -> None:
        if retries < 0:
            raise _errors.InvalidArgumentError(f"retries is {retries!r}; it must be 0 or more")
        self.address = address or os.environ.get("OCULA_SERVER") or "127.0.0.1:50051"
        self._entries = split_list(self.address)
        self.timeout = timeout
        self.retries = retries
        self._tls = tls_credentials(tls, server_ca, client_cert, client_key)
        self._caller = Caller(token)
        self._shm_socket = os.fspath(shm_socket or os.environ.get("OCULA_SHM_SOCKET", ""))
        self._closed = False
        self._start_afresh()
        super().__init__()

    @property
    def last_report(self) -> Report | None:
        """How the server ran the latest operation that this thread or task made."""
        return _last_report.get()

    def empty(self, shape: int | Sequence[int], dtype: DTypeLike = np.uint8) -> Array:
        """An array that is not cleared. With shared memory, calls read it where it lies.

        Fill it in place, as with cv2's `dst`, and leave it unchanged during a call that takes it.
        """
        plain = _wire.as_array(np.empty(shape, dtype), "dtype")
        is_worth_sharing = plain.nbytes >= _deferral.LEAST_WORTH_SHARING and not self._closed
        if self._shared_memory is None or not is_worth_sharing:
            return plain
        shared = self._shared_memory.allocate(plain.nbytes)
        return plain if shared is None else shared.view(plain.dtype).reshape(plain.shape)

    def _start_afresh(self) -> None:
        """Sets all that belongs to one process. Channels and regions are made when first needed."""
        self._replicas: dict[ModuleType, Replicas] = {}
        self._senders: dict[tuple[Any, str], Any] = {}
        self._caller.start_afresh()
        self._shared_memory = self._shm_connections = None
        # Whoever gives a list wants calls spread over it, and whoever wraps gRPC wants to see them.
        is_list = len(self._entries) > 1
        if self._shm_socket == "off" or (is_list and not self._shm_socket):
            return
        # A weak reference, so that dropping a client gives its memory back at once.
        ask = partial(Connection._ask_for_offer, weakref.proxy(self))
        self._shared_memory = SharedMemory(RegionPool(self._shm_socket, ask))
        is_wrapped = any(hasattr(api.insecure_channel, "__wrapped__") for api in (grpc, grpc.aio))
        if not (is_list or is_wrapped):
            self._shm_connections = ShmConnectionPool(self.address)

    def _ask_for_offer(self, timeout: float) -> Offer:
        if (call := server.offer_shared_memory(self._entries[0])) is None:
            return Offer()
        attempts = Attempts(0, timeout, 1)
        with self._translating_errors(), _forks.inside_grpc():
            request = self._serialize(call.request)
            offer: Offer = self._send(self._choose(attempts), call, request, attempts.timeout)[0]
        return offer

    def _in_forked_child(self) -> None:
        _forks.never_free((self._replicas, self._senders))
        self._start_afresh()

    def _replicas_for(self, api: ModuleType) -> Replicas:
        """`api` is grpc or grpc.aio. Call it inside `_forks.inside_grpc`."""
        with _forks.lock:
            if self._closed:
                raise _errors.CancelledError("the client is closed")
            if api not in self._replicas:
                self._replicas[api] = Replicas(api, self._entries, self._tls)
                if api is grpc.aio:
                    _forks.note_open(self._replicas[api], "an AsyncClient")
            return self._replicas[api]

    def _choose(self, attempts: Attempts) -> Any:
        """A blocking channel. Call it inside `_forks.inside_grpc`."""
        return self._replicas_for(grpc).choose(attempts)

    async def _choose_async(self, attempts: Attempts) -> Any:
        with _forks.inside_grpc():
            replicas = self._replicas_for(grpc.aio)
        return await replicas.choose_async(attempts)

    def _new_attempts(self) -> Attempts:
        return Attempts(self.retries, None, len(self._entries))

    def _attempts_at(self, call: Call[Any]) -> Attempts:
        timeout = self.timeout if call.timeout is None else call.timeout
        retries = self.retries if call.is_retried else 0
        return Attempts(retries, timeout, len(self._entries), call.withheld)

    def _describe(
        self,
        describe: Callable[Arguments, Call[Result]],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Call[Result]:
        """Makes a call whose large arrays are not yet in its request."""
        memory = self._shared_memory
        allocate = None if memory is None else partial(memory.allocate, may_grow=False)
        with _deferral.deferring(allocate) as arrays, _contents.naming() as named:
            call = describe(*args, **kwargs)
            if named:
                call.withheld = _contents.Withheld(call.request, named.values())
        call.deferred = arrays
        return call

    def _stage(
        self, call: Call[Any], attempts: Attempts, may_block: bool = True
    ) -> StagedRequest | None:
        """Puts the call's arrays in shared memory, if it can."""
        if self._shared_memory is None or self._closed:
            return None
        if not attempts.shares_memory:
            _deferral.unshare(call.request, [])
            return None
        return self._shared_memory.stage(
            call.request,
            call.deferred,
            in_place=True,
            timeout=attempts.timeout,
            may_block=may_block,
        )

    @contextmanager
    def _attempt(
        self, call: Call[Any], attempts: Attempts, staged: StagedRequest | None
    ) -> Iterator[Pending | bytes]:
        """Gives the call if it has been sent, or else its request. Decode the reply inside this."""
        with _wire.reading_from(staged), self._translating_errors():
            request = self._serialize(call.request, staged.left_out if staged else call.deferred)
            if self._shm_connections is None or staged is None or not staged.uses:
                yield request
                return
            pending, region = None, staged.uses[0].region
            # After a refusal, another replica may be the one to ask.
            if attempts.is_first:
                metadata = self._caller.metadata()
                pending = self._shm_connections.send(
                    region, call.method, metadata, request, attempts.timeout
                )
                attempts.was_connected = pending is not None
            yield pending or request
            region.is_vouched_for = True

    def _pause_after(self, error: _errors.Error, attempts: Attempts) -> float:
        """The seconds to wait before the next attempt. It raises `error` if that is final."""
        if self._closed:
            raise error
        is_in_doubt = isinstance(error, _errors.UnavailableError | _errors.CancelledError)
        if is_in_doubt and error.reason != "OVERLOADED" and grpc in self._replicas:
            self._replicas[grpc].doubt()
        return attempts.pause_after(error)

    def _carry(
        self, stream: Stream, frames: Frames, codecs: tuple[str, ...], metadata: Metadata
    ) -> Iterator[FrameReply]:
        """Yields a stream's replies, through as many calls as it takes. It blocks."""
        stream.draw_from(frames, codecs)
        attempts = self._new_attempts()
        while not stream.ended.is_set():
            try:
                with self._translating_errors():
                    memory = self._shared_memory if attempts.shares_memory else None
                    with _forks.inside_grpc():
                        stream.start_call(self._choose(attempts), metadata, memory)
                    yield from stream.replies()
                break
            except _errors.Error as error:
                # Not sooner, or a frame that fells servers would be sent to every one.
                if stream.has_caught_up:
                    attempts = self._new_attempts()
                    attempts.restarting = attempts.was_connected = True
                pause = self._pause_after(error, attempts)
                stream.check_resumable(error)
                stream.ended.wait(pause)
        stream.raise_if_frames_failed()

    def _close(self) -> None:
        with _forks.lock:
            self._closed = True
        if self._shared_memory is not None:
            self._shared_memory.regions.close()
        if self._shm_connections is not None:
            self._shm_connections.close()
        if (replicas := self._replicas.get(grpc)) is not None:
            with _forks.inside_grpc():
                replicas.close()

    def _send(
        self, channel: Any, call: Call[Any], request: bytes, timeout: float | None
    ) -> tuple[Any, bool]:
        """Returns gRPC's answer, and whether that is a stream of messages for an `Assembly`."""
        metadata = self._caller.metadata(request)
        if len(request) >= _chunks.LEAST_REQUEST_BYTES:
            start = channel.unary_stream(call.method)
            return start(request, timeout=timeout, metadata=metadata + _chunks.METADATA), True
        if (send := self._senders.get((channel, call.method))) is None:
            send = channel.unary_unary(call.method, None, call.response_type.FromString)
            self._senders[channel, call.method] = send
        return send(request, timeout=timeout, metadata=metadata), False

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        if self._closed:
            raise _errors.CancelledError("the client is closed")
        try:
            yield
        except grpc.RpcError as error:
            raise _errors.from_status(error, self.address, self._tls is not None) from None

    @staticmethod
    def _serialize(request: Any, arrays: Sequence[_deferral.Deferred] = ()) -> bytes:
        if sum(array.nbytes for _, array in arrays) > _MAX_MESSAGE_BYTES:
            raise _errors.ResourceExhaustedError("no message may pass 2 GiB")
        try:
            data = _splicing.serialize(request, arrays)
        except Exception as error:  # Each protobuf backend has its own for this.
            raise _errors.ResourceExhaustedError("no message may pass 2 GiB") from error
        if len(data) > _MAX_MESSAGE_BYTES:
            raise _errors.ResourceExhaustedError("no message may pass 2 GiB")
        return data

    @staticmethod
    def _publish(report: Report | None, stacklevel: int) -> None:
        if report is not None:
            _last_report.set(report)
            for warning in report.warnings:
                warnings.warn(warning, _errors.RequestWarning, stacklevel=stacklevel + 1)

    def _decode(self, call: Call[Result], response: Any) -> Result:
        if hasattr(response, "report"):
            self._publish(_wire.read_report(response.report), stacklevel=4)
        return call.decode(response)


class ReadinessWait:
    """Paces health checks until a deadline."""

    PROBE_SECONDS = 5.0
    PAUSE_SECONDS = 0.05

    def __init__(self, address: str, timeout: float) -> None:
        self._deadline = time.monotonic() + timeout
        self._not_ready = _errors.UnavailableError(
            f"the server at {address} is not ready", "NOT_READY"
        )

    def give_up_if_late(self, cause: _errors.Error | None) -> None:
        """Raises the last check's error once the deadline has passed."""
        if time.monotonic() >= self._deadline:
            raise cause or self._not_ready
