"""Runs one of OpenCV's samples without a screen or a camera, and records what it shows.

    python cv_samples.py KEYS SAMPLE [ARGUMENT...]

It runs the sample in each of the folders `plain` and `changed`, and pickles the pictures to
`shown`. The user of the stand-ins drags the mouse once, presses KEYS, and then Escape.
"""

import itertools
import os
import pickle
import runpy
import sys
import warnings
from pathlib import Path

import cv2
import numpy as np

ESCAPE = 27


class Screen:
    def __init__(self, keys):
        self.pictures = []
        self._keys = itertools.chain(map(ord, keys), itertools.repeat(ESCAPE))
        self._trackbars = {}
        self._on_mouse = None

    def imshow(self, window, picture):
        self.pictures.append(np.array(picture.get() if isinstance(picture, cv2.UMat) else picture))

    def waitKey(self, delay=0):  # noqa: N802
        on_mouse, self._on_mouse = self._on_mouse, None
        if on_mouse:
            on_mouse(cv2.EVENT_LBUTTONDOWN, 60, 50, 0, None)
            on_mouse(cv2.EVENT_MOUSEMOVE, 100, 90, cv2.EVENT_FLAG_LBUTTON, None)
            on_mouse(cv2.EVENT_LBUTTONUP, 100, 90, 0, None)
        return next(self._keys)

    def stand_ins(self):
        return {
            "imshow": self.imshow,
            "waitKey": self.waitKey,
            "createTrackbar": lambda name, _, value, *rest: self._trackbars.update({name: value}),
            "getTrackbarPos": lambda name, window: self._trackbars[name],
            "setMouseCallback": lambda window, callback: setattr(self, "_on_mouse", callback),
            "namedWindow": lambda *arguments: None,
            "destroyAllWindows": lambda: None,
            "getTickCount": lambda: 0,  # Samples draw their timings.
            "VideoCapture": Camera,
        }


class Camera:
    """It pans across a portrait."""

    def __init__(self, source):
        self._scene, self._frames = cv2.imread("../data/lena.jpg"), itertools.count()

    def isOpened(self):  # noqa: N802
        return True

    def get(self, what):
        return 0

    def read(self):
        step = next(self._frames)
        return True, self._scene[step : step + 240, 80 + 2 * step : 400 + 2 * step].copy()


def run(folder, keys, sample, *arguments):
    screen, loaded = Screen(keys), set(sys.modules)
    vars(cv2).update(screen.stand_ins())
    cv2.setRNGSeed(0)
    sys.argv, sys.path[0] = [sample, *arguments], str(folder)
    os.chdir(folder)
    runpy.run_path(sample, run_name="__main__")
    os.chdir("..")
    for name in set(sys.modules) - loaded:  # The samples import each other.
        if (folder / f"{name}.py").exists():
            del sys.modules[name]
    return screen.pictures


if __name__ == "__main__":
    import ocula.cv

    warnings.simplefilter("error", ocula.cv.FallbackWarning)
    cv2.ocl.setUseOpenCL(False)
    cv2.samples.addSamplesDataSearchPath(str(Path("data").resolve()))
    command = sys.argv[1:]
    shown = [run(Path(name).resolve(), *command) for name in ("plain", "changed")]
    Path("shown").write_bytes(pickle.dumps(shown))
