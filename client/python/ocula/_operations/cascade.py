"""Detection with a cascade."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ocula import _contents, _wire
from ocula._call import SERVICE, Call, Results
from ocula._cascade import Cascade
from ocula._errors import InvalidArgumentError
from ocula._operations.options import ChannelOrder, write_options
from ocula._wire import Input
from ocula.v1 import cascade_pb2


def detect(
    image: Input,
    cascade: Cascade,
    *,
    # generated: parameters DetectOptions
    scale_factor: float = 1.1,
    min_neighbors: int = 3,
    min_size: int | Sequence[int] | None = (0, 0),
    max_size: int | Sequence[int] | None = (0, 0),
    channel_order: ChannelOrder = "bgr",
    # end generated
    neighbors: bool = False,
    timeout: float | None = None,
) -> Call[Any]:
    """Finds objects in a grey or colour uint8 image, as cv2's detectMultiScale.

    Returns int32 [count, 4]: x, y, width and height, with the box of the most candidates first.
    With `neighbors`, it returns a pair of that and those numbers of candidates.

    Options, generated from DetectOptions:

    - `scale_factor`: Each size of box that is tried is this many times the last. The first is the
      cascade's window. From 1.001 to 1000.
    - `min_neighbors`: Similar candidates become one box, their mean, if there are more of them than
      this, and 0 returns the candidates themselves. At least 0.
    - `min_size`: Boxes that are narrower or lower are not tried. If the two limits leave no size,
      the one nearest to this is tried, with a warning. Each side at least 0, in pixels.
    - `max_size`: Boxes that are wider or higher are not tried. Each side is at least that of
      min_size, or 0 for no limit. In pixels.
    - `channel_order`: The order of colour channels, for turning them grey.
    """
    if not isinstance(cascade, Cascade):
        raise InvalidArgumentError(
            f"cascade is a {type(cascade).__name__}; it must come from ocula.Cascade.load"
        )
    request = cascade_pb2.DetectRequest()
    _wire.write_input(request.image, image, "image")
    write_options(
        request.options,
        # generated: arguments DetectOptions
        scale_factor=scale_factor,
        min_neighbors=min_neighbors,
        min_size=min_size,
        max_size=max_size,
        channel_order=channel_order,
        # end generated
    )
    if _contents.try_to_name(cascade):
        request.cascade_hash = cascade.hash
    else:
        request.cascade.CopyFrom(cascade.message)
    results = Results(("boxes", "neighbors") if neighbors else ("boxes",))
    return Call(
        SERVICE + "Detect",
        request,
        cascade_pb2.DetectResponse,
        results.read,
        timeout,
        results=results,
    )
