"""What to return of a flow field, for both methods and for streams."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ocula import _wire
from ocula._call import Results
from ocula._errors import InvalidArgumentError
from ocula._operations.geometry import as_rectangles
from ocula._results import REGION_DTYPE, Array
from ocula.v1 import flow_result_pb2


def _as_points(value: ArrayLike) -> Array:
    """Takes one point, a list of them, or OpenCV's [count, 1, 2]."""
    array = _wire.as_array(value, "points")
    if array.size and array.shape[-1:] != (2,):
        raise InvalidArgumentError(f"points has shape {array.shape}; each must be (x, y)")
    return array.reshape(-1, 2).astype(np.float32)


def write_options(
    message: flow_result_pb2.FlowResultOptions,
    *,
    dtype: DTypeLike | None,
    grid: int | None,
    points: ArrayLike | None,
    regions: ArrayLike | None,
    speed_threshold: float,
    **flags: bool,
) -> None:
    """Fills in the result options. `flags` are `confidence` or `cost`."""
    if sum(layout is not None for layout in (grid, points, regions)) > 1:
        raise InvalidArgumentError("give only one of grid, points and regions")
    _wire.fill(message, vector_type=_wire.element_type(dtype, "dtype"), grid=grid, **flags)
    if points is not None:
        _wire.write_tensor(message.points, _as_points(points), "points")
    if regions is not None:
        _wire.fill(message.regions, speed_threshold=speed_threshold)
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
