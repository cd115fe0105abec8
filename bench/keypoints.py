"""Whether features are cv2's, within the manual's tolerances."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from scipy.spatial import KDTree

import ocula
from ocula._results import Array


@dataclass(frozen=True)
class Agreement:
    """The lower share of either side's keypoints that pair up, and the pairs' descriptors."""

    paired: float
    ours: Array
    theirs: Array

    @property
    def within_one(self) -> float:
        """The share of pairs whose elements all differ by at most 1."""
        return float(np.mean(abs(self.ours.astype(int) - self.theirs).max(axis=1) <= 1))

    @property
    def mean_bits(self) -> float:
        """How many bits a pair differs by."""
        return float(
            np.unpackbits((self.ours ^ self.theirs).astype(np.uint8), axis=1).sum(axis=1).mean()
        )

    def __bool__(self) -> bool:
        if self.ours.shape[1] == 32:
            return self.paired >= 0.98 and self.mean_bits < 1
        return self.paired >= 0.99 and self.within_one >= 0.99


def _in_tolerances(keypoints: Array) -> Array:
    turn = np.radians(keypoints["angle"])
    place = [keypoints["x"] / 0.1, keypoints["y"] / 0.1, np.log(keypoints["size"]) / 0.01]
    return np.stack([*place, np.degrees(np.cos(turn)), np.degrees(np.sin(turn))], axis=1)


def agreement(ours: ocula.Features, keypoints: Any, descriptors: Array) -> Agreement:
    """Keypoints pair up within 0.1 pixels, 1% of their size and 1 degree."""
    theirs = ocula.Features(keypoints, descriptors.astype(np.uint8), ours.size)
    first, second = _in_tolerances(ours.keypoints), _in_tolerances(theirs.keypoints)
    distances, nearest = KDTree(second).query(first)
    is_paired = distances <= 1
    paired = float(min(is_paired.mean(), np.mean(KDTree(first).query(second)[0] <= 1)))
    return Agreement(paired, ours.descriptors[is_paired], theirs.descriptors[nearest[is_paired]])


def transfer_error(matrix: Array, truth: Array, size: tuple[int, int]) -> float:
    """The mean distance between where two homographies take a grid over the first image."""
    grid = np.mgrid[0 : size[0] : 10j, 0 : size[1] : 10j].reshape(2, 1, -1).T
    moved = [cv2.perspectiveTransform(grid, each) for each in (matrix, truth)]
    return float(np.linalg.norm(moved[0] - moved[1], axis=2).mean())
