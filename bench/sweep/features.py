"""Around SIFT, ORB and verification."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from bench.sweep.series import HD, Size, enlarged, ladder, pictures, tenfold, variations
from ocula._call import Call
from ocula._operations.features import features
from ocula._operations.verify import verify


def _features(
    size: Size = HD, dtype: str = "uint8", channels: int = 1, **options: Any
) -> Call[Any]:
    """Larger frames repeat the usual one, so that they have as many keypoints for their area."""
    usual = pictures(HD, dtype, channels)[0]
    padding = [(0, max(size[1] - HD[1], 0)), (0, max(size[0] - HD[0], 0)), (0, 0)][: usual.ndim]
    return features(np.pad(usual, padding, "symmetric")[: size[1], : size[0]], **options)


def _verify(count: int = 2000, **options: Any) -> Call[Any]:
    """A quarter of the matches follow a shift, which every model can describe."""
    random = np.random.default_rng(1)
    points, others = (random.random((2, count, 2)) * HD).astype(np.float32)
    others[::4] = points[::4] + random.normal((40, 20), 0.7, points[::4].shape)
    return verify(points, others, **options)


_orb = partial(_features, method="orb", max_features=5000)
_KINDS: tuple[dict[str, Any], ...] = (
    {"size": (1919, 1079)},
    {"size": (1080, 1920)},
    {"dtype": "uint16"},
    {"dtype": "float32"},
    {"channels": 3},
)

SERIES = (
    variations(
        "sift-kinds",
        _features,
        [*_KINDS, {"max_features": 1000}, {"root": True}, {"contrast_threshold": 0.02}],
    ),
    ladder("sift-layers", lambda count: _features(octave_layers=count), (1, 2, 3, 4, 6)),
    ladder("sift-sigma", lambda sigma: _features(sigma=sigma), (1.2, 1.6, 2, 2.4, 3.2)),
    tenfold("sift", _features, HD, enlarged(HD)),
    variations("orb-kinds", _orb, [*_KINDS, {"fast_threshold": 5}, {"levels": 12}]),
    ladder("orb-features", lambda most: _orb(max_features=most), (2000, 5000, 20_000), float),
    tenfold("orb", _orb, HD, enlarged(HD)),
    variations(
        "verify-models",
        _verify,
        [{"model": model} for model in ("similarity", "affine", "fundamental")],
    ),
    tenfold("verify", _verify, 2000, 20_000),
)
