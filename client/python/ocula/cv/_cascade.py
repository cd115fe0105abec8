"""cv2's cascade classifier."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ocula._cascade import Cascade
from ocula._cascade_xml import parse_cascade
from ocula._errors import InvalidArgumentError
from ocula._results import Array
from ocula.cv import _opencv
from ocula.cv._client import get_client
from ocula.cv._conventions import Input, as_array, download, is_empty
from ocula.cv._fallback import hand_over, served_method
from ocula.cv._stand_in import StandIn

# What cv2 returns for a list: an array, or an empty tuple.
Found = Array | tuple[()]
Size = Sequence[int] | None


class CascadeClassifier(StandIn):
    """A Haar or LBP cascade. As in cv2, a file that cannot be opened leaves it empty."""

    def __init__(self, filename: str | os.PathLike[str] | None = None) -> None:
        self._unload("no file was loaded")
        if filename is not None:
            self._load(Path(filename))

    def load(self, filename: str | os.PathLike[str]) -> bool:
        """False if the file cannot be opened. One that only cv2 can read is left to cv2."""
        return self._load(Path(filename))

    def read(self, node: Any) -> bool:
        """Loads a cv2.FileNode. Its cascade is left to cv2."""
        self._unload("it was read from a FileNode")
        refusal = InvalidArgumentError("the server needs a cascade's XML file")
        return hand_over(
            "CascadeClassifier.read", refusal, lambda: bool(self._as_cv2().read(node)), depth=1
        )

    def empty(self) -> bool:
        """Whether no cascade is loaded."""
        return self._cascade is None and (self._twin is None or self._twin.empty())

    def isOldFormatCascade(self) -> bool:
        """Never, since those are converted as they are read, as in cv2."""
        return False

    @served_method
    def getFeatureType(self) -> int:
        """0 for Haar, and 1 for LBP."""
        return int(self._loaded().is_lbp)

    @served_method
    def getOriginalWindowSize(self) -> tuple[int, int]:
        """The (width, height) that it was trained at."""
        return self._loaded().window

    @served_method
    def detectMultiScale(
        self,
        image: Input,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Size = None,
        maxSize: Size = None,
    ) -> Found:
        """Rows of (x, y, width, height)."""
        return self._detect(image, scaleFactor, minNeighbors, minSize, maxSize)[0]

    @served_method
    def detectMultiScale2(
        self,
        image: Input,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Size = None,
        maxSize: Size = None,
    ) -> tuple[Found, Found]:
        """The same, and how many candidates each box stands for."""
        return self._detect(image, scaleFactor, minNeighbors, minSize, maxSize)

    @served_method
    def detectMultiScale3(
        self,
        image: Input,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Size = None,
        maxSize: Size = None,
        outputRejectLevels: bool = False,
    ) -> tuple[Found, Found, Found]:
        """The boxes and, with `outputRejectLevels`, their levels and weights, by OpenCV 4."""
        if outputRejectLevels:
            raise InvalidArgumentError("the server gives no reject levels or weights")
        return self._detect(image, scaleFactor, minNeighbors, minSize, maxSize)[0], (), ()

    def _detect(
        self, image: Input, scale_factor: float, min_neighbors: int, min_size: Size, max_size: Size
    ) -> tuple[Found, Found]:
        cascade = self._loaded()
        if is_empty(image := download(image)):
            return (), ()
        pixels = as_array(image, "image")
        # The server would warn of this, but it is usual in a search within boxes found earlier.
        if (
            pixels.dtype == np.uint8
            and pixels.ndim > 1
            and np.less(pixels.shape[1::-1], cascade.window).any()
        ):
            return (), ()
        # To cv2, one side of zero lifts the limit from both.
        is_limited = max_size is not None and all(max_size)
        boxes, counts = get_client().detect(
            pixels,
            cascade,
            scale_factor=scale_factor,
            min_neighbors=max(min_neighbors, 0),
            min_size=min_size,
            max_size=max_size if is_limited else None,
            neighbors=True,
        )
        return (boxes, counts) if len(boxes) else ((), ())

    def _unload(self, why: str) -> None:
        self._cascade: Cascade | None = None
        self._why_none = why
        # The file's name and contents, since it may be gone by the time that cv2 needs it.
        self._file: tuple[str, bytes] | None = None
        self._twin: Any = None

    def _load(self, path: Path) -> bool:
        self._unload(f"the server cannot use {path}")
        try:
            self._file = path.name, path.read_bytes()
            self._cascade = Cascade(parse_cascade(self._file[1], str(path)))
        except OSError as error:
            self._why_none = str(error)
        except InvalidArgumentError as error:
            hand_over("CascadeClassifier.load", error, self._as_cv2, depth=2)
        return not self.empty()

    def _loaded(self) -> Cascade:
        if self._cascade is None:
            state = "empty" if self.empty() else "cv2's"
            raise InvalidArgumentError(f"the classifier is {state}: {self._why_none}")
        return self._cascade

    def _as_cv2(self) -> Any:
        if self._twin is None:
            twin = _opencv.find().CascadeClassifier()
            if self._file is not None:
                with tempfile.TemporaryDirectory() as folder:
                    copy = Path(folder, self._file[0])
                    copy.write_bytes(self._file[1])
                    twin.load(str(copy))
            self._twin = twin
        return self._twin
