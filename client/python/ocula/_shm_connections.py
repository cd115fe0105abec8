"""Calls on the server's shared-memory socket, as shm_call.proto describes."""

from __future__ import annotations

import asyncio
import math
import select
import socket
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from google.protobuf.message import DecodeError

from ocula import _errors, _forks
from ocula._credentials import Metadata
from ocula._polling import poll_briefly
from ocula.v1.shm_call_pb2 import ShmAnswer, ShmCall

if TYPE_CHECKING:
    from ocula._region import Region

_MOST_PACKET_BYTES = 64 << 10
# The thread that answers a greeting may be pinning another caller's region.
_LONGEST_WAIT_TO_OPEN = 0.1
_PAUSE_AFTER_REFUSAL = 1.0
_LONGEST_POLL = 0.005
# Only select() can wait for less than a millisecond, and it takes no higher descriptor.
_SELECT_LIMIT = 1024


class ShmConnectionPool(_forks.ForkAware):
    """Connections that each carry one call at a time. Thread-safe."""

    def __init__(self, address: str) -> None:
        """`address` is the server's name in errors."""
        self.address = address
        self.closed = False
        self._next_try = 0.0
        self._lock = threading.Lock()
        self._idle: list[socket.socket] = []
        self._busy: set[socket.socket] = set()
        super().__init__()

    def send(
        self, region: Region, method: str, metadata: Metadata, request: bytes, timeout: float | None
    ) -> Pending | None:
        """None if the server has not seen the call, which must then go through gRPC.

        `region` is one that the call names.
        """
        if len(request) > _MOST_PACKET_BYTES or (timeout is not None and timeout <= 0):
            return None
        call = ShmCall(method=method, metadata=dict(metadata) or None, request=request)
        if timeout is not None:
            call.timeout.seconds, call.timeout.nanos = divmod(int(timeout * 1e9), 10**9)
        if len(packet := call.SerializeToString()) > _MOST_PACKET_BYTES:
            return None
        while connection := self._take_idle():
            if self._is_sent(connection, packet):
                return Pending(self, connection, timeout)
        connection = self._open(region)
        return (
            Pending(self, connection, timeout)
            if connection and self._is_sent(connection, packet)
            else None
        )

    def give_back(self, connection: socket.socket, *, is_fit: bool) -> None:
        """Closing one that is not fit cancels its call."""
        with self._lock:
            self._busy.discard(connection)
            if is_fit and not self.closed:
                self._idle.append(connection)
                return
        # A child that was forked by other means than Python's may have the descriptor too.
        _hang_up(connection)
        connection.close()

    def close(self) -> None:
        """Cancels the calls under way."""
        with self._lock:
            self.closed = True
            while self._idle:
                self._idle.pop().close()
            for connection in self._busy:
                _hang_up(connection)

    def __del__(self) -> None:
        for connection in self._idle:
            connection.close()

    def _in_forked_child(self) -> None:
        # Hanging up would end them for the parent too.
        for connection in [*self._idle, *self._busy]:
            connection.close()

    def _take_idle(self) -> socket.socket | None:
        with self._lock:
            if not self._idle:
                return None
            self._busy.add(connection := self._idle.pop())
            return connection

    def _is_sent(self, connection: socket.socket, packet: bytes) -> bool:
        try:
            connection.send(packet, socket.MSG_NOSIGNAL)
        except OSError:
            self.give_back(connection, is_fit=False)
            return False
        return True

    def _open(self, region: Region) -> socket.socket | None:
        if not region.is_vouched_for or time.monotonic() < self._next_try:
            return None
        connection = None
        with suppress(OSError):
            connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            connection.settimeout(_LONGEST_WAIT_TO_OPEN)
            connection.connect(region.address)
            connection.send(f"ocula/1 calls {region.handle}".encode(), socket.MSG_NOSIGNAL)
            verdict = connection.recv(16)
            with self._lock:
                if verdict == b"ok " and not self.closed:
                    self._busy.add(connection)
                    return connection
        if connection is not None:
            connection.close()
        self._next_try = time.monotonic() + _PAUSE_AFTER_REFUSAL
        return None


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


class Pending:
    """A call that has been sent. Get its reply once, in one of the two ways."""

    def __init__(
        self, connections: ShmConnectionPool, connection: socket.socket, timeout: float | None
    ) -> None:
        self._connections = connections
        self._connection = connection
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._answer: ShmAnswer | None = None
        self._parts: list[bytes] = []
        self._bytes_due = 1

    def reply(self) -> bytes:
        """Waits for it."""
        try:
            if self._connection.fileno() < _SELECT_LIMIT:
                poll_briefly(
                    self._is_readable_within, min(_LONGEST_POLL, self._time_left() or math.inf)
                )
            while self._bytes_due > 0:
                self._connection.settimeout(self._time_left())
                self._add(self._connection.recv(_MOST_PACKET_BYTES))
        except OSError as error:
            raise self._explain(error) from None
        finally:
            self._connections.give_back(self._connection, is_fit=self._bytes_due == 0)
        return self._outcome()

    async def reply_async(self) -> bytes:
        """`reply`, awaited."""
        try:
            self._connection.setblocking(False)
            while self._bytes_due > 0:
                packet = asyncio.get_running_loop().sock_recv(self._connection, _MOST_PACKET_BYTES)
                self._add(await asyncio.wait_for(packet, self._time_left()))
        except (OSError, asyncio.TimeoutError) as error:
            raise self._explain(error) from None
        finally:
            self._connections.give_back(self._connection, is_fit=self._bytes_due == 0)
        return self._outcome()

    def _is_readable_within(self, seconds: float) -> bool:
        return bool(select.select([self._connection], [], [], seconds)[0])

    def _time_left(self) -> float | None:
        # A timeout of zero would mean another thing to a socket.
        return None if self._deadline is None else max(self._deadline - time.monotonic(), 1e-6)

    def _add(self, packet: bytes) -> None:
        if not packet:
            raise ConnectionError("the connection was closed")
        if self._answer is not None:
            self._parts.append(packet)
            self._bytes_due -= len(packet)
            return
        try:
            self._answer = ShmAnswer.FromString(packet)
        except DecodeError:
            raise _errors.Error("the reply is malformed: it is not an answer") from None
        self._bytes_due = self._answer.following_bytes

    def _explain(self, error: Exception) -> _errors.Error:
        if isinstance(error, TimeoutError | asyncio.TimeoutError):
            return _errors.DeadlineExceededError("Deadline Exceeded")
        if self._connections.closed:
            return _errors.CancelledError("the client is closed")
        return _errors.UnavailableError(
            f"the server at {self._connections.address} went away during the call ({error})"
        )

    def _outcome(self) -> bytes:
        if self._answer is None or self._bytes_due != 0:
            raise _errors.Error("the reply is malformed: it is not of the size that it gave")
        if self._answer.code != 0:
            message = self._answer.message.decode(errors="replace")
            raise _errors.from_trailers(self._answer.code, message, self._answer.trailers)
        return b"".join(self._parts) or self._answer.reply
