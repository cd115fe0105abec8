"""A client's regions, which it makes as they are needed and in proportion to the need."""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from ocula._errors import Error, ResourceExhaustedError, UnimplementedError
from ocula._results import Array
from ocula.v1.shm_call_pb2 import OfferSharedMemoryResponse as Offer

if TYPE_CHECKING:
    from ocula._region import Region, Use

_LEAST_REGION_BYTES = 2 << 20
_PAUSE_AFTER_REFUSAL = 1.0
# A server that offers nothing is most likely on another host, and asking costs a round trip.
_PAUSE_AFTER_NO_OFFER = 300.0


class WouldBlockError(Exception):
    """A region is needed, and making one would wait for the server."""


class RegionPool:
    """Thread-safe."""

    def __init__(self, socket_path: str, ask: Callable[[float], Offer]) -> None:
        """With no path, it finds the socket with `ask`, which takes a timeout."""
        self._socket_path = socket_path
        self._ask = ask
        self._regions: list[Region] = []  # It is replaced, never changed.
        self._growing = threading.Lock()
        self._has_reached_server = False
        self._next_try = 0.0 if hasattr(os, "memfd_create") else math.inf
        self._closed = False

    def allocate(
        self, size: int, timeout: float | None = None, may_block: bool = True
    ) -> tuple[Use, int] | None:
        """Where a range starts, if there is room. It leaves a call half of its `timeout` or more.

        Only a path that was given, and has never answered, is an error.
        """
        if (found := self.take(size)) or time.monotonic() < self._next_try or self._closed:
            return found
        if not may_block:
            raise WouldBlockError
        # While another call makes room, this one goes without.
        if self._growing.acquire(blocking=False):
            try:
                half = math.inf if timeout is None else timeout / 2
                self._grow(size, time.monotonic() + (10 if self._socket_path else min(half, 1)))
            finally:
                self._growing.release()
        return self.take(size)

    def find(self, array: Array) -> tuple[Use, int] | None:
        """Where the server can read the array as it lies."""
        for region in self._regions:
            if (start := region.offset_of(array)) is not None and (use := region.use()):
                return use, start
        return None

    def close(self) -> None:
        """Closes every connection. Results stay valid."""
        self._closed = True
        regions, self._regions = self._regions, []
        for region in regions:
            region.close()

    def __del__(self) -> None:
        self.close()

    def take(self, size: int) -> tuple[Use, int] | None:
        """`allocate`, in the regions that there are."""
        for region in self._regions:
            if (use := region.use()) and (start := region.allocate(size)) is not None:
                return use, start
        return None

    def _retire_idle_and_choose_size(self, need: int) -> int:
        """The first region holds just one call, so that a short script pays little.

        Three times a call's need lets a loop keep its last result, and doubling serves many calls
        at once. It is 0 if the process's limits leave no room.
        """
        from ocula._limits import may_share

        calls = 3 if self._regions else 1
        self._regions = [region for region in self._regions if not region.close_if_idle()]
        busy = sum(region.bytes.size for region in self._regions)
        size = max(calls * need, busy, _LEAST_REGION_BYTES)
        return size if may_share(size, busy) else 0

    def _grow(self, need: int, until: float) -> None:
        from ocula._region import Region

        offer, is_answered = None, False
        try:
            if size := self._retire_idle_and_choose_size(need):
                path = self._socket_path
                offer = Offer(socket=path) if path else self._ask(until - time.monotonic())
                is_answered = True
            if offer is not None and offer.socket:
                self._regions = [*self._regions, Region(offer, size, until)]
                self._has_reached_server = True
                if self._closed:
                    self.close()
                return
        except (Error, OSError, MemoryError) as error:
            is_answered |= isinstance(error, UnimplementedError)
            self._has_reached_server |= isinstance(error, ResourceExhaustedError)
            # A socket that has never answered is a mistake, and one that has may be restarting.
            if self._socket_path and isinstance(error, Error) and not self._has_reached_server:
                raise
        now = time.monotonic()
        is_elsewhere = is_answered and now < until and not self._has_reached_server
        self._next_try = now + (_PAUSE_AFTER_NO_OFFER if is_elsewhere else _PAUSE_AFTER_REFUSAL)
