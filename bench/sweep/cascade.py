"""Around detect-hd."""

from __future__ import annotations

from typing import Any

from bench import opencv4
from bench.sweep.series import HD, Size, enlarged, pictures, tenfold, variations
from ocula._call import Call
from ocula._cascade import Cascade
from ocula._operations.cascade import detect


def _detect(
    size: Size = HD, channels: int = 1, cascade: str = "frontalface_default", **options: Any
) -> Call[Any]:
    image = pictures(size, "uint8", channels)[0]
    return detect(image, Cascade.load(opencv4.cascade_file(cascade)), **options)


def _windows(scale_factor: float = 1.1, **_: Any) -> float:
    return 1 / (1 - scale_factor**-2)


SERIES = (
    variations(
        "detect-kinds",
        _detect,
        [
            *({"size": size} for size in [(1918, 1078), (1080, 1920)]),
            {"channels": 3},
            *({"scale_factor": factor} for factor in (1.05, 1.3)),
            *({"cascade": name} for name in ("frontalface_alt2", "eye", "lbp_frontalface")),
        ],
        _windows,
    ),
    tenfold("detect", _detect, (960, 540), enlarged((960, 540))),
)
