"""What to return of a flow field, for both methods and for streams."""

from __future__ import annotations

from functools import partial
from typing import Any

from numpy.typing import DTypeLike

from ocula import _wire
from ocula._call import Results
from ocula._errors import InvalidArgumentError
from ocula._operations.geometry import as_points, as_rectangles
from ocula._results import REGION_DTYPE, Array
from ocula._sources import Source
from ocula._wire import Input
from ocula.v1 import flow_result_pb2


def write_options(
    message: flow_result_pb2.FlowResultOptions,
    *,
    dtype: DTypeLike | None,
    grid: int | None,
    points: Input | None,
    regions: Input | None,
    speed_threshold: float,
    **flags: bool,
) -> None:
    """Fills in the result options. `flags` are `confidence` or `cost`."""
    if sum(layout is not None for layout in (grid, points, regions)) > 1:
        raise InvalidArgumentError("give only one of grid, points and regions")
    _wire.fill(message, vector_type=_wire.element_type(dtype, "dtype"), grid=grid, **flags)
    if points is not None:
        _wire.write_input(message.points, points, "points", partial(as_points, field="points"))
    if regions is None:
        return
    _wire.fill(message.regions, speed_threshold=speed_threshold)
    if isinstance(regions, Source):
        regions.write(message.regions.rectangles)
    else:
        for x, y, width, height in as_rectangles(regions, "regions").tolist():
            message.regions.rects.add(x=x, y=y, width=width, height=height)


def _as_records(statistics: Array, *rest: Array) -> Any:
    records = statistics.view(REGION_DTYPE).reshape(-1)
    return (records, *rest) if rest else records


def results_of(options: flow_result_pb2.FlowResultOptions) -> Results:
    """The vectors or statistics, paired with the confidence or cost if there is one."""
    extras = [name for name in ("confidence", "cost") if getattr(options, name)]
    if options.HasField("regions"):
        return Results(("statistics", *extras), _as_records)
    return Results(("flow", *extras))
