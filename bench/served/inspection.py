"""A whole inspection: a scan goes in, and a table of its defects comes out."""

from __future__ import annotations

import statistics
import time

import cv2
import numpy as np

import ocula
from bench.served.rig import Outcome, Rig
from bench.workload import SIZE_4K, frames
from ocula._results import Array

_TARGET = 50
_FEATURES = 8000
_DEFECTS = [(700, 500), (2900, 900), (1800, 1500)]


def _scan(golden: Array) -> Array:
    """It shows more than the reference does, turned and shifted."""
    flawed = golden.copy()
    for x, y in _DEFECTS:
        cv2.circle(flawed, (x, y), 9, 255 if golden[y, x] < 128 else 0, -1)
    turn = cv2.getRotationMatrix2D((1900, 1100), 1.5, 0.94)
    return cv2.warpAffine(flawed, turn, SIZE_4K, borderMode=cv2.BORDER_REPLICATE)


def _pipeline(golden: ocula.Cached) -> ocula.Pipeline:
    p = ocula.Pipeline()
    scan = p.input("scan")
    aligned = p.warp(scan, p.register(scan, golden, "homography"))
    change = p.absolute_difference(p.gaussian_blur(aligned, 5), p.gaussian_blur(golden, 5))
    p.output(defects=p.components(p.morphology(p.threshold(change, 40), "open"), min_area=20))
    return p


class _OpenCv:
    """The same steps, with what depends only on the reference done once."""

    def __init__(self, golden: Array) -> None:
        self._sift = cv2.SIFT.create(_FEATURES)
        self._keypoints, self._rows = self._sift.detectAndCompute(golden, None)
        self._blurred = cv2.GaussianBlur(golden, (5, 5), 0)

    def defects(self, scan: Array) -> Array:
        """Their centres."""
        keypoints, rows = self._sift.detectAndCompute(scan, None)
        nearest = cv2.BFMatcher().knnMatch(rows, self._rows, 2)
        good = [best for best, second in nearest if best.distance < 0.8 * second.distance]
        points = np.array([keypoints[each.queryIdx].pt for each in good])
        others = np.array([self._keypoints[each.trainIdx].pt for each in good])
        matrix = cv2.findHomography(points, others, cv2.USAC_MAGSAC, 3)[0]
        aligned = cv2.GaussianBlur(cv2.warpPerspective(scan, matrix, SIZE_4K), (5, 5), 0)
        mask = cv2.threshold(cv2.absdiff(aligned, self._blurred), 40, 255, cv2.THRESH_BINARY)[1]
        opened = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        _, _, stats, centers = cv2.connectedComponentsWithStats(opened)
        return np.asarray(centers[1:][stats[1:, cv2.CC_STAT_AREA] >= 20])


def _are_the_defects(centers: Array) -> bool:
    return centers.shape == (len(_DEFECTS), 2) and bool(abs(centers - _DEFECTS).max() < 3)


def inspect(rig: Rig) -> Outcome:
    """From Python, with default settings."""
    golden = frames(*SIZE_4K)[0]
    scan, pipeline, opencv = _scan(golden), _pipeline(ocula.Cached(golden)), _OpenCv(golden)
    with rig.server() as server, server.client() as client:
        milliseconds = rig.median_ms(lambda: client.run(pipeline, scan))
        stats = client.run(pipeline, scan)["defects"].stats
        report = client.last_report
    assert report is not None
    times = []
    for _ in range(3):
        start = time.perf_counter()
        theirs = opencv.defects(scan)
        times.append(1000 * (time.perf_counter() - start))
    ratio = statistics.median(times) / milliseconds
    ours = np.column_stack([stats["center_x"], stats["center_y"]])
    return Outcome(
        [
            f"{milliseconds:.2f} ms; OpenCV {statistics.median(times):.0f} ms; {ratio:.0f}x",
            f"upload {1000 * report.upload_time:.2f}, compute {1000 * report.compute_time:.2f} and "
            f"download {1000 * report.download_time:.2f} ms",
        ],
        f"{_TARGET}x",
        met=ratio >= _TARGET,
        right=_are_the_defects(ours) and _are_the_defects(theirs),
    )
