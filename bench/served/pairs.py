"""Matching all pairs of a collection's images, from Python."""

from __future__ import annotations

import time

import cv2
import numpy as np

from bench.served.rig import Outcome, Rig
from ocula._results import Array

_ROWS = 8000
_RATIO = 0.8
_TARGET_PAIRS_PER_SECOND = 2500


def _views(count: int) -> list[Array]:
    """Noisy views of a quarter of one scene's features, so that a pair has some 2,000 matches."""
    random = np.random.default_rng(1)
    scene = random.integers(0, 144, (4 * _ROWS, 128), np.uint8)
    return [
        (random.permutation(scene)[:_ROWS] + random.integers(0, 17, (_ROWS, 128), np.uint8)).astype(
            np.float32
        )
        for _ in range(count)
    ]


def _opencv_matches(query: Array, train: Array) -> list[tuple[int, int, float]]:
    mutual = {match.queryIdx for match in cv2.BFMatcher(crossCheck=True).match(query, train)}
    return [
        (best.queryIdx, best.trainIdx, best.distance)
        for best, second in cv2.BFMatcher().knnMatch(query, train, k=2)
        if best.distance < _RATIO * second.distance and best.queryIdx in mutual
    ]


def all_pairs(rig: Rig) -> Outcome:
    """The time includes loading the images from the database onto the device."""
    images = _views(rig.images)
    total = rig.images * (rig.images - 1) // 2
    sizes, checked = [], []
    with rig.server() as server, server.client() as client:
        collection = client.create_collection("views")
        for image in images:
            collection.add(image)
        start = time.perf_counter()
        for pair in collection.match_pairs(ratio=_RATIO, cross_check=True):
            sizes.append(len(pair.matches))
            if pair.position in (0, total // 2, total - 1):
                checked.append(pair)
        rate = len(sizes) / (time.perf_counter() - start)

    right = len(sizes) == total and all(
        pair.matches[["query", "train", "distance"]].tolist()
        == _opencv_matches(images[pair.query_image], images[pair.train_image])
        for pair in checked
    )
    return Outcome(
        [f"{rate:.0f} pairs/s among {rig.images} images, with {np.mean(sizes):.0f} matches each"],
        f"{_TARGET_PAIRS_PER_SECOND} pairs/s",
        met=rate >= _TARGET_PAIRS_PER_SECOND,
        right=right,
    )
