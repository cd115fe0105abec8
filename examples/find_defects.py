"""Plants flaws in a photograph, turns and shifts it, and finds them again.

python examples/find_defects.py PICTURE.jpg

The photograph ships with scikit-image. OpenCV makes the scan, and draws.
"""

from __future__ import annotations

import sys
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage import data

import ocula

Image = NDArray[Any]


def scan_of(reference: Image) -> Image:
    """A noisy, turned and shifted copy, with a spot, a chip and a scratch."""
    flawed = reference.copy()
    cv2.circle(flawed, (400, 90), 6, 60, -1)
    cv2.rectangle(flawed, (90, 300), (101, 308), 200, -1)
    cv2.line(flawed, (400, 380), (440, 420), 255, 3)
    turn = cv2.getRotationMatrix2D((230, 280), 6, 0.97)
    moved = cv2.warpAffine(flawed, turn, reference.shape[::-1])
    noise = np.random.default_rng(0).normal(0, 3, moved.shape)
    return np.asarray(np.clip(moved + noise, 0, 255), np.uint8)


def inspection(reference: ocula.Cached) -> ocula.Pipeline:
    """From a scan to the places where it differs from the reference."""
    p = ocula.Pipeline()
    scan = p.input("scan")
    aligned = p.warp(scan, p.register(scan, reference), border="replicate", coverage=True)
    change = p.absolute_difference(p.gaussian_blur(aligned, 5), p.gaussian_blur(reference, 5))
    inside = p.morphology(aligned["coverage"], "erode", ocula.rectangle(9, 9), border="constant")
    changed = p.bitwise_and(p.threshold(change, 40), inside)
    p.output(defects=p.components(changed, change, min_area=20), aligned=aligned["image"])
    return p


def main(picture_path: str) -> None:
    """Talks to $OCULA_SERVER."""
    reference = data.camera()
    scan = scan_of(reference)
    with ocula.Client() as client:
        outputs = client.run(inspection(ocula.Cached(reference)), scan)
    panels = [cv2.cvtColor(i, cv2.COLOR_GRAY2BGR) for i in (reference, scan, outputs["aligned"])]
    for x, y, width, height, area in (
        outputs["defects"].stats[["x", "y", "width", "height", "area"]].tolist()
    ):
        print(f"{area} pixels at ({x}, {y})")
        cv2.rectangle(panels[2], (x - 6, y - 6, width + 12, height + 12), (40, 40, 255), 3)
    picture = cv2.resize(np.hstack(panels), None, None, 0.6, 0.6, cv2.INTER_AREA)
    if not cv2.imwrite(picture_path, picture):
        sys.exit(f"cannot write {picture_path}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
