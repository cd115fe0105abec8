"""The state of a blocking channel, which gRPC gives only to a subscriber."""

from __future__ import annotations

import atexit
import threading
import time
import weakref
from collections.abc import Callable

import grpc

from ocula import _forks

State = grpc.ChannelConnectivity

# How often the thread behind a subscription looks for a request to connect.
_SECONDS_BETWEEN_REQUESTS = 0.2


# At exit, gRPC's thread is stopped wherever it is, and freeing its channel would wait for it.
_channels: weakref.WeakSet[grpc.Channel] = weakref.WeakSet()
atexit.register(lambda: _forks.never_free(list(_channels)))


def _close(channel: grpc.Channel) -> None:
    with _forks.inside_grpc():
        channel.close()


class _Subscription:
    """It ends when it is freed, so that a client that is never closed leaves no thread."""

    def __init__(self, channel: grpc.Channel, try_to_connect: bool) -> None:
        self.start = time.monotonic()
        self.latest = latest = [State.CONNECTING]

        def note(state: State) -> None:
            latest[0] = state

        channel.subscribe(note, try_to_connect)
        self.end: Callable[[], None] = weakref.finalize(self, channel.unsubscribe, note)


class Connectivity(_forks.ForkAware):
    """Gives a blocking channel the `get_state` of an asyncio one. Thread-safe."""

    def __init__(self, channel: grpc.Channel) -> None:
        self._channel = channel
        self._subscription: _Subscription | None = None
        self._quiet_at = 0.0
        _channels.add(channel)
        super().__init__()

    def get_state(self, try_to_connect: bool) -> State:
        """It follows the channel from now on, until `stop`."""
        known = self._subscription
        if known is None or (
            known.latest[0] == State.IDLE
            and time.monotonic() > known.start + _SECONDS_BETWEEN_REQUESTS
        ):
            with _forks.lock:
                known = self._subscription = _Subscription(self._channel, try_to_connect)
        return known.latest[0]

    def stop(self) -> None:
        """Lets gRPC's thread end."""
        with _forks.lock:
            if self._subscription is not None:
                self._subscription.end()
                self._subscription = None
                self._quiet_at = _forks.note_closed(self)

    def close(self) -> None:
        """Closes the channel, once gRPC's thread has left it. That would raise if it were there."""
        self.stop()
        if (left := self._quiet_at - time.monotonic()) > 0:
            later = threading.Timer(left, _close, [self._channel])
            later.daemon = True
            later.start()
        else:
            _close(self._channel)

    def _before_fork(self) -> None:
        self.stop()
