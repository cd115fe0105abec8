"""The connections to the servers that an address names, and which of them gets each call."""

from __future__ import annotations

import asyncio
import itertools
import json
import math
import os
import re
import time
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import grpc

from ocula._connectivity import Connectivity
from ocula._errors import CancelledError, InvalidArgumentError
from ocula._retries import Attempts

_ONE_SERVER = re.compile(r"unix:|localhost:|\[|[\d.:]*$")
# gRPC would look such an address up as a host's name.
_WEB_SCHEME = re.compile(r"(https?|grpcs?|tcp)://")
_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    # The default backoff grows to two minutes, long after a restarted server is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    # Otherwise every client in the process would share one connection to an address.
    ("grpc.use_local_subchannel_pool", 1),
    # Not "SingleThreadedUnaryStream": it leaks a call that ends early, and with it the connection.
]
_BALANCING = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "healthCheckConfig": {"serviceName": ""},
}
_WATCHING = [
    ("grpc.service_config", json.dumps(_BALANCING)),
    # A host that vanishes closes nothing.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),  # Newer versions of gRPC go by this instead.
    ("grpc.http2.max_pings_without_data", 0),
]
_READY = grpc.ChannelConnectivity.READY
_FAILING = grpc.ChannelConnectivity.TRANSIENT_FAILURE
_LONGEST_WAIT_TO_CONNECT = 1.0
_POLL_SECONDS = 0.001


def split_list(address: str) -> list[str]:
    """The entries of a comma-separated list."""
    if isinstance(address, str) and not _WEB_SCHEME.search(address):
        if address.startswith(("ipv4:", "ipv6:")):  # These are gRPC's own lists.
            return [address]
        if entries := [entry.strip() for entry in address.split(",") if entry.strip()]:
            return entries
    raise InvalidArgumentError(
        f"address is {address!r}; it must be HOST:PORT, unix:PATH or a list of them"
    )


class Replicas:
    """gRPC balances among a name's addresses, but has no list of names. Threads may share it."""

    def __init__(
        self, api: ModuleType, entries: list[str], tls: grpc.ChannelCredentials | None
    ) -> None:
        """`api` is grpc or grpc.aio."""

        def connect(entry: str, *more: tuple[str, Any]) -> Any:
            # A web proxy in the environment cannot reach this machine's loopback.
            is_loopback = entry.startswith(("127.", "localhost:", "[::1]"))
            options = [*_OPTIONS, *more, ("grpc.enable_http_proxy", int(not is_loopback))]
            if tls is None:
                return api.insecure_channel(entry, options)
            return api.secure_channel(entry, tls, options)

        self._direct = [connect(entry) for entry in entries]
        is_single = len(entries) == 1 and _ONE_SERVER.match(entries[0])
        # These use only servers whose health is SERVING, unless the address can mean just one.
        self._preferred = self._direct if is_single else [connect(e, *_WATCHING) for e in entries]
        self._channels = {*self._direct, *self._preferred}
        # Or else every program that makes one call would make it to the first.
        self._turns = itertools.count(os.urandom(1)[0])
        self._states = {
            each: each if api is grpc.aio else Connectivity(each) for each in self._preferred
        }
        # Following a blocking channel takes a thread, so a lone server is trusted until it fails.
        self._is_trusted = self._may_be_trusted = bool(is_single) and api is grpc
        self._closed = False

    def doubt(self) -> None:
        """A call has failed in a way that may mean that its server has gone."""
        self._is_trusted = False

    def close(self) -> None:
        """For blocking channels."""
        self._closed = True
        for channel in self._channels:
            self._states.get(channel, channel).close()

    async def close_async(self) -> None:
        """`close`, for those of asyncio."""
        self._closed = True
        for channel in self._channels:
            await channel.close()

    def choose(self, attempts: Attempts) -> Any:
        """The next channel that is ready. It notes in `attempts` whether that is connected.

        It waits a little for any that is connecting, and failing that gives one that is not ready,
        which will say why.
        """
        choices = self._choices(attempts)
        while (channel := next(choices)) is None:
            time.sleep(_POLL_SECONDS)
        return channel

    async def choose_async(self, attempts: Attempts) -> Any:
        """`choose`, awaited."""
        choices = self._choices(attempts)
        while (channel := next(choices)) is None:
            await asyncio.sleep(_POLL_SECONDS)
        return channel

    def _choices(self, attempts: Attempts) -> Iterator[Any]:
        """None for each time that it is too soon to tell, and then a channel."""
        left = math.inf if attempts.timeout is None else attempts.timeout
        give_up = time.monotonic() + min(_LONGEST_WAIT_TO_CONNECT, left)
        while not self._is_trusted:
            if self._closed:
                raise CancelledError("the client is closed")
            states = {each: known.get_state(True) for each, known in self._states.items()}
            ready = [channel for channel, state in states.items() if state == _READY]
            if ready and self._may_be_trusted:
                self._is_trusted = True
                self._stop_following()
            if ready or {*states.values()} == {_FAILING} or time.monotonic() >= give_up:
                break
            yield None
        else:
            ready = self._preferred
        among = ready or self._direct
        attempts.was_connected = bool(ready)
        yield among[next(self._turns) % len(among)]

    def _stop_following(self) -> None:
        for known in self._states.values():
            if isinstance(known, Connectivity):
                known.stop()
