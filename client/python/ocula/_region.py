"""Memory that a server has mapped too. service.proto describes the handshake."""

from __future__ import annotations

import bisect
import fcntl
import mmap
import os
import select
import socket
import threading
import time
import weakref
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ocula import _forks
from ocula._errors import FailedPreconditionError, ResourceExhaustedError, UnavailableError
from ocula._mapping import Mapping
from ocula._results import Array
from ocula.v1.shm_call_pb2 import OfferSharedMemoryResponse as Offer


def _address_of(where: str) -> str:
    """What to connect to for a path, or "@" and an abstract name."""
    return "\0" + where[1:] if where.startswith("@") else where


def _shake_hands(connection: socket.socket, offer: Offer, memory: int, until: float) -> str:
    try:
        connection.settimeout(max(until - time.monotonic(), 1e-3))
        connection.connect(_address_of(offer.socket))
        socket.send_fds(connection, [f"ocula/1 {offer.ticket}".strip().encode()], [memory])
        verdict, _, rest = connection.recv(1024).decode(errors="replace").partition(" ")
    except OSError as error:
        verdict, rest = "", str(error)
    # Only the server that made an offer knows its handle.
    if verdict == "ok" and offer.handle in ("", rest):
        return rest
    connection.close()
    if verdict == "full":
        raise ResourceExhaustedError(rest)
    if verdict == "error":
        raise FailedPreconditionError(f"the server refused shared memory: {rest}")
    raise UnavailableError(
        f"cannot share memory at {offer.socket}; is ocula-server running with that --shm_socket? "
        f"({rest or 'no answer'})"
    )


@dataclass(eq=False)
class Use:
    """A reason to keep a region open."""

    region: Region


class Region(_forks.ForkAware):
    """A region, its free ranges, and the connection that keeps its handle alive. Thread-safe.

    `bytes` is for the client's own copying. Callers get their arrays through `mapping()`.
    """

    def __init__(self, offer: Offer, size: int, until: float) -> None:
        """An offer may have only a socket. The server has until that monotonic time."""
        self._file = os.memfd_create("ocula", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
        weakref.finalize(self, os.close, self._file).atexit = False
        os.ftruncate(self._file, size)
        fcntl.fcntl(self._file, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
        self._whole = mmap.mmap(self._file, size)
        self.bytes = np.frombuffer(self._whole, np.uint8)
        self._mapping = Mapping(self._file, size)
        self._connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        weakref.finalize(self, self._connection.close).atexit = False
        self.handle = _shake_hands(self._connection, offer, self._file, until)
        self.address = _address_of(offer.socket)
        # Whether the server knows from gRPC whose it is, and so takes calls on the socket.
        self.is_vouched_for = bool(offer.ticket)
        self._is_retired = False
        self._process = os.getpid()
        # The server says nothing more, so anything to read means that it has gone.
        self._news = select.poll()
        self._news.register(self._connection, select.POLLIN)
        self._lock = threading.Lock()
        self._gaps = [(0, size)]
        self._freed: deque[tuple[int, int]] = deque()
        self._uses: weakref.WeakSet[Use] = weakref.WeakSet()
        super().__init__()

    def mapping(self) -> Mapping:
        """One that shows all that has been written to the region so far."""
        with _forks.lock:
            if not self._mapping.is_shared:
                self._mapping = Mapping(self._file, self.bytes.size)
            return self._mapping

    def offset_of(self, array: Array) -> int | None:
        """Where the array starts, if it is packed and the server sees it here."""
        if not (mapping := self._mapping).is_shared:
            return None
        start: int = array.__array_interface__["data"][0] - mapping.address
        is_here = array.flags.c_contiguous and 0 <= start <= self.bytes.size - array.nbytes
        return start if is_here else None

    def use(self) -> Use | None:
        """Keeps the region open while the result lives, unless it is closed or its server gone."""
        with self._lock:
            if self._connection.fileno() < 0 or self._news.poll(0):
                return None
            self._uses.add(use := Use(self))
            return use

    def allocate(self, size: int) -> int | None:
        """Returns where a range starts, if there is room."""
        with self._lock:
            while self._freed:
                self._add_gap(*self._freed.popleft())
            for index, (start, end) in enumerate(self._gaps):
                if start + size <= end:
                    self._gaps[index : index + 1] = [(start + size, end)] * (start + size < end)
                    return start
            return None

    def free(self, start: int, end: int) -> None:
        """Gives any part of a range back. It takes no lock, since the collector may call it."""
        if self._is_retired:
            self._release(start, end)
        elif start < end:
            self._freed.append((start, end))

    def close_if_idle(self) -> bool:
        """Lets the server unmap it, unless it is in use.

        Results in it stay valid, and the rest of its memory goes back to the system.
        """
        with self._lock:
            if is_idle := not self._uses:
                self._retire()
            return is_idle

    def close(self) -> None:
        """The same, whoever uses it. In a forked child, what is free is the parent's to use."""
        if self._process == os.getpid():
            with self._lock:
                self._retire()

    def _retire(self) -> None:
        self._connection.close()
        self._is_retired = True
        while self._freed:
            self._add_gap(*self._freed.popleft())
        while self._gaps:
            self._release(*self._gaps.pop())

    def _release(self, start: int, end: int) -> None:
        start += -start % mmap.PAGESIZE
        end -= end % mmap.PAGESIZE
        if start < end:
            with suppress(OSError):  # Some sandboxes lack it.
                self._whole.madvise(mmap.MADV_REMOVE, start, end - start)

    def _before_fork(self) -> None:
        if self._mapping.is_shared:
            self._mapping.make_private(self._file)

    def _in_forked_child(self) -> None:
        self._lock = threading.Lock()
        self._connection.close()

    def _add_gap(self, start: int, end: int) -> None:
        index = bisect.bisect(self._gaps, (start, end))
        if index < len(self._gaps) and self._gaps[index][0] == end:
            end = self._gaps.pop(index)[1]
        if index > 0 and self._gaps[index - 1][1] == start:
            index -= 1
            start = self._gaps.pop(index)[0]
        self._gaps.insert(index, (start, end))
