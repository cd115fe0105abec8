"""cv2's cascade classifier."""

from __future__ import annotations

import os
from collections.abc import Sequence

from numpy.typing import ArrayLike

from ocula._cascade import Cascade
from ocula._errors import InvalidArgumentError
from ocula._results import Array
from ocula.cv._shared import get_client

# What cv2 returns for a list: an array, or an empty tuple.
Found = Array | tuple[()]


class CascadeClassifier:
    """A Haar or LBP cascade. As in cv2, a file that cannot be opened leaves it empty."""

    def __init__(self, filename: str | os.PathLike[str] | None = None) -> None:
        self._cascade: Cascade | None = None
        self._why_empty = "no file was loaded"
        if filename is not None:
            self.load(filename)

    def load(self, filename: str | os.PathLike[str]) -> bool:
        """False if the file cannot be opened. One that is no cascade raises."""
        self._cascade, self._why_empty = None, f"{filename} was refused"
        try:
            self._cascade = Cascade.load(filename)
        except OSError as error:
            self._why_empty = str(error)
        return not self.empty()

    def empty(self) -> bool:
        """Whether no cascade is loaded."""
        return self._cascade is None

    def isOldFormatCascade(self) -> bool:
        """Never, since those are converted as they are read, as in cv2."""
        return False

    def getFeatureType(self) -> int:
        """0 for Haar, and 1 for LBP."""
        return int(self._loaded().is_lbp)

    def getOriginalWindowSize(self) -> tuple[int, int]:
        """The (width, height) that it was trained at."""
        return self._loaded().window

    def detectMultiScale(
        self,
        image: ArrayLike,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Sequence[int] | None = None,
        maxSize: Sequence[int] | None = None,
    ) -> Found:
        """Rows of (x, y, width, height)."""
        return self.detectMultiScale2(image, scaleFactor, minNeighbors, flags, minSize, maxSize)[0]

    def detectMultiScale2(
        self,
        image: ArrayLike,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Sequence[int] | None = None,
        maxSize: Sequence[int] | None = None,
    ) -> tuple[Found, Found]:
        """The same, and how many candidates each box stands for."""
        # To cv2, one side of zero lifts the limit from both.
        is_limited = maxSize is not None and all(maxSize)
        boxes, counts = get_client().detect(
            image,
            self._loaded(),
            scale_factor=scaleFactor,
            min_neighbors=max(minNeighbors, 0),
            min_size=minSize,
            max_size=maxSize if is_limited else None,
            neighbors=True,
        )
        return (boxes, counts) if len(boxes) else ((), ())

    def _loaded(self) -> Cascade:
        if self._cascade is None:
            raise InvalidArgumentError(f"the classifier is empty: {self._why_empty}")
        return self._cascade
