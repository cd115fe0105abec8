"""Memory that a server has mapped too. service.proto describes the handshake."""

from __future__ import annotations

import bisect
import fcntl
import mmap
import os
import select
import socket
import threading
from collections import deque
from dataclasses import dataclass
from weakref import WeakSet

import numpy as np

from ocula._errors import FailedPreconditionError, ResourceExhaustedError, UnavailableError
from ocula._results import Array

_PATIENCE_SECONDS = 10


def _shake_hands(connection: socket.socket, path: str, memory: int) -> str:
    try:
        connection.settimeout(_PATIENCE_SECONDS)
        connection.connect(path)
        socket.send_fds(connection, [b"ocula/1"], [memory])
        verdict, _, rest = connection.recv(1024).decode(errors="replace").partition(" ")
    except OSError as error:
        verdict, rest = "", str(error)
    if verdict == "ok":
        return rest
    connection.close()
    if verdict == "full":
        raise ResourceExhaustedError(rest)
    if verdict == "error":
        raise FailedPreconditionError(f"the server refused shared memory: {rest}")
    raise UnavailableError(
        f"cannot share memory at {path}; is ocula-server running with that --shm_socket? "
        f"({rest or 'no answer'})"
    )


@dataclass(eq=False)
class Use:
    """A reason to keep a region open."""

    region: Region


class Region:
    """A region, its free ranges, and the connection that keeps its handle alive. Thread-safe."""

    def __init__(self, socket_path: str, size: int) -> None:
        memory = os.memfd_create("ocula", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
        try:
            os.ftruncate(memory, size)
            fcntl.fcntl(memory, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
            self.bytes = np.frombuffer(mmap.mmap(memory, size), np.uint8)
            self._connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            self.handle = _shake_hands(self._connection, socket_path, memory)
        finally:
            os.close(memory)
        self.address: int = self.bytes.ctypes.data
        # The server says nothing more, so anything to read means that it has gone.
        self._news = select.poll()
        self._news.register(self._connection, select.POLLIN)
        self._lock = threading.Lock()
        self._gaps = [(0, size)]
        self._freed: deque[tuple[int, int]] = deque()
        self._uses: WeakSet[Use] = WeakSet()

    def offset_of(self, array: Array) -> int | None:
        """Where the array starts, if it is packed and lies here."""
        start: int = array.__array_interface__["data"][0] - self.address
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
        if start < end:
            self._freed.append((start, end))

    def close_if_idle(self) -> bool:
        """Lets the server unmap it, unless it is in use. Results in it stay valid."""
        with self._lock:
            if is_idle := not self._uses:
                self.close()
            return is_idle

    def close(self) -> None:
        """The same, whoever uses it."""
        self._connection.close()

    def _add_gap(self, start: int, end: int) -> None:
        index = bisect.bisect(self._gaps, (start, end))
        if index < len(self._gaps) and self._gaps[index][0] == end:
            end = self._gaps.pop(index)[1]
        if index > 0 and self._gaps[index - 1][1] == start:
            index -= 1
            start = self._gaps.pop(index)[0]
        self._gaps.insert(index, (start, end))
