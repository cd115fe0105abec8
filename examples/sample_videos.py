"""Makes the two videos of the tutorials, from photographs that ship with scikit-image.

python examples/sample_videos.py FOLDER

In belt.mp4, three coins cross a still scene. In shaky.mp4, an unsteady camera pans across one.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray
from skimage import data

Image = NDArray[Any]

SIZE = (480, 320)
FRAMES = 75


def belt() -> Iterator[Image]:
    """The coins enter after a second, each in its own lane and at its own speed."""
    scene = cv2.cvtColor(data.gravel()[: SIZE[1], : SIZE[0]] // 3 + 20, cv2.COLOR_GRAY2BGR)
    coin = data.coins()[100:148, 182:230, None] // 2 * np.array([0.6, 0.9, 1]) + (40, 100, 125)
    disk = cv2.circle(np.zeros((48, 48), np.uint8), (24, 24), 20, 255, -1)
    stamp = np.dstack([coin.astype(np.uint8), disk])
    for index in range(FRAMES):
        frame = scene.copy()
        for lane, speed in enumerate((6, 9, 7)):
            place = np.array([[1, 0, (index - 25) * speed - 48], [0, 1, 40 + 95 * lane]], float)
            moved = cv2.warpAffine(stamp, place, SIZE)
            np.copyto(frame, moved[..., :3], where=moved[..., 3:] > 0)
        yield frame


def shaky() -> Iterator[Image]:
    """It jumps by a few pixels, and turns by a fraction of a degree."""
    scene, random = data.stereo_motorcycle()[0][..., ::-1], np.random.default_rng(0)
    for index in range(FRAMES):
        view: Image = cv2.getRotationMatrix2D((370, 250), random.normal(0, 0.4), 1)
        view[:, 2] -= random.normal((100 + 0.3 * index, 90), 3)
        yield cv2.warpAffine(scene, view, SIZE)


def write(path: Path, frames: Iterable[Image]) -> None:
    """As H.264, at 25 frames a second."""
    with av.open(path, "w") as container:
        stream: Any = container.add_stream("libx264", 25, options={"preset": "veryfast"})
        stream.width, stream.height = SIZE
        stream.thread_count = 1  # Otherwise the pixels depend on how many cores there are.
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "bgr24")))
        container.mux(stream.encode(None))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write(Path(sys.argv[1], "belt.mp4"), belt())
    write(Path(sys.argv[1], "shaky.mp4"), shaky())
