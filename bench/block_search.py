"""Block matching's definition for one block, since OpenCV has no CPU version to check against."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ocula._results import Array


def _rings(reach: int) -> Array:
    """Every (x, y) step in visiting order, from (0, 0) outwards."""
    steps = [(0, 0)]
    for r in range(1, reach + 1):
        side = range(1 - r, r + 1)
        steps += [(i, -r) for i in side] + [(r, i) for i in side]
        steps += [(-i, r) for i in side] + [(-r, -i) for i in side]
    return np.array(steps)


def block_vector(first: Array, second: Array, x: int, y: int, side: int, reach: int) -> Array:
    """The motion of the square block at (x, y), with the default levels and no starting offset."""
    windows = sliding_window_view(second, (side, side))
    steps = _rings(reach)
    places = steps + np.array([x, y])
    inside = ((places >= 0) & (places < windows.shape[1::-1])).all(axis=1)
    steps, places = steps[inside], places[inside]
    block = first[y : y + side, x : x + side].astype(np.int16)
    costs = abs(windows[places[:, 1], places[:, 0]] - block).mean(axis=(1, 2))
    if costs[0] <= 2 or costs.min() > 128:
        return np.zeros(2, np.float32)
    chosen = steps[costs < 2][:1] if costs.min() < 2 else steps[costs == costs.min()]
    return np.asarray(chosen.mean(axis=0), np.float32)
