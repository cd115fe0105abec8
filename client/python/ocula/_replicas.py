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
    # Otherwise each message of a stream of replies passes through another thread.
    ("SingleThreadedUnaryStream", 1),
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
_READY = grpc.ChannelConnectivity.READY.value[0]
_FAILING = grpc.ChannelConnectivity.TRANSIENT_FAILURE.value[0]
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


def _state(channel: Any, connect: bool) -> int:
    # A blocking channel's only public way is a subscription, with a thread that outlives it.
    try:
        return int(channel._channel.check_connectivity_state(connect))
    except ValueError:
        raise CancelledError("the client is closed") from None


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
        self.channels = {*self._direct, *self._preferred}
        # Or else every program that makes one call would make it to the first.
        self._turns = itertools.count(os.urandom(1)[0])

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
        while True:
            states = {channel: _state(channel, connect=True) for channel in self._preferred}
            ready = [channel for channel, state in states.items() if state == _READY]
            if ready or {*states.values()} == {_FAILING} or time.monotonic() >= give_up:
                break
            yield None
        among = ready or self._direct
        channel = among[next(self._turns) % len(among)]
        attempts.was_connected = bool(ready) or _state(channel, connect=False) == _READY
        yield channel
