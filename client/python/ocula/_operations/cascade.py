"""Detection with a cascade."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ocula import _wire
from ocula._call import SERVICE, Call, Results
from ocula._cascade import Cascade
from ocula._errors import InvalidArgumentError
from ocula._operations.geometry import write_size
from ocula._operations.images import ChannelOrder, channel_order_number
from ocula._wire import Input
from ocula.v1 import cascade_pb2


def detect(
    image: Input,
    cascade: Cascade,
    *,
    scale_factor: float = 1.1,
    min_neighbors: int = 3,
    min_size: int | Sequence[int] | None = None,
    max_size: int | Sequence[int] | None = None,
    channel_order: ChannelOrder = "bgr",
    neighbors: bool = False,
    timeout: float | None = None,
) -> Call[Any]:
    """Finds objects in a grey or colour uint8 image, as cv2's detectMultiScale.

    Boxes grow from the cascade's window by `scale_factor`, within `min_size` and `max_size`, each
    (width, height). Similar candidates become one box if there are more than `min_neighbors` of
    them, and 0 returns the candidates themselves.

    Returns int32 [count, 4]: x, y, width and height, with the box of the most candidates first.
    With `neighbors`, it returns a pair of that and those numbers of candidates.
    """
    if not isinstance(cascade, Cascade):
        raise InvalidArgumentError(
            f"cascade is a {type(cascade).__name__}; it must come from ocula.Cascade.load"
        )
    request = cascade_pb2.DetectRequest()
    _wire.write_input(request.image, image, "image")
    _wire.fill(
        request.options,
        scale_factor=scale_factor,
        min_neighbors=min_neighbors,
        channel_order=channel_order_number(channel_order),
    )
    write_size(request.options.min_size, min_size, "min_size")
    write_size(request.options.max_size, max_size, "max_size")
    if cascade.resends.take_one():
        request.cascade.CopyFrom(cascade.message)
    else:
        request.cascade_hash = cascade.hash

    def send_cascade(*, was_missed: bool = False) -> None:
        if was_missed:
            cascade.resends.note_miss()
        request.cascade.CopyFrom(cascade.message)

    results = Results(("boxes", "neighbors") if neighbors else ("boxes",))
    return Call(
        SERVICE + "Detect",
        request,
        cascade_pb2.DetectResponse,
        results.read,
        timeout,
        results=results,
        send_cascade=send_cascade,
    )
