"""The steps that join a pipeline's operations."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from bench.sweep.series import (
    HD,
    Size,
    enlarged,
    image_bytes,
    ladder,
    pictures,
    tenfold,
    variations,
)
from ocula import Pipeline, Value
from ocula._call import Call
from ocula._operations.components import components
from ocula._operations.options import Interpolation
from ocula._operations.pipeline import run

_Step = Callable[[Pipeline, Value], Value]
_STEPS: dict[str, _Step] = {
    "convert": lambda p, image: p.convert(image, scale=0.5),
    "difference": lambda p, image: p.absolute_difference(image, image),
    "blend": lambda p, image: p.add_weighted(image, image),
    "halve": lambda p, image: p.resize(image, scale=0.5, interpolation="area"),
    "resize": lambda p, image: p.resize(image, scale=2 / 3),
    "range": lambda p, image: p.in_range(image, 50, 150),
    "otsu": lambda p, image: p.threshold(image, "otsu"),
    "mean": lambda p, image: p.local_threshold(image, "mean"),
    "sauvola": lambda p, image: p.local_threshold(image, "sauvola"),
    "gaussian": lambda p, image: p.gaussian_blur(image, 15),
    "box": lambda p, image: p.box_blur(image, 15),
    "median": lambda p, image: p.median_blur(image, 3),
    "warp": lambda p, image: p.warp(image, [[0.9, 0.2, 5], [-0.2, 0.9, 7]]),
}


def _alone(step: _Step, size: Size = HD, dtype: str = "uint8", channels: int = 1) -> Call[Any]:
    pipeline = Pipeline()
    pipeline.output(step(pipeline, pipeline.input("image")))
    return run(pipeline, image=pictures(size, dtype, channels)[0])


def _resize(interpolation: Interpolation, scale: float) -> Call[Any]:
    return _alone(lambda p, image: p.resize(image, scale=scale, interpolation=interpolation))


def _pixels_moved(interpolation: str, scale: float) -> float:
    """Only shrinking by area reads every row."""
    rows_read = {"nearest": scale, "linear": 2 * scale, "area": 1}[interpolation]
    return min(rows_read, 1) + scale**2


def _sauvola(window: int) -> Call[Any]:
    return _alone(lambda p, image: p.local_threshold(image, "sauvola", window=window))


def _blur(name: str, size: int) -> Call[Any]:
    return _alone(lambda p, image: getattr(p, f"{name}_blur")(image, size))


def _warp(degrees: float = 0, scale: float = 1, channels: int = 1, **options: Any) -> Call[Any]:
    matrix = cv2.getRotationMatrix2D((HD[0] / 2, HD[1] / 2), degrees, scale)
    return _alone(lambda p, image: p.warp(image, matrix, **options), channels=channels)


def _components(shape: str = "photograph", size: Size = HD) -> Call[Any]:
    y, x = np.indices(size[::-1], np.int32)
    ring = np.minimum.reduce([x, y, x[:, ::-1], y[::-1]])
    masks = {
        "photograph": pictures(size, "uint8", 1)[0] > 128,
        "full": x >= 0,
        "spiral": (ring % 2 == 0) != ((x == ring) & (y == ring + 1)),
        "checkerboard": (x + y) % 2 == 0,
    }
    return components(masks[shape])


_KINDS = ({"size": (1919, 1079)}, {"dtype": "uint16"}, {"dtype": "float32"})

SERIES = (
    *(
        variations(f"step-{name}-kinds", partial(_alone, step), _KINDS, image_bytes(HD))
        for name, step in _STEPS.items()
    ),
    *(
        ladder(
            f"step-resize-{interpolation}",
            partial(_resize, interpolation),
            (0.1, 0.25, 0.3, 0.5, 0.7, 1.5, 2),
            partial(_pixels_moved, interpolation),
        )
        for interpolation in ("nearest", "linear", "area")
    ),
    variations(
        "components-shapes",
        _components,
        [{"shape": shape} for shape in ("full", "spiral", "checkerboard")],
    ),
    tenfold("components", lambda size: _components(size=size), HD, enlarged(HD)),
    *(
        ladder(f"step-{name}-size", partial(_blur, name), (3, 5, 7, 9, 15, 31, 63), float)
        for name in ("gaussian", "box", "median")
    ),
    variations(
        "step-warp-options",
        lambda degrees=10, **options: _warp(degrees, **options),
        [
            {"degrees": 90},
            {"scale": 0.5},
            {"channels": 3},
            {"interpolation": "nearest"},
            {"border": "reflect_101"},
        ],
        lambda channels=1, **_: channels,
    ),
    ladder("step-sauvola-window", _sauvola, (3, 15, 51, 151)),
    tenfold("step-grey", partial(_alone, Pipeline.grey, channels=3), HD, enlarged(HD)),
    *(
        tenfold(f"step-{name}", partial(_alone, step), HD, enlarged(HD))
        for name, step in _STEPS.items()
    ),
)
