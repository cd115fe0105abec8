"""OpenCV 4's cascade detection, which OpenCV 5 lacks. It runs in a child process.

The scripts install it in a folder of its own. The tests use this module too.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.timing import median_ms

_PACKAGES = Path(sys.prefix, "opencv4")
# Where Debian's opencv-data puts its files.
DATA = Path(os.environ.get("OCULA_OPENCV_DATA", "/usr/share/opencv4"))


@dataclass(frozen=True)
class Detection:
    """A call of detectMultiScale2, with its keyword arguments."""

    cascade: Path
    image: Any
    options: dict[str, Any] = field(default_factory=dict)


def cascade_file(name: str) -> Path:
    """The path of one of OpenCV's cascades, such as frontalface_default or lbp_frontalface."""
    kind = "lbp" if name.startswith("lbp_") else "haar"
    return DATA / f"{kind}cascades/{kind}cascade_{name.removeprefix('lbp_')}.xml"


def is_installed() -> bool:
    """Whether the functions below can run."""
    return _PACKAGES.is_dir()


def detect(detections: Sequence[Detection]) -> list[tuple[Any, Any]]:
    """The boxes of each, and their numbers of candidates."""
    return _in_child(detections, timed=False)


def milliseconds(detection: Detection) -> float:
    """Its time on all cores."""
    return float(_in_child([detection], timed=True)[0])


def _in_child(detections: Sequence[Detection], *, timed: bool) -> list[Any]:
    jobs = [(str(each.cascade), each.image, each.options, timed) for each in detections]
    path = os.pathsep.join([str(_PACKAGES), str(Path(__file__).parents[1])])
    done = subprocess.run(
        [sys.executable, "-m", __name__],
        input=pickle.dumps(jobs),
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": path},
        check=True,
    )
    return list(pickle.loads(done.stdout))


def _run(cascade: str, image: Any, options: dict[str, Any], timed: bool) -> Any:
    cv2: Any = __import__("cv2")
    cv2.ocl.setUseOpenCL(False)
    classifier = cv2.CascadeClassifier(cascade)
    if timed:
        return median_ms(lambda: classifier.detectMultiScale2(image, **options))
    return classifier.detectMultiScale2(image, **options)


if __name__ == "__main__":
    pickle.dump([_run(*job) for job in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
