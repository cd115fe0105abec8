"""Corners, and following points from frame to frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from google.protobuf.message import Message

from ocula import _wire
from ocula._call import SERVICE, Call, Results
from ocula._operations.features import as_mask
from ocula._operations.images import write_narrowed
from ocula._operations.options import ChannelOrder, GeometricModel, write_options
from ocula._operations.verify import REGISTERED, as_places
from ocula._results import Array
from ocula._wire import Input
from ocula.v1 import track_pb2, verify_pb2

TRACK_DTYPE = np.dtype([("id", "<i8"), ("x", "<f4"), ("y", "<f4"), ("age", "<i4")])


@dataclass(frozen=True, eq=False)
class Tracked:
    """Where some points went, with a row of each array for each point.

    `points` is float32 [count, 2], and is only a last guess where `found` is false. `error` is the
    mean absolute difference between a point's two windows, or 0 if it was lost.
    """

    points: Array
    found: Array
    error: Array

    def __len__(self) -> int:
        return len(self.points)


class StreamStep(NamedTuple):
    """What a pipeline needs of a `Call`, for a step that has no call of its own."""

    request: Message
    results: Results


def _tracked(points: Array, found: Array, error: Array) -> Tracked:
    return Tracked(points, found != 0, error)


def _track_records(rows: Array) -> Array:
    records = np.empty(len(rows), TRACK_DTYPE)
    for name, column in zip(TRACK_DTYPE.names or (), rows.T, strict=True):
        records[name] = column
    return records


_CORNERS = Results(("points",))
_TRACKED = Results(("points", "found", "error"), _tracked)
_TRACKS = Results(("tracks",), _track_records, ("points",))


def corners(
    image: Input,
    # generated: parameters CornerOptions max_corners quality min_distance
    max_corners: int = 1000,
    quality: float = 0.01,
    min_distance: float = 7,
    # end generated
    *,
    mask: Input | None = None,
    # generated: parameters CornerOptions -max_corners -quality -min_distance
    block_size: int = 3,
    gradient_size: int = 3,
    harris: bool = False,
    harris_k: float = 0.04,
    channel_order: ChannelOrder = "bgr",
    # end generated
    timeout: float | None = None,
) -> Call[Array]:
    """The points that are best to track, as cv2.goodFeaturesToTrack: float32 [count, 2].

    The best come first. With a `mask` of the image's size, they lie only where that is not zero.

    Options, generated from CornerOptions:

    - `max_corners`: The most to return, or 0 for all. From 0 to 1000000.
    - `quality`: The least score, as a share of the best one. Above 0 and at most 1.
    - `min_distance`: A corner nearer than this to a better one is left out. From 0 to 65535, in
      pixels.
    - `block_size`: The side of the window that gradients are summed over. From 2 to 31, in pixels.
    - `gradient_size`: The side of the Sobel filter. Odd, from 1 to 7, in pixels.
    - `harris`: Scores by Harris's measure instead of the smaller eigenvalue.
    - `harris_k`: The k of Harris's measure. From 0 to 1.
    - `channel_order`: The order of colour channels, for turning them grey.
    """
    request = track_pb2.CornersRequest()
    write_narrowed(request.image, image, "image")
    if mask is not None:
        _wire.write_input(request.mask, mask, "mask", as_mask)
    write_options(
        request.options,
        # generated: arguments CornerOptions
        max_corners=max_corners,
        quality=quality,
        min_distance=min_distance,
        block_size=block_size,
        gradient_size=gradient_size,
        harris=harris,
        harris_k=harris_k,
        channel_order=channel_order,
        # end generated
    )
    return Call(
        SERVICE + "Corners",
        request,
        track_pb2.CornersResponse,
        _CORNERS.read,
        timeout,
        results=_CORNERS,
    )


def track(
    first: Input,
    second: Input,
    points: Input,
    *,
    initial_points: Input | None = None,
    # generated: parameters TrackOptions
    win_size: int | Sequence[int] | None = (21, 21),
    levels: int = 3,
    iterations: int = 30,
    epsilon: float = 0.01,
    min_eigenvalue: float = 0.0001,
    eigenvalue_error: bool = False,
    back_check: float | None = None,
    channel_order: ChannelOrder = "bgr",
    # end generated
    timeout: float | None = None,
) -> Call[Tracked]:
    """Where points of the first frame are in the second, as cv2.calcOpticalFlowPyrLK.

    Frames are uint8, and colour is turned grey. `initial_points` say where to start looking.

    Options, generated from TrackOptions:

    - `win_size`: The window around each point. Each side from 3 to 127, in pixels.
    - `levels`: The number of pyramid levels above the full-size one. From 0 to 100.
    - `iterations`: The most steps on each level. From 0 to 100.
    - `epsilon`: A level's iterations stop once a step is this short. From 0 to 10, in pixels.
    - `min_eigenvalue`: A point is lost if its window's smaller eigenvalue, for each pixel, is below
      this. Finite and at least 0.
    - `eigenvalue_error`: Gives that eigenvalue as the error, instead of the window's mean absolute
      difference.
    - `back_check`: Follows each point back too, and loses it if it returns further than this from
      its start. Finite and above 0, in pixels.
    - `channel_order`: The order of colour channels, for turning them grey.
    """
    request = track_pb2.TrackRequest()
    _wire.write_input(request.first, first, "first")
    _wire.write_input(request.second, second, "second")
    _wire.write_input(request.points, _wire.formed(points, as_places, "points"), "points")
    if initial_points is not None:
        guesses = _wire.formed(initial_points, as_places, "initial_points")
        _wire.write_input(request.initial_points, guesses, "initial_points")
    write_options(
        request.options,
        # generated: arguments TrackOptions
        win_size=win_size,
        levels=levels,
        iterations=iterations,
        epsilon=epsilon,
        min_eigenvalue=min_eigenvalue,
        eigenvalue_error=eigenvalue_error,
        back_check=back_check,
        channel_order=channel_order,
        # end generated
    )
    return Call(
        SERVICE + "Track",
        request,
        track_pb2.TrackResponse,
        _TRACKED.read,
        timeout,
        results=_TRACKED,
    )


def tracks(
    frame: Input,
    max_tracks: int = 500,
    *,
    mask: Input | None = None,
    back_check: float = 1,
    # generated: parameters CornerOptions -max_corners -channel_order
    quality: float = 0.01,
    min_distance: float = 7,
    block_size: int = 3,
    gradient_size: int = 3,
    harris: bool = False,
    harris_k: float = 0.04,
    # end generated
    # generated: parameters TrackOptions -eigenvalue_error -back_check
    win_size: int | Sequence[int] | None = (21, 21),
    levels: int = 3,
    iterations: int = 30,
    epsilon: float = 0.01,
    min_eigenvalue: float = 0.0001,
    channel_order: ChannelOrder = "bgr",
    # end generated
) -> StreamStep:
    """Points followed through a stream's frames: records of `id`, `x`, `y` and `age`, oldest first.

    A track ends when it is lost, or leaves the image or the `mask`'s non-zero pixels. Corners away
    from the others then start new ones, with an age of 0 and ids that the stream has never used.
    `value["points"]` has their places, for other steps. Options are those of `corners` and `track`.
    """
    request = track_pb2.TracksRequest()
    _wire.write_input(request.frame, frame, "frame")
    if mask is not None:
        _wire.write_input(request.mask, mask, "mask", as_mask)
    write_options(
        request.corners,
        max_corners=max_tracks,
        # generated: arguments CornerOptions -max_corners
        quality=quality,
        min_distance=min_distance,
        block_size=block_size,
        gradient_size=gradient_size,
        harris=harris,
        harris_k=harris_k,
        channel_order=channel_order,
        # end generated
    )
    write_options(
        request.tracking,
        # generated: arguments TrackOptions -eigenvalue_error
        win_size=win_size,
        levels=levels,
        iterations=iterations,
        epsilon=epsilon,
        min_eigenvalue=min_eigenvalue,
        back_check=back_check,
        channel_order=channel_order,
        # end generated
    )
    return StreamStep(request, _TRACKS)


def camera_motion(
    frame: Input,
    model: GeometricModel = "similarity",
    *,
    moving: Input | None = None,
    threshold: float = 1,
    quality: float = 0.001,
    min_distance: float | None = None,
    back_check: float = 1,
    confidence: float = 1,
    # generated: parameters VerifyOptions -model -threshold -confidence
    max_iterations: int = 10000,
    min_inliers: int | None = None,
    # end generated
    # generated: parameters CornerOptions -quality -min_distance -channel_order
    max_corners: int = 1000,
    block_size: int = 3,
    gradient_size: int = 3,
    harris: bool = False,
    harris_k: float = 0.04,
    # end generated
    # generated: parameters TrackOptions -eigenvalue_error -back_check
    win_size: int | Sequence[int] | None = (21, 21),
    levels: int = 3,
    iterations: int = 30,
    epsilon: float = 0.01,
    min_eigenvalue: float = 0.0001,
    channel_order: ChannelOrder = "bgr",
    # end generated
) -> StreamStep:
    """The model from a stream's previous frame to this one, as `register` gives it.

    It is fitted to corners that are followed between the two, and is the model that most of the
    frame's area agrees with. `moving` is a mask of this frame, not zero on things that move by
    themselves, where no corner is taken. Options are those of `verify`, `corners` and `track`. By
    default `min_distance` is what spreads the corners over the frame.
    """
    request = track_pb2.CameraMotionRequest()
    _wire.write_input(request.frame, frame, "frame")
    if moving is not None:
        _wire.write_input(request.moving, moving, "moving", as_mask)
    write_options(
        request.verify,
        # generated: arguments VerifyOptions
        model=model,
        threshold=threshold,
        confidence=confidence,
        max_iterations=max_iterations,
        min_inliers=min_inliers,
        # end generated
    )
    if model == "homography":  # It was left unset, as the default of `verify`.
        request.verify.model = verify_pb2.GEOMETRIC_MODEL_HOMOGRAPHY
    write_options(
        request.corners,
        # generated: arguments CornerOptions
        max_corners=max_corners,
        quality=quality,
        min_distance=min_distance,
        block_size=block_size,
        gradient_size=gradient_size,
        harris=harris,
        harris_k=harris_k,
        channel_order=channel_order,
        # end generated
    )
    write_options(
        request.tracking,
        # generated: arguments TrackOptions -eigenvalue_error
        win_size=win_size,
        levels=levels,
        iterations=iterations,
        epsilon=epsilon,
        min_eigenvalue=min_eigenvalue,
        back_check=back_check,
        channel_order=channel_order,
        # end generated
    )
    return StreamStep(request, REGISTERED)
