"""The messages of a stream of matched pairs, whichever client carries them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ocula import _forks, _wire
from ocula._call import SERVICE, cancel
from ocula._credentials import Caller
from ocula._errors import InvalidArgumentError
from ocula._features import as_matrix
from ocula._match_results import PairMatches
from ocula._operations.match import read_matches
from ocula._operations.options import GeometricModel, Norm, write_options
from ocula._results import MATCH_DTYPE, Array
from ocula.v1.match_pb2 import MatchPairsRequest, MatchPairsResponse


def _as_pairs(pairs: Any) -> Array:
    # Such as itertools.combinations, or a set.
    is_lazy = hasattr(pairs, "__iter__") and not hasattr(pairs, "__getitem__")
    array = _wire.as_array(list(pairs) if is_lazy else pairs, "pairs")
    if array.shape in ((0,), (2,)):
        array = array.reshape(-1, 2)
    if array.shape[1:] != (2,):
        raise InvalidArgumentError(f"pairs has shape {array.shape}; it must be (count, 2)")
    return _wire.as_int32(array, "pairs")


def match_pairs(
    name: str,
    /,
    pairs: ArrayLike | None = None,
    *,
    # generated: parameters MatchOptions -ratio_across_images -ratio_per_image
    norm: Norm = "l2",
    k: int | None = None,
    radius: float | None = None,
    ratio: float | None = None,
    cross_check: bool = False,
    # end generated
    verify: GeometricModel | None = None,
    # generated: parameters VerifyOptions -model
    threshold: float = 3,
    confidence: float = 0.999,
    max_iterations: int = 10000,
    min_inliers: int | None = None,
    # end generated
    counts_only: bool = False,
    min_matches: int = 0,
    start: int = 0,
) -> MatchPairsRequest:
    """Iterates over the matches within pairs of stored images, as `ocula.PairMatches`.

    `pairs` lists (query image, train image); the default is every i < j. The options are those of
    `match`, but `k` is always 1 by default. Pairs with fewer than `min_matches` are left out.

    With `verify`, each pair's matches are verified by that model, with the options of
    `Client.verify`. `counts_only` leaves the matches on the server.

    After an error, iterating again carries on where it stopped. To carry on in another process,
    give the iterator's `position` as `start`.
    """
    request = MatchPairsRequest()
    _wire.fill(
        request, collection=name, min_matches=min_matches, start=start, counts_only=counts_only
    )
    write_options(
        request.options,
        # generated: arguments MatchOptions -ratio_across_images -ratio_per_image
        norm=norm,
        k=k,
        radius=radius,
        ratio=ratio,
        cross_check=cross_check,
        # end generated
    )
    if verify is not None:
        write_options(
            request.verify,
            model=verify,
            # generated: arguments VerifyOptions -model
            threshold=threshold,
            confidence=confidence,
            max_iterations=max_iterations,
            min_inliers=min_inliers,
            # end generated
        )
    if pairs is not None:
        _wire.write_tensor(request.pairs, _as_pairs(pairs), "pairs")
    return request


def _read_pair(pair: Any, is_verified: bool) -> PairMatches:
    matches = read_matches(pair.matches) if pair.HasField("matches") else np.empty(0, MATCH_DTYPE)
    flags = _wire.read_tensor(pair.inliers) if pair.HasField("inliers") else np.empty(0)
    return PairMatches(
        pair.position,
        pair.query_image,
        pair.train_image,
        matches,
        pair.match_count,
        flags != 0 if is_verified else None,
        pair.inlier_count,
        as_matrix(pair.matrix),
        as_matrix(pair.plane),
        pair.plane_count,
    )


class PairCursor(_forks.ForkAware):
    """A place in a list of pairs, and the call that is reading from there. Not thread-safe."""

    def __init__(self, request: MatchPairsRequest) -> None:
        self._request = request
        self._position = request.start
        self._unread: deque[PairMatches] = deque()
        self._answered = request.start
        self._responses: Any = None
        super().__init__()

    @property
    def position(self) -> int:
        """Every pair before this position has been yielded, or left out."""
        return self._position if self._unread else self._answered

    def close(self) -> None:
        """Ends the call under way, as dropping the iterator does."""
        if self._responses is not None:
            cancel(self._responses)
        self._responses = None

    def _in_forked_child(self) -> None:
        # The child carries on from the same place with a call of its own.
        _forks.never_free(dict(vars(self)))
        self._responses = None

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def _call(self, channel: Any, caller: Caller) -> Any:
        self._request.start = self._answered
        start = channel.unary_stream(SERVICE + "MatchPairs", None, MatchPairsResponse.FromString)
        request = self._request.SerializeToString()
        self._responses = start(request, metadata=caller.metadata(request))
        return self._responses

    def _take_in(self, response: MatchPairsResponse) -> None:
        self._position, self._answered = self._answered, response.next_position
        is_verified = self._request.HasField("verify")
        self._unread.extend(_read_pair(pair, is_verified) for pair in response.pairs)

    def _next_unread(self) -> PairMatches:
        pair = self._unread.popleft()
        self._position = pair.position + 1
        return pair
