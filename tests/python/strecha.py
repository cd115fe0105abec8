"""The surveyed cameras of the fountain-P11 photographs."""

from dataclasses import dataclass

import numpy as np

from harness import data_path


def photos():
    return sorted(data_path("strecha/fountain-P11/images").glob("*.jpg"))


@dataclass
class Camera:
    intrinsics: np.ndarray
    to_world: np.ndarray
    centre: np.ndarray

    @classmethod
    def of(cls, name):
        rows = np.loadtxt(data_path(f"strecha/fountain-P11/cameras/{name}.camera"), max_rows=8)
        return cls(rows[:3], rows[4:7], rows[7])

    def fundamental_to(self, other):
        rays, other_rays = (
            each.to_world @ np.linalg.inv(each.intrinsics) for each in (self, other)
        )
        return other_rays.T @ np.cross(np.eye(3), other.centre - self.centre) @ rays
