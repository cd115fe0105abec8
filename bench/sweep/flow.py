"""Around flow-hd."""

from __future__ import annotations

from typing import Any

from bench.sweep.series import HD, Size, enlarged, ladder, pictures, tenfold, variations
from ocula._call import Call
from ocula._operations.flow import flow


def _flow(size: Size = HD, dtype: str = "uint8", channels: int = 1, **options: Any) -> Call[Any]:
    return flow(*pictures(size, dtype, channels), **options)


def _layers_pixels(size: Size = HD, pyr_scale: float = 0.5, **_: Any) -> float:
    return size[0] * size[1] * sum(pyr_scale ** (2 * level) for level in range(6))


SERIES = (
    variations(
        "flow-kinds",
        _flow,
        [
            *({"size": size} for size in [(1918, 1078), (1921, 1081), (1080, 1920), (16000, 130)]),
            *({"dtype": dtype} for dtype in ("uint16", "float32")),
            {"channels": 3},
            {"poly_n": 7, "poly_sigma": 1.5},
            {"window": "gaussian"},
            {"fast_pyramids": True},
            {"pyr_scale": 0.8},
            {"grid": 4},
            {"confidence": True},
        ],
        _layers_pixels,
    ),
    ladder("flow-window", lambda side: _flow(win_size=side), (5, 13, 15, 21, 33, 63)),
    ladder("flow-gaussian", lambda side: _flow(win_size=side, window="gaussian"), (13, 21, 33, 63)),
    tenfold("flow", _flow, HD, enlarged(HD)),
)
