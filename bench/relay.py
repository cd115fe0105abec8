"""A link with a long round trip, on loopback."""

from __future__ import annotations

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue


def _start(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _carry(source: socket.socket, target: socket.socket, delay: float) -> None:
    under_way: SimpleQueue[tuple[float, bytes]] = SimpleQueue()

    def deliver() -> None:
        with suppress(OSError):
            while (parcel := under_way.get())[1]:
                time.sleep(max(parcel[0] - time.monotonic(), 0))
                target.sendall(parcel[1])
            target.shutdown(socket.SHUT_WR)

    _start(deliver)
    with suppress(OSError):
        while data := source.recv(1 << 20):
            under_way.put((time.monotonic() + delay, data))
    under_way.put((0, b""))


@contextmanager
def relay(address: str, round_trip: float) -> Iterator[str]:
    """Passes bytes to and from HOST:PORT, each way after half of so many seconds.

    It yields its own address.
    """
    host, _, port = address.rpartition(":")

    def accept() -> None:
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection((host, int(port)))
                for source, target in (ends, ends[::-1]):
                    stack.callback(hang_up, source)
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    _start(_carry, source, target, round_trip / 2)

    def hang_up(end: socket.socket) -> None:
        with end, suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)

    with ExitStack() as stack:
        listener = socket.create_server(("127.0.0.1", 0))
        stack.callback(hang_up, listener)
        _start(accept)
        yield f"127.0.0.1:{listener.getsockname()[1]}"
