"""cv2's SIFT and ORB."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ocula._errors import InvalidArgumentError
from ocula._features import Features
from ocula._results import Array
from ocula.cv import _constants, _opencv
from ocula.cv._client import get_client
from ocula.cv._conventions import Input, Output, as_array, deliver, is_empty
from ocula.cv._fallback import prefer_cv2, served_method
from ocula.cv._keypoints import as_objects
from ocula.cv._stand_in import StandIn

Described = tuple[Sequence[Any], Any]

# cv2 keeps all that tie with the last of the best, such as its other orientations.
_ROOM_FOR_TIES = 64
_HARRIS_SCORE = 0
_PATCH_SIZE = 31


def _as_bytes(value: Input, argument: str) -> Array:
    array = as_array(value, argument)
    if array.dtype != np.uint8:
        raise InvalidArgumentError(f"{argument} is {array.dtype}; cv2 takes only uint8")
    return array


class Feature2D(StandIn):
    """What the two share. The options are cv2's arguments by name."""

    def __init__(self, **options: Any) -> None:
        self._options = options

    def _find(self, image: Array, mask: Array | None) -> Features:
        raise NotImplementedError

    def _describe(self, image: Array, keypoints: Sequence[Any]) -> tuple[Sequence[Any], Array]:
        raise NotImplementedError

    def descriptorType(self) -> int:
        return int(self._options.get("descriptorType", _constants.CV_8U))

    def empty(self) -> bool:
        return True

    def _detected(self, image: Input, mask: Input | None) -> Features:
        return self._find(
            _as_bytes(image, "image"),
            None if mask is None or is_empty(mask) else _as_bytes(mask, "mask"),
        )

    def _deliver(self, rows: Array, destination: Output, image: Input) -> Array | None:
        dtype = np.uint8 if self.descriptorType() == _constants.CV_8U else np.float32
        return deliver(rows.astype(dtype), destination, image) if len(rows) else None

    def _detect(self, image: Any, mask: Any) -> Sequence[Any]:
        if isinstance(image, list | tuple):
            masks = [None] * len(image) if is_empty(mask) else mask
            return tuple(self._detect(*each) for each in zip(image, masks, strict=True))
        return as_objects(self._detected(image, mask).keypoints)

    def _compute(self, image: Any, keypoints: Sequence[Any], descriptors: Output) -> Described:
        if isinstance(image, list | tuple):
            results = [self._compute(*each, None) for each in zip(image, keypoints, strict=True)]
            return tuple(each[0] for each in results), tuple(each[1] for each in results)
        kept, rows = self._describe(_as_bytes(image, "image"), keypoints)
        return tuple(kept), self._deliver(rows, descriptors, image)

    @served_method
    def detect(self, image: Any, mask: Any = None) -> Sequence[Any]:
        """An image's keypoints, or those of each of a list."""
        return self._detect(image, mask)

    @served_method
    def compute(
        self, image: Any, keypoints: Sequence[Any], descriptors: Output = None
    ) -> Described:
        """The keypoints that can be described, and their descriptors."""
        return self._compute(image, keypoints, descriptors)

    @served_method
    def detectAndCompute(
        self,
        image: Input,
        mask: Input | None,
        descriptors: Output = None,
        useProvidedKeypoints: bool = False,
    ) -> Described:
        """An image's keypoints, and their descriptors or None."""
        if useProvidedKeypoints:  # Python cannot give it any.
            return (), None
        found = self._detected(image, mask)
        return as_objects(found.keypoints), self._deliver(found.descriptors, descriptors, image)

    def _as_cv2(self) -> Any:
        return getattr(_opencv.find(), self.getDefaultName().removeprefix("Feature2D.")).create(
            **self._options
        )

    def getDefaultName(self) -> str:
        raise NotImplementedError


class SIFT(Feature2D):
    """As in cv2, keypoints come in order of x, and the mask applies after the best are chosen."""

    @classmethod
    def create(
        cls,
        nfeatures: int = 0,
        nOctaveLayers: int = 3,
        contrastThreshold: float = 0.04,
        edgeThreshold: float = 10,
        sigma: float = 1.6,
        descriptorType: int = _constants.CV_32F,
        enable_precise_upscale: bool = False,
    ) -> SIFT:
        """Makes one. The sixth argument may be either of the last two, as in cv2."""
        is_flag = isinstance(descriptorType, bool)
        return cls(
            nfeatures=nfeatures,
            nOctaveLayers=nOctaveLayers,
            contrastThreshold=contrastThreshold,
            edgeThreshold=edgeThreshold,
            sigma=sigma,
            descriptorType=_constants.CV_32F if is_flag else descriptorType,
            enable_precise_upscale=descriptorType if is_flag else enable_precise_upscale,
        )

    def _features(self, image: Array, is_doubled: bool = True, **more: Any) -> Features:
        if self.descriptorType() not in (_constants.CV_8U, _constants.CV_32F):
            raise InvalidArgumentError("descriptorType must be CV_8U or CV_32F")
        upscale: Any = "precise" if self._options["enable_precise_upscale"] else "shifted"
        return get_client().features(
            image,
            "sift",
            intensity_scale=1,
            octave_layers=self.getNOctaveLayers(),
            contrast_threshold=self.getContrastThreshold(),
            edge_threshold=self.getEdgeThreshold(),
            sigma=self.getSigma(),
            upscale=upscale if is_doubled else "none",
            **more,
        )

    def _find(self, image: Array, mask: Array | None) -> Features:
        if mask is not None and mask.shape[:2] != image.shape[:2]:
            raise InvalidArgumentError(f"mask has shape {mask.shape}, and image {image.shape}")
        best = self.getNFeatures()
        found = self._features(image, max_features=best + _ROOM_FOR_TIES if best > 0 else None)
        keypoints = found.keypoints
        is_kept = np.ones(len(found), bool)
        if 0 < best < len(found):
            is_kept = keypoints["response"] >= keypoints["response"][best - 1]
        if mask is not None:
            columns, rows = (found.points + 0.5).astype(int).T
            is_kept &= mask.reshape(image.shape[:2])[rows, columns] != 0
        order = np.lexsort((keypoints["angle"], -keypoints["size"], keypoints["y"], keypoints["x"]))
        order = order[is_kept[order]]
        return Features(keypoints[order], found.descriptors[order], found.size)

    def _describe(self, image: Array, keypoints: Sequence[Any]) -> tuple[Sequence[Any], Array]:
        # cv2 doubles the image only if some keypoint came from a doubled one.
        is_doubled = any(each.octave & 0x80 for each in keypoints)
        return keypoints, self._features(image, is_doubled, keypoints=list(keypoints)).descriptors

    def getDefaultName(self) -> str:
        return "Feature2D.SIFT"

    def descriptorSize(self) -> int:
        return 128

    def defaultNorm(self) -> int:
        return _constants.NORM_L2

    def getNFeatures(self) -> int:
        return int(self._options["nfeatures"])

    def setNFeatures(self, maxFeatures: int) -> None:
        self._options["nfeatures"] = maxFeatures

    def getNOctaveLayers(self) -> int:
        return int(self._options["nOctaveLayers"])

    def setNOctaveLayers(self, nOctaveLayers: int) -> None:
        self._options["nOctaveLayers"] = nOctaveLayers

    def getContrastThreshold(self) -> float:
        return float(self._options["contrastThreshold"])

    def setContrastThreshold(self, contrastThreshold: float) -> None:
        self._options["contrastThreshold"] = contrastThreshold

    def getEdgeThreshold(self) -> float:
        return float(self._options["edgeThreshold"])

    def setEdgeThreshold(self, edgeThreshold: float) -> None:
        self._options["edgeThreshold"] = edgeThreshold

    def getSigma(self) -> float:
        return float(self._options["sigma"])

    def setSigma(self, sigma: float) -> None:
        self._options["sigma"] = sigma


class ORB(Feature2D):
    """Other patch sizes, first levels, scores and kinds of comparison go to cv2."""

    @classmethod
    def create(
        cls,
        nfeatures: int = 500,
        scaleFactor: float = 1.2,
        nlevels: int = 8,
        edgeThreshold: int = 31,
        firstLevel: int = 0,
        WTA_K: int = 2,
        scoreType: int = _HARRIS_SCORE,
        patchSize: int = _PATCH_SIZE,
        fastThreshold: int = 20,
    ) -> ORB:
        """Makes one."""
        return cls(
            nfeatures=nfeatures,
            scaleFactor=scaleFactor,
            nlevels=nlevels,
            edgeThreshold=edgeThreshold,
            firstLevel=firstLevel,
            WTA_K=WTA_K,
            scoreType=scoreType,
            patchSize=patchSize,
            fastThreshold=fastThreshold,
        )

    def _features(self, image: Array, **more: Any) -> Features:
        served = {"firstLevel": 0, "WTA_K": 2, "scoreType": _HARRIS_SCORE, "patchSize": _PATCH_SIZE}
        for name, value in served.items():
            if self._options[name] != value:
                raise InvalidArgumentError(
                    f"{name} is {self._options[name]}; the server has {value}"
                )
        return get_client().features(
            image, "orb", intensity_scale=1, scale_factor=self.getScaleFactor(), **more
        )

    def _find(self, image: Array, mask: Array | None) -> Features:
        if mask is not None and ((mask != 0) & (mask != 255)).any():
            prefer_cv2(
                "mask is not all 0 and 255, and cv2 then finds nothing above the first level"
            )
        return self._features(
            image,
            mask=mask,
            max_features=self.getMaxFeatures(),
            levels=self.getNLevels(),
            border=self.getEdgeThreshold(),
            fast_threshold=self.getFastThreshold(),
        )

    def _describe(self, image: Array, keypoints: Sequence[Any]) -> tuple[Sequence[Any], Array]:
        border, (height, width) = self.getEdgeThreshold(), image.shape[:2]
        if any(each.octave < 0 for each in keypoints):
            raise InvalidArgumentError("a keypoint's octave is negative")
        inside = (
            k
            for k in keypoints
            if border <= round(k.pt[0]) < width - border
            and border <= round(k.pt[1]) < height - border
        )
        kept = sorted(inside, key=lambda each: each.octave)
        return kept, self._features(
            image, keypoints=kept, levels=kept[-1].octave + 1 if kept else 1
        ).descriptors

    def getDefaultName(self) -> str:
        return "Feature2D.ORB"

    def descriptorSize(self) -> int:
        return 32

    def defaultNorm(self) -> int:
        return _constants.NORM_HAMMING if self.getWTA_K() == 2 else _constants.NORM_HAMMING2

    def getMaxFeatures(self) -> int:
        return int(self._options["nfeatures"])

    def setMaxFeatures(self, maxFeatures: int) -> None:
        self._options["nfeatures"] = maxFeatures

    def getScaleFactor(self) -> float:
        return float(self._options["scaleFactor"])

    def setScaleFactor(self, scaleFactor: float) -> None:
        self._options["scaleFactor"] = scaleFactor

    def getNLevels(self) -> int:
        return int(self._options["nlevels"])

    def setNLevels(self, nlevels: int) -> None:
        self._options["nlevels"] = nlevels

    def getEdgeThreshold(self) -> int:
        return int(self._options["edgeThreshold"])

    def setEdgeThreshold(self, edgeThreshold: int) -> None:
        self._options["edgeThreshold"] = edgeThreshold

    def getFirstLevel(self) -> int:
        return int(self._options["firstLevel"])

    def setFirstLevel(self, firstLevel: int) -> None:
        self._options["firstLevel"] = firstLevel

    def getWTA_K(self) -> int:
        return int(self._options["WTA_K"])

    def setWTA_K(self, wta_k: int) -> None:
        self._options["WTA_K"] = wta_k

    def getScoreType(self) -> int:
        return int(self._options["scoreType"])

    def setScoreType(self, scoreType: int) -> None:
        self._options["scoreType"] = scoreType

    def getPatchSize(self) -> int:
        return int(self._options["patchSize"])

    def setPatchSize(self, patchSize: int) -> None:
        self._options["patchSize"] = patchSize

    def getFastThreshold(self) -> int:
        return int(self._options["fastThreshold"])

    def setFastThreshold(self, fastThreshold: int) -> None:
        self._options["fastThreshold"] = fastThreshold


SIFT_create = SIFT.create
ORB_create = ORB.create
