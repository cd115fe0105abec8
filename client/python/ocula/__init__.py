"""OpenCV's flow, features, matching, morphology, integrals and detection on an Ocula server.

    with ocula.Client("127.0.0.1:50051") as client:
        flow = client.flow(first, second)

Arrays go in and come out as NumPy's. Sizes and points are (x, y). `ocula.cv` has the same
operations under cv2's names.
"""

from ocula._cached import Cached
from ocula._cascade import Cascade
from ocula._client import AsyncClient, Client
from ocula._collection import AsyncCollection, AsyncPairs, Collection, Pairs
from ocula._credentials import log_id
from ocula._elements import Element, cross, diamond, ellipse, rectangle
from ocula._errors import (
    AlreadyExistsError,
    CancelledError,
    DataLossError,
    DeadlineExceededError,
    Error,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    PermissionDeniedError,
    RequestWarning,
    ResourceExhaustedError,
    SkippedError,
    UnauthenticatedError,
    UnavailableError,
    UnimplementedError,
)
from ocula._features import KEYPOINT_DTYPE, Features, Geometry
from ocula._match_results import (
    CollectionInfo,
    DamagedImage,
    DistanceMatrix,
    ImageInfo,
    PairMatches,
    RankedImage,
    StoredImage,
)
from ocula._operations.background import Background
from ocula._operations.components import BLOB_DTYPE, Blobs
from ocula._operations.template import TemplatePeaks
from ocula._operations.track import TRACK_DTYPE, Tracked
from ocula._operations.verify import HIT_DTYPE
from ocula._pipeline import Pipeline
from ocula._results import (
    MATCH_DTYPE,
    REGION_DTYPE,
    Frame,
    FrameReply,
    IntegralResult,
    Outputs,
    Report,
    Scale,
)
from ocula._serve import serve
from ocula._server_info import DeviceInfo, Limits, ServerInfo
from ocula._sources import Encoded, Stored
from ocula._values import Value
from ocula._video import Video

__version__ = "0.2.0"

__all__ = [
    "BLOB_DTYPE",
    "HIT_DTYPE",
    "KEYPOINT_DTYPE",
    "MATCH_DTYPE",
    "REGION_DTYPE",
    "TRACK_DTYPE",
    "AlreadyExistsError",
    "AsyncClient",
    "AsyncCollection",
    "AsyncPairs",
    "Background",
    "Blobs",
    "Cached",
    "CancelledError",
    "Cascade",
    "Client",
    "Collection",
    "CollectionInfo",
    "DamagedImage",
    "DataLossError",
    "DeadlineExceededError",
    "DeviceInfo",
    "DistanceMatrix",
    "Element",
    "Encoded",
    "Error",
    "FailedPreconditionError",
    "Features",
    "Frame",
    "FrameReply",
    "Geometry",
    "ImageInfo",
    "IntegralResult",
    "InvalidArgumentError",
    "Limits",
    "NotFoundError",
    "Outputs",
    "PairMatches",
    "Pairs",
    "PermissionDeniedError",
    "Pipeline",
    "RankedImage",
    "Report",
    "RequestWarning",
    "ResourceExhaustedError",
    "Scale",
    "ServerInfo",
    "SkippedError",
    "Stored",
    "StoredImage",
    "TemplatePeaks",
    "Tracked",
    "UnauthenticatedError",
    "UnavailableError",
    "UnimplementedError",
    "Value",
    "Video",
    "cross",
    "diamond",
    "ellipse",
    "log_id",
    "rectangle",
    "serve",
]
