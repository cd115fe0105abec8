"""Moving calls' tensors through shared memory.

A call that is small, or for which the server has no room, goes as an ordinary message.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ocula import _deferral
from ocula._errors import Error
from ocula._parallel import copy_all
from ocula._region_pool import RegionPool
from ocula._results import Array
from ocula.v1 import tensor_pb2

if TYPE_CHECKING:
    from ocula._mapping import Mapping
    from ocula._region import Region, Use

_MOST_GUESS = 512 << 20
# Other results are copied out, so that a caller who keeps many holds ordinary memory, as much as
# they take, and few regions.
_LEAST_TO_LEAVE_IN_PLACE = 256 << 10
_MOST_LEFT_IN_PLACE = 32


def _aligned(count: float) -> int:
    return -(-int(count) // 64) * 64


def _bytes_of(arrays: Sequence[_deferral.Deferred]) -> int:
    return sum(_aligned(array.nbytes) for _, array in arrays)


def _describe(shared: tensor_pb2.SharedRange, region: Region, start: int, length: int) -> None:
    shared.region, shared.offset, shared.length = region.handle, start, length


class _Range(np.ndarray[Any, np.dtype[np.uint8]]):
    """The base of an array in a region. It owns a range until the array and its views are freed."""

    region: Region
    mapping: Mapping | None = None  # None in an array that NumPy has derived from one.
    start: int
    use: Use | None = None
    kept: set[int] | None = None  # The ids of a client's results, if this is one.

    def __del__(self) -> None:
        if self.kept is not None:
            self.kept.discard(id(self))
        # Otherwise a forked child may have the array too.
        if self.mapping is not None and self.mapping.is_shared:
            self.region.free(self.start, self.start + _aligned(self.size))


def _own(region: Region, start: int, size: int) -> _Range:
    mapping = region.mapping()
    owner = _Range((size,), np.uint8, mapping.buffer, start)
    owner.region, owner.mapping, owner.start = region, mapping, start
    return owner


class StagedRequest:
    """One request's range: room for its results, so that those kept lie close, and then its inputs.

    Unless it is settled or freed, the server may still be at work there, so it is never used again.
    """

    def __init__(self, owner: SharedMemory, kind: type, request_bytes: int) -> None:
        self.region: Region | None = None
        self.uses: list[Use] = []
        self.left_out: Sequence[_deferral.Deferred] = ()  # The arrays that must go in the request.
        self.start = self.inputs_start = self.end = 0
        self._owner = owner
        self._kind = kind
        self._request_bytes = request_bytes
        self._reply_bytes = 0
        self._results: dict[int, _Range] = {}

    def read(self, message: tensor_pb2.Tensor, size: int) -> Array | None:
        """Returns the `size` bytes of one of the reply's tensors, if they are in the range."""
        self._reply_bytes += _aligned(size)
        if not message.HasField("shared"):
            return None
        start = message.shared.offset
        is_inside = self.start <= start <= self.inputs_start - size and start % 64 == 0
        if self.region is None or not is_inside:
            raise Error("the reply is malformed: a tensor lies outside its room")
        if start not in self._results:
            kept = self._owner.kept_results
            if size < _LEAST_TO_LEAVE_IN_PLACE or len(kept) >= _MOST_LEFT_IN_PLACE:
                return self.region.bytes[start : start + size].copy()
            result = self._results[start] = _own(self.region, start, size)
            result.kept = kept
            kept.add(id(result))
        return np.asarray(self._results[start])

    def keep(self, arrays: Sequence[_deferral.Deferred]) -> list[_deferral.Deferred]:
        """The request's arrays as they are in the range, which keep their parts from reuse."""
        if self.region is None:
            return []
        kept = []
        for message, array in arrays:
            start = _deferral.shared_range(message).offset
            copy = self._results[start] = _own(self.region, start, array.nbytes)
            kept.append((message, np.asarray(copy).view(array.dtype).reshape(array.shape)))
        return kept

    def settle(self) -> None:
        """The server has answered. Frees all but the results that were read."""
        self._owner.note_reply(self._kind, self._request_bytes, self._reply_bytes)
        if self.region is not None:
            free_from = self.start
            for start, result in sorted(self._results.items()):
                self.region.free(free_from, start)
                free_from = start + _aligned(result.size)
            self.region.free(free_from, self.end)
        self.abandon()

    def abandon(self) -> None:
        """Lets go of the range, without freeing it."""
        self.region = None
        self.uses = []
        self._results = {}

    def __enter__(self) -> StagedRequest:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        # Only the server gives an error a log id.
        is_refusal = isinstance(error, Error) and error.log_id and error.reason != "DEVICE_LOST"
        self.settle() if error is None or is_refusal else self.abandon()


class SharedMemory:
    """Stages requests in ranges of a pool's regions. Thread-safe."""

    def __init__(self, regions: RegionPool) -> None:
        self.regions = regions
        self.kept_results: set[int] = set()
        self._reply_ratios: dict[type, float] = {}

    def allocate(self, size: int, may_grow: bool = True) -> Array | None:
        """Bytes in a region, which they keep open, unless there is no room."""
        find = self.regions.allocate if may_grow else self.regions.take
        if (found := find(_aligned(size))) is None:
            return None
        use, start = found
        owner = _own(use.region, start, size)
        owner.use = use
        return np.asarray(owner)

    def stage(
        self,
        request: Any,
        arrays: Sequence[_deferral.Deferred],
        *,
        in_place: bool,
        timeout: float | None = None,
        may_block: bool = True,
    ) -> StagedRequest:
        """Puts the request's deferred arrays in a range, or else in `left_out`.

        With `in_place`, a computation's arrays that are in a region already stay where they are.
        The last two arguments are those of `RegionPool.allocate`.
        """
        has_output = hasattr(request, "output")
        _deferral.unshare(request, [])
        for message, _ in arrays:
            message.ClearField("source")
        request_bytes = max(_bytes_of(arrays) + request.ByteSize(), 1)
        room = self._guess_reply(type(request), request_bytes) if has_output else 0
        staged = StagedRequest(self, type(request), request_bytes)
        # Only a computation has an output. A write that was given up may still be made, so it must
        # not see what the caller does with the array next.
        if in_place and has_output:
            arrays = [each for each in arrays if not self._stage_in_place(*each, staged)]
        size = _bytes_of(arrays) + room
        is_worth_it = arrays or room >= 4 * _deferral.LEAST_WORTH_SHARING
        found = self.regions.allocate(size, timeout, may_block) if is_worth_it else None
        if found is None:
            staged.left_out = arrays
            return staged
        use, start = found
        staged.uses.append(use)
        staged.region, staged.start, staged.end = use.region, start, start + size
        place = staged.inputs_start = start + room
        copies = []
        for message, array in arrays:
            target = staged.region.bytes[place : place + array.nbytes]
            copies.append((target.view(array.dtype).reshape(array.shape), array))
            _describe(_deferral.shared_range(message), use.region, place, array.nbytes)
            place += _aligned(array.nbytes)
        copy_all(copies)
        if has_output:
            _describe(request.output.shared, use.region, start, room)
        return staged

    def stage_room(self, shared: tensor_pb2.SharedRange, size: int) -> StagedRequest:
        """Makes `shared` a room for results alone, which has no length if there is no memory."""
        staged = StagedRequest(self, type(shared), size)
        shared.SetInParent()
        if (found := self.regions.allocate(size := _aligned(size))) is not None:
            use, staged.start = found
            staged.uses.append(use)
            staged.region = use.region
            staged.inputs_start = staged.end = staged.start + size
            _describe(shared, use.region, staged.start, size)
        return staged

    def note_reply(self, kind: type, request_bytes: int, reply_bytes: int) -> None:
        """The ratio falls slowly, since calls with large and small results may alternate."""
        if reply_bytes:
            last = self._reply_ratios.get(kind, 0.0)
            self._reply_ratios[kind] = max(reply_bytes / request_bytes, 0.9 * last)

    def _guess_reply(self, kind: type, request_bytes: int) -> int:
        """Whatever does not fit comes in the message, so a guess will do.

        At first it is that of most operations: float32 or int32 for each byte. A stream's flow
        has only one frame in its request, and so twice that.
        """
        ratio = self._reply_ratios.get(kind, 8 if kind.__name__.endswith("StreamRequest") else 4)
        return _aligned(min(1.02 * ratio * request_bytes, _MOST_GUESS))

    def _stage_in_place(
        self, message: tensor_pb2.Tensor, array: Array, staged: StagedRequest
    ) -> bool:
        if array.flags.owndata or (found := self.regions.find(array)) is None:
            return False
        use, start = found
        staged.uses.append(use)
        _describe(_deferral.shared_range(message), use.region, start, array.nbytes)
        return True
