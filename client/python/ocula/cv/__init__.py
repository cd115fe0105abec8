"""cv2's own names and signatures, computed by an Ocula server.

    import ocula.cv as cv2

Calls go to $OCULA_SERVER, or else 127.0.0.1:50051, unless `set_client` says otherwise. OpenCV
itself is not needed, and the rest of it, such as `imread`, is not here.
"""

import typing as _typing

from ocula._errors import Error as error
from ocula.cv._cascade import CascadeClassifier
from ocula.cv._constants import *
from ocula.cv._flow import calcOpticalFlowFarneback
from ocula.cv._integral import integral, integral2, integral3
from ocula.cv._matching import BFMatcher, BFMatcher_create, DMatch
from ocula.cv._morphology import dilate, erode, getStructuringElement, morphologyEx
from ocula.cv._shared import set_client
from ocula.cv._template import matchTemplate

# Type checkers would take it to mean that every name exists.
if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.NoReturn:
        raise AttributeError(
            f"ocula.cv has no {name!r}, as it has only what an Ocula server computes; "
            "import cv2 beside it for the rest of OpenCV"
        )
