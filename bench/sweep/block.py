"""Around block-hd."""

from __future__ import annotations

from typing import Any

from bench.sweep.series import HD, Size, enlarged, ladder, pictures, tenfold, variations
from ocula._call import Call
from ocula._operations.flow import block_flow


def _blocks(size: Size = HD, channels: int = 1, **options: Any) -> Call[Any]:
    return block_flow(*pictures(size, "uint8", channels), **options)


def _differences(block: int = 16, shift: int = 8, max_range: int = 16, **_: Any) -> float:
    return (block * (2 * max_range + 1) / shift) ** 2


SERIES = (
    variations(
        "block-kinds",
        _blocks,
        [
            {"size": (1918, 1078)},
            {"channels": 3},
            *({"block": side} for side in (8, 15, 17, 32)),
            *({"shift": step} for step in (4, 7, 16)),
        ],
        _differences,
    ),
    ladder(
        "block-range",
        lambda reach: _blocks(max_range=reach),
        (4, 8, 15, 16, 17, 32),
        lambda reach: _differences(max_range=reach),
    ),
    tenfold("block", _blocks, (640, 360), enlarged((640, 360))),
)
