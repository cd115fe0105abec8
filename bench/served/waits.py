"""What a Python caller on the server's host waits for, beside OpenCV in its own process.

Both sides have their default settings. Ordinary arrays go in and come out, and all is on the clock.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
from skimage import data

import ocula
import ocula.cv
from bench import peers
from bench.rows.match import descriptors
from bench.rows.template import crop, reference
from bench.served.rig import Outcome, Rig
from bench.timing import median_ms
from bench.workload import SIZE_4K, frames
from ocula._results import Array

_HD = (1920, 1080)
_UNCOMPRESSED = (cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_NONE)


@dataclass(frozen=True)
class _Job:
    """`with_cv2` takes cv2 or ocula.cv, and then the inputs. `is_right` takes any side's result."""

    inputs: tuple[Array, ...]
    native: Callable[[ocula.Client], Any]
    with_cv2: Callable[..., Any]
    is_right: Callable[[Any], bool]
    is_drop_in: bool = True  # Whether ocula.cv sends it to the server.


def _flow() -> _Job:
    pair = frames(*_HD)

    def with_cv2(cv: Any, first: Any, second: Any) -> Any:
        return cv.calcOpticalFlowFarneback(first, second, None, 0.5, 5, 13, 10, 5, 1.1, 0)

    expected = with_cv2(cv2, *pair)
    return _Job(
        pair,
        lambda client: client.flow(*pair),
        with_cv2,
        lambda flow: bool(np.median(np.linalg.norm(flow - expected, axis=2)) <= 0.001),
    )


def match_job(kind: str) -> _Job:
    """10,000 rows like "sift" or "orb" against as many, for the nearest two."""
    random = np.random.default_rng(1)
    sides = descriptors(kind, 10_000, random), descriptors(kind, 10_000, random)

    def with_cv2(cv: Any, query: Any, train: Any) -> Any:
        norm = cv.NORM_HAMMING if kind == "orb" else cv.NORM_L2
        return cv.BFMatcher(norm).knnMatch(query, train, k=2)

    def listed(found: Any) -> Any:
        if isinstance(found, np.ndarray):
            return found[["train", "distance"]].tolist()
        return [(each.trainIdx, each.distance) for nearest in found for each in nearest]

    expected = listed(with_cv2(cv2, *sides))
    return _Job(
        sides,
        lambda client: client.match(*sides, norm="hamming" if kind == "orb" else "l2", k=2),
        with_cv2,
        lambda found: listed(found) == expected,
    )


def _morphology(size: tuple[int, int], operation: Any, side: int) -> _Job:
    image, disk = frames(*size)[0], cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))

    def with_cv2(cv: Any, source: Any) -> Any:
        return cv.morphologyEx(source, getattr(cv, f"MORPH_{operation.upper()}"), disk)

    return _Job(
        (image,),
        lambda client: client.morphology(image, operation, disk),
        with_cv2,
        partial(np.array_equal, with_cv2(cv2, image)),
    )


def _integral() -> _Job:
    image = frames(*SIZE_4K)[0]
    return _Job(
        (image,),
        lambda client: client.integral(image).sum,
        lambda cv, source: cv.integral(source),
        partial(np.array_equal, cv2.integral(image)),
    )


def _template() -> _Job:
    image = frames(*_HD)[0]
    part = crop(image, 64)
    expected = reference(image, part, np.ones(part.shape))
    return _Job(
        (image, part),
        lambda client: client.match_template(image, part, "ccoeff_normed"),
        lambda cv, *both: cv.matchTemplate(*both, cv.TM_CCOEFF_NORMED),
        lambda scores: bool(np.allclose(scores, expected, 0, 1e-4)),
    )


def _otsu(extension: str, *options: int) -> _Job:
    photo = cv2.resize(data.stereo_motorcycle()[0], (4000, 3000), interpolation=cv2.INTER_CUBIC)
    file = cv2.imencode(extension, photo, options)[1]
    pipeline = ocula.Pipeline()
    pipeline.output(
        level=pipeline.threshold(pipeline.grey(pipeline.input("photo")), "otsu")["level"]
    )

    def with_cv2(cv: Any) -> Any:
        return cv.threshold(cv.imdecode(file, cv.IMREAD_GRAYSCALE), 0, 255, cv.THRESH_OTSU)[0]

    return _Job(
        (),
        lambda client: client.run(pipeline, photo=ocula.Encoded(file))["level"],
        with_cv2,
        lambda level: bool(level == with_cv2(cv2)),
        is_drop_in=False,
    )


def _wait(make: Callable[[], _Job], target: float, cv_target: float, rig: Rig) -> Outcome:
    job = make()
    with rig.server() as server, server.client() as client:
        device = client.info().devices[0].name
        ocula.cv.set_client(client)
        sides = {"native": (partial(job.native, client), target)}
        if job.is_drop_in:
            sides["ocula.cv"] = (partial(job.with_cv2, ocula.cv, *job.inputs), cv_target)
        times = {name: rig.median_ms(run) for name, (run, _) in sides.items()}
        right = all(job.is_right(run()) for run, _ in sides.values())
        report = client.last_report
    opencv = partial(job.with_cv2, cv2)
    peer_ms = {peers.OPENCV_CPU: median_ms(partial(opencv, *job.inputs))}
    if job.inputs and (on_gpu := peers.opencv_with_transfers(opencv, *job.inputs)(device)):
        peer_ms[peers.OPENCV_OPENCL] = on_gpu
    fastest = min(peer_ms.values())
    lines = [f"{name:<14}{ms:9.3f} ms" for name, ms in peer_ms.items()]
    lines += [f"{name:<14}{ms:9.3f} ms, {fastest / ms:.2f}x" for name, ms in times.items()]
    if report is not None:
        stages = (report.upload_time, report.compute_time, report.download_time)
        lines.append(
            "upload {:.3f}, compute {:.3f}, download {:.3f} ms".format(*np.dot(stages, 1e3))
        )
    return Outcome(
        lines,
        ", ".join(f"{name} {least}x" for name, (_, least) in sides.items()),
        met=all(fastest / times[name] >= least for name, (_, least) in sides.items()),
        right=right,
    )


def first_calls(rig: Rig) -> Outcome:
    """A new client's first three flows, which set shared memory up, beside those of one without."""
    job, lines, totals, right = _flow(), [], [], True
    with rig.server() as server:
        for name, socket in (("default", None), ("shm off", "off")):
            rounds = []
            for _ in range(5):
                times = [time.perf_counter()]
                with ocula.Client(server.address, shm_socket=socket) as client:
                    for _ in range(3):
                        flow = job.native(client)
                        times.append(time.perf_counter())
                rounds.append(np.diff(times) * 1e3)
            right &= job.is_right(flow)
            totals.append(np.median(rounds, axis=0))
            lines.append(f"{name:<14}" + ", ".join(f"{ms:.1f}" for ms in totals[-1]) + " ms")
    return Outcome(lines, "", met=True, right=right)


SCENARIOS: dict[str, Callable[[Rig], Outcome]] = {
    "wait-flow-hd": partial(_wait, _flow, 4, 4),
    "wait-match-sift": partial(_wait, partial(match_job, "sift"), 4, 1),
    "wait-match-orb": partial(_wait, partial(match_job, "orb"), 30, 6),
    "wait-erode-disk31": partial(_wait, partial(_morphology, SIZE_4K, "erode", 31), 4, 4),
    "wait-open-disk5": partial(_wait, partial(_morphology, _HD, "open", 5), 0.7, 0.7),
    "wait-integral": partial(_wait, _integral, 2, 2),
    "wait-template-64": partial(_wait, _template, 20, 20),
    "wait-jpeg-otsu": partial(_wait, partial(_otsu, ".jpg"), 1, 1),
    "wait-tiff-otsu": partial(_wait, partial(_otsu, ".tiff", *_UNCOMPRESSED), 1, 1),
    "first-calls": first_calls,
}
