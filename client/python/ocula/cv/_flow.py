"""cv2's Farneback flow."""

from __future__ import annotations

from typing import Any

from ocula._errors import InvalidArgumentError
from ocula._results import Array
from ocula.cv import _opencv
from ocula.cv._client import get_client
from ocula.cv._constants import OPTFLOW_FARNEBACK_GAUSSIAN, OPTFLOW_USE_INITIAL_FLOW
from ocula.cv._conventions import (
    Input,
    Output,
    as_array,
    deliver,
    is_finite,
    require_numbers,
)
from ocula.cv._fallback import prefer_cv2, served, served_method
from ocula.cv._stand_in import StandIn

# cv2's treatment of the borders departs from the formula in a frame with a shorter side.
_LEAST_SIDE = 10


def _flow(prev: Input, next: Input, flow: Output, flags: int, **options: Any) -> Array:
    require_numbers(**options)
    first, second = as_array(prev, "prev"), as_array(next, "next")
    start = None
    if flags & OPTFLOW_USE_INITIAL_FLOW:
        if flow is None:
            raise InvalidArgumentError("flags has OPTFLOW_USE_INITIAL_FLOW, but flow is None")
        start = as_array(flow, "flow")
    is_gaussian = flags & OPTFLOW_FARNEBACK_GAUSSIAN
    if min(first.shape[:2], default=0) < _LEAST_SIDE:
        prefer_cv2(f"prev has a side under {_LEAST_SIDE} pixels")
    if options["win_size"] == 1 and not is_gaussian:
        prefer_cv2("the window is a box of one pixel")
    if not all(is_finite(each) for each in (first, second, start) if each is not None):
        prefer_cv2("a frame or the initial flow has NaN or infinity")
    result = get_client().flow(
        first,
        second,
        window="gaussian" if is_gaussian else "box",
        intensity_scale=1,
        initial_flow=start,
        **options,
    )
    return deliver(result, flow, prev, next)


@served
def calcOpticalFlowFarneback(
    prev: Input,
    next: Input,
    flow: Output,
    pyr_scale: float,
    levels: int,
    winsize: int,
    iterations: int,
    poly_n: int,
    poly_sigma: float,
    flags: int,
) -> Array:
    """Dense optical flow by Farneback's method."""
    return _flow(
        prev,
        next,
        flow,
        flags,
        pyr_scale=pyr_scale,
        levels=levels,
        win_size=winsize,
        iterations=iterations,
        poly_n=poly_n,
        poly_sigma=poly_sigma,
    )


class FarnebackOpticalFlow(StandIn):
    """`calcOpticalFlowFarneback` with its options kept. As in cv2, arrays ignore `fastPyramids`."""

    def __init__(self, **options: Any) -> None:
        self._options = options

    @classmethod
    def create(
        cls,
        numLevels: int = 5,
        pyrScale: float = 0.5,
        fastPyramids: bool = False,
        winSize: int = 13,
        numIters: int = 10,
        polyN: int = 5,
        polySigma: float = 1.1,
        flags: int = 0,
    ) -> FarnebackOpticalFlow:
        """Makes one. cv2 has no other way to."""
        return cls(
            numLevels=numLevels,
            pyrScale=pyrScale,
            fastPyramids=fastPyramids,
            winSize=winSize,
            numIters=numIters,
            polyN=polyN,
            polySigma=polySigma,
            flags=flags,
        )

    @served_method
    def calc(self, I0: Input, I1: Input, flow: Output) -> Array:
        """The flow from `I0` to `I1`."""
        return _flow(
            I0,
            I1,
            flow,
            self.getFlags(),
            pyr_scale=self.getPyrScale(),
            levels=self.getNumLevels(),
            win_size=self.getWinSize(),
            iterations=self.getNumIters(),
            poly_n=self.getPolyN(),
            poly_sigma=self.getPolySigma(),
        )

    def collectGarbage(self) -> None:
        """Does nothing, as no buffers are kept."""

    def getNumLevels(self) -> int:
        return int(self._options["numLevels"])

    def setNumLevels(self, numLevels: int) -> None:
        self._options["numLevels"] = numLevels

    def getPyrScale(self) -> float:
        return float(self._options["pyrScale"])

    def setPyrScale(self, pyrScale: float) -> None:
        self._options["pyrScale"] = pyrScale

    def getFastPyramids(self) -> bool:
        return bool(self._options["fastPyramids"])

    def setFastPyramids(self, fastPyramids: bool) -> None:
        self._options["fastPyramids"] = fastPyramids

    def getWinSize(self) -> int:
        return int(self._options["winSize"])

    def setWinSize(self, winSize: int) -> None:
        self._options["winSize"] = winSize

    def getNumIters(self) -> int:
        return int(self._options["numIters"])

    def setNumIters(self, numIters: int) -> None:
        self._options["numIters"] = numIters

    def getPolyN(self) -> int:
        return int(self._options["polyN"])

    def setPolyN(self, polyN: int) -> None:
        self._options["polyN"] = polyN

    def getPolySigma(self) -> float:
        return float(self._options["polySigma"])

    def setPolySigma(self, polySigma: float) -> None:
        self._options["polySigma"] = polySigma

    def getFlags(self) -> int:
        return int(self._options["flags"])

    def setFlags(self, flags: int) -> None:
        self._options["flags"] = flags

    def _as_cv2(self) -> Any:
        return _opencv.find().FarnebackOpticalFlow_create(**self._options)


FarnebackOpticalFlow_create = FarnebackOpticalFlow.create
