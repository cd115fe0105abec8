"""Moving calls' tensors through shared memory.

A call that is small, or for which the server has no room, goes as an ordinary message.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ocula import _wire
from ocula._copying import copy_all
from ocula._errors import Error, ResourceExhaustedError
from ocula._results import Array
from ocula.v1 import tensor_pb2

if TYPE_CHECKING:
    from ocula._region import Region, Use

_LEAST_REGION_BYTES = 64 << 20
_MOST_FIRST_GUESS = 256 << 20
_PAUSE_AFTER_REFUSAL = 1.0


def _aligned(count: float) -> int:
    return -(-int(count) // 64) * 64


def _bytes_of(arrays: Sequence[_wire.Deferred]) -> int:
    return sum(_aligned(array.nbytes) for _, array in arrays)


def _describe(shared: tensor_pb2.SharedRange, region: Region, start: int, length: int) -> None:
    shared.region, shared.offset, shared.length = region.handle, start, length


class _Result:
    """The base of a returned array. It owns a range until the array and all its views are freed."""

    def __init__(self, region: Region, start: int, length: int, use: Use | None = None) -> None:
        self._region = region
        self._mapping = region.mapping()
        self._use = use
        self.start, self.end = start, start + _aligned(length)
        self.__array_interface__ = {
            "version": 3,
            "typestr": "|u1",
            "shape": (length,),
            "data": (self._mapping.address + start, False),
        }

    def __del__(self) -> None:
        # Otherwise a forked child may have the array too.
        if self._mapping.is_shared:
            self._region.free(self.start, self.end)


class Loan:
    """One request's range.

    Unless it is settled or freed, the server may still be at work there, so it is never used again.
    """

    def __init__(self, lender: SharedMemory, kind: type, request_bytes: int) -> None:
        self.region: Region | None = None
        self.uses: list[Use] = []
        self.start = self.output_start = self.end = 0
        self._lender = lender
        self._kind = kind
        self._request_bytes = request_bytes
        self._reply_bytes = 0
        self._results: dict[int, _Result] = {}

    def read(self, message: tensor_pb2.Tensor, size: int) -> Array | None:
        """Returns the `size` bytes of one of the reply's tensors, if they are in the range."""
        self._reply_bytes += _aligned(size)
        if not message.HasField("shared"):
            return None
        start = message.shared.offset
        if self.region is None or not self.output_start <= start <= self.end - size or start % 64:
            raise Error("the reply is malformed: a tensor lies outside its room")
        if start not in self._results:
            self._results[start] = _Result(self.region, start, size)
        return np.asarray(self._results[start])

    def keep(self, arrays: Sequence[_wire.Deferred]) -> list[_wire.Deferred]:
        """The request's arrays as they are in the range, which keep their parts from reuse."""
        if self.region is None:
            return []  # They are in the request itself.
        kept = []
        for message, array in arrays:
            start = message.shared.offset
            copy = self._results[start] = _Result(self.region, start, array.nbytes)
            kept.append((message, np.asarray(copy).view(array.dtype).reshape(array.shape)))
        return kept

    def settle(self) -> None:
        """The server has answered. Frees all but the results that were read."""
        self._lender.note_reply(self._kind, self._request_bytes, self._reply_bytes)
        if self.region is not None:
            free_from = self.start
            for start, result in sorted(self._results.items()):
                self.region.free(free_from, start)
                free_from = result.end
            self.region.free(free_from, self.end)
        self.abandon()

    def abandon(self) -> None:
        """Ends the loan, if it has not ended."""
        self.region = None
        self.uses = []
        self._results = {}

    def __enter__(self) -> Loan:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        # Only the server gives an error a log id.
        is_refusal = isinstance(error, Error) and error.log_id and error.reason != "DEVICE_LOST"
        self.settle() if error is None or is_refusal else self.abandon()


class SharedMemory:
    """A client's regions, which are made as they are needed. Thread-safe."""

    def __init__(self, socket_path: str) -> None:
        self._socket_path = socket_path
        self._lock = threading.Lock()
        self._regions: list[Region] = []
        self._has_reached_server = False
        self._next_try = 0.0
        self._reply_ratios: dict[type, float] = {}

    def allocate(self, size: int) -> Array | None:
        """Bytes in a region, which they keep open, unless the server has no room."""
        if (found := self._find_range(_aligned(size))) is None:
            return None
        use, start = found
        return np.asarray(_Result(use.region, start, size, use))

    def lend(self, request: Any, arrays: Sequence[_wire.Deferred], *, in_place: bool) -> Loan:
        """Puts the request's deferred arrays in a range, or else in the request itself.

        With `in_place`, a computation's arrays that are in a region already stay where they are.
        """
        has_output = hasattr(request, "output")
        _wire.unshare(request, [])
        for message, _ in arrays:
            message.ClearField("source")
        request_bytes = max(_bytes_of(arrays) + request.ByteSize(), 1)
        room = self._guess_reply(type(request), request_bytes) if has_output else 0
        loan = Loan(self, type(request), request_bytes)
        # Only a computation has an output. A write that was given up may still be made, so it must
        # not see what the caller does with the array next.
        if in_place and has_output:
            arrays = [each for each in arrays if not self._lend_in_place(*each, loan)]
        size = _bytes_of(arrays) + room
        is_worth_it = arrays or room >= 4 * _wire.LEAST_WORTH_SHARING
        if (found := self._find_range(size) if is_worth_it else None) is None:
            _wire.unshare(request, arrays)
            return loan
        use, place = found
        loan.uses.append(use)
        loan.region, loan.start, loan.end = use.region, place, place + size
        copies = []
        for message, array in arrays:
            target = loan.region.bytes[place : place + array.nbytes]
            copies.append((target.view(array.dtype).reshape(array.shape), array))
            _describe(message.shared, use.region, place, array.nbytes)
            place += _aligned(array.nbytes)
        copy_all(copies)
        loan.output_start = place
        if has_output:
            _describe(request.output.shared, use.region, place, room)
        return loan

    def note_reply(self, kind: type, request_bytes: int, reply_bytes: int) -> None:
        """The ratio falls slowly, since calls with large and small results may alternate."""
        if reply_bytes:
            last = self._reply_ratios.get(kind, 0.0)
            self._reply_ratios[kind] = max(reply_bytes / request_bytes, 0.9 * last)

    def close(self) -> None:
        """Closes every connection. Results stay valid."""
        with self._lock:
            while self._regions:
                self._regions.pop().close()

    def _guess_reply(self, kind: type, request_bytes: int) -> int:
        """Whatever does not fit comes in the message, so a guess will do."""
        if (ratio := self._reply_ratios.get(kind)) is None:
            return _aligned(min(9 * request_bytes, _MOST_FIRST_GUESS))
        return _aligned(min(1.02 * ratio * request_bytes, 2 * _MOST_FIRST_GUESS))

    def _lend_in_place(self, message: tensor_pb2.Tensor, array: Array, loan: Loan) -> bool:
        if array.flags.owndata:
            return False
        with self._lock:
            for region in self._regions:
                if (start := region.offset_of(array)) is not None and (use := region.use()):
                    loan.uses.append(use)
                    _describe(message.shared, region, start, array.nbytes)
                    return True
            return False

    def _find_range(self, size: int) -> tuple[Use, int] | None:
        with self._lock:
            for region in self._regions:
                if found := self._take(region, size):
                    return found
            if time.monotonic() >= self._next_try and (added := self._add_region(size)):
                return self._take(added, size)
            return None

    @staticmethod
    def _take(region: Region, size: int) -> tuple[Use, int] | None:
        if (use := region.use()) is None or (start := region.allocate(size)) is None:
            return None
        return use, start

    def _add_region(self, size: int) -> Region | None:
        from ocula._region import Region

        # Those that are idle and still too small are full of results or abandoned ranges, or lost.
        self._regions = [region for region in self._regions if not region.close_if_idle()]
        calls = 2 if size > _LEAST_REGION_BYTES else 4
        try:
            region = Region(self._socket_path, max(calls * size, _LEAST_REGION_BYTES))
        except (Error, OSError) as error:
            # A socket that has never answered is a mistake, and one that has may be restarting.
            self._has_reached_server |= isinstance(error, ResourceExhaustedError | OSError)
            if not self._has_reached_server:
                raise
            self._next_try = time.monotonic() + _PAUSE_AFTER_REFUSAL
            return None
        self._has_reached_server = True
        self._regions.append(region)
        return region
