"""cv2's connected components and median blur."""

from __future__ import annotations

import numpy as np

from ocula._errors import InvalidArgumentError
from ocula._operations.components import Blobs
from ocula._pipeline import Pipeline
from ocula._results import Array
from ocula.cv import _constants
from ocula.cv._client import get_client
from ocula.cv._conventions import (
    Input,
    Output,
    as_array,
    as_matrix,
    deliver,
    is_finite,
    require_numbers,
    translate,
)
from ocula.cv._fallback import prefer_cv2, served

_LABEL_TYPES = {_constants.CV_32S: "int32", _constants.CV_16U: "uint16"}


def _label(image: Input, connectivity: int, ltype: int, *, has_stats: bool) -> tuple[Blobs, Array]:
    """The components with the background first, and their labels in cv2's type."""
    require_numbers(connectivity=connectivity)
    dtype = translate(_LABEL_TYPES, ltype, "ltype")
    mask = as_array(as_matrix(image), "image")
    if mask.dtype.char not in "Bb":
        raise InvalidArgumentError(f"image holds {mask.dtype}; it must hold uint8 or int8")
    blobs = get_client().components(
        mask.view(np.uint8),
        connectivity=connectivity,
        background=True,
        labels=True,
        stats=has_stats,
    )
    assert blobs.labels is not None
    if blobs.count > np.iinfo(dtype).max:
        raise InvalidArgumentError(f"image has {blobs.count} labels, which do not fit {dtype}")
    return blobs, blobs.labels.astype(dtype, copy=False)


@served
def connectedComponents(
    image: Input, labels: Output = None, connectivity: int = 8, ltype: int = _constants.CV_32S
) -> tuple[int, Array]:
    """The number of labels, with the background's, and each pixel's."""
    blobs, found = _label(image, connectivity, ltype, has_stats=False)
    return blobs.count, deliver(found, labels, image)


@served
def connectedComponentsWithStats(
    image: Input,
    labels: Output = None,
    stats: Output = None,
    centroids: Output = None,
    connectivity: int = 8,
    ltype: int = _constants.CV_32S,
) -> tuple[int, Array, Array, Array]:
    """The same, and then each label's box and area, and its centre."""
    blobs, found = _label(image, connectivity, ltype, has_stats=True)
    rows = blobs.stats
    assert rows is not None
    if not rows["area"][0]:
        prefer_cv2("image has no background, which cv2 describes in its own way")
    boxes = np.stack([rows[name] for name in ("x", "y", "width", "height", "area")], axis=1)
    centres = np.stack([rows["center_x"], rows["center_y"]], axis=1)
    return (
        blobs.count,
        deliver(found, labels, image),
        deliver(boxes, stats, image),
        deliver(centres, centroids, image),
    )


@served
def medianBlur(src: Input, ksize: int, dst: Output = None) -> Array:
    """The median of the square around each pixel."""
    pixels = as_array(as_matrix(src), "src")
    if pixels.dtype.char not in "BHhf":
        raise InvalidArgumentError(
            f"src holds {pixels.dtype}; it must be uint8, 16 bits or float32"
        )
    if not is_finite(pixels):
        prefer_cv2("src has NaN or infinity")
    pipeline = Pipeline()
    pipeline.output(median=pipeline.median_blur(pipeline.input("src"), ksize))
    return deliver(get_client().run(pipeline, pixels)["median"], dst, src)
