"""The workloads and their targets."""

from __future__ import annotations

from functools import partial
from typing import Any

import cv2
import numpy as np

from bench import npp, peers
from bench.block_search import block_vector
from bench.peers import OPENCV_CPU, OPENCV_OPENCL
from bench.workload import Row, Workload, frames
from ocula._operations.flow import block_flow, flow
from ocula._operations.integral import integral
from ocula._operations.match import match
from ocula._operations.morphology import morphology
from ocula._results import Array, IntegralResult

_4K = (3840, 2160)
# Short launches are queued this many at a time, so that the wait is not what is measured.
_QUEUED_RUNS = 20


def _flow(
    size: tuple[int, int], levels: int, window: int, iterations: int, sigma: float
) -> Workload:
    pair = frames(*size)

    def opencv(first: Any, second: Any, into: Any = None) -> Any:
        return cv2.calcOpticalFlowFarneback(
            first, second, into, 0.5, levels, window, iterations, 5, sigma, 0
        )

    def is_right(result: Array) -> bool:
        return bool(np.median(np.linalg.norm(result - opencv(*pair), axis=2)) <= 0.001)

    output = np.zeros((*pair[0].shape, 2), np.float32)
    return Workload(
        flow(*pair, levels=levels, win_size=window, iterations=iterations, poly_sigma=sigma),
        is_right,
        {OPENCV_CPU: peers.opencv_cpu(opencv, *pair, output)},
        {OPENCV_OPENCL: peers.opencv_opencl(opencv, *pair, output)},
    )


def _block_flow() -> Workload:
    first, second = frames(1920, 1080)

    def is_right(result: Array) -> bool:
        # The definition takes a millisecond a block, so the edges and a sample stand for the rest.
        rows, columns = result.shape[:2]
        cells = np.random.default_rng(1).integers((rows, columns), size=(2000, 2)).tolist()
        cells += [(row, column) for row in (0, rows - 1) for column in range(columns)]
        cells += [(row, column) for column in (0, columns - 1) for row in range(rows)]
        return all(
            np.array_equal(
                result[row, column], block_vector(first, second, 8 * column, 8 * row, 16, 16)
            )
            for row, column in cells
        )

    return Workload(block_flow(first, second, block=16, shift=8, max_range=16), is_right)


def _descriptors(kind: str, count: int, random: np.random.Generator) -> Array:
    if kind == "orb":
        return random.integers(0, 256, (count, 32), np.uint8)
    if kind == "sift":
        return random.integers(0, 160, (count, 128), np.uint8).astype(np.float32)
    rows = random.standard_normal((count, 128), np.float32)
    unit: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit


def _match(kind: str, queries: int, rows: int, k: int) -> Workload:
    random = np.random.default_rng(1)
    query, train = _descriptors(kind, queries, random), _descriptors(kind, rows, random)
    hamming = kind == "orb"
    norm = cv2.NORM_HAMMING if hamming else cv2.NORM_L2
    # OpenCV takes fewer than 2**18 rows at a time.
    part = 250_000

    def is_right(result: Array) -> bool:
        matcher = cv2.BFMatcher(norm)
        matcher.add([train[start : start + part] for start in range(0, rows, part)])
        expected = [found for nearest in matcher.knnMatch(query, k=k) for found in nearest]
        distances = np.array([found.distance for found in expected], np.float32)
        if kind == "float":
            reached = np.linalg.norm(query[result["query"]] - train[result["train"]], axis=1)
            return all(np.allclose(d, distances, 1e-5, 0) for d in (result["distance"], reached))
        indices = [found.imgIdx * part + found.trainIdx for found in expected]
        return np.array_equal(result["train"], indices) and np.array_equal(
            result["distance"], distances
        )

    def opencv(a: Any, b: Any) -> object:
        return cv2.BFMatcher(norm).knnMatch(a, b, k)

    cpu_peers = {"Faiss CPU": peers.faiss_match(query, train, k, hamming=hamming)}
    gpu_peers = {
        "PyTorch": peers.torch_match(query, train, k, hamming=hamming, tf32=kind == "sift")
    }
    if rows <= part:
        cpu_peers[OPENCV_CPU] = peers.opencv_cpu(opencv, query, train)
    if rows <= part and not hamming:  # OpenCV's OpenCL matcher takes only floats.
        gpu_peers[OPENCV_OPENCL] = peers.opencv_opencl(opencv, query, train)
    call = match(query, train, norm="hamming" if hamming else "l2", k=k)
    return Workload(call, is_right, cpu_peers, gpu_peers)


def _erode(shape: int, side: int) -> Workload:
    image = frames(*_4K)[0]
    mask = cv2.getStructuringElement(shape, (side, side))
    expected = cv2.erode(image, mask)

    def opencv(source: Any, into: Any) -> object:
        return cv2.erode(source, mask, into)

    separable = shape == cv2.MORPH_RECT and side > 3
    passes: list[Array] = [mask[:1].copy(), mask[:, :1].copy()] if separable else [mask]
    runs = _QUEUED_RUNS if side < 100 else 2
    return Workload(
        morphology(image, "erode", mask),
        lambda result: np.array_equal(result, expected),
        {OPENCV_CPU: peers.opencv_cpu(opencv, image, image.copy())},
        {
            OPENCV_OPENCL: peers.opencv_opencl(opencv, image, image, runs=runs),
            "NPP": npp.erode(image, passes, expected, runs),
        },
        runs,
    )


def _integral(*, squared: bool) -> Workload:
    image = frames(*_4K)[0]
    sums, squares = cv2.integral2(image)

    def opencv(source: Any, *tables: Any) -> object:
        return cv2.integral2(source, *tables) if squared else cv2.integral(source, *tables)

    def is_right(result: IntegralResult) -> bool:
        pairs: list[Any] = [(result.sum, sums), (result.sqsum, squares)][: 1 + squared]
        return all(np.array_equal(got, expected) for got, expected in pairs)

    outputs = [sums.copy(), squares.copy()][: 1 + squared]
    return Workload(
        integral(image, squared=squared),
        is_right,
        {OPENCV_CPU: peers.opencv_cpu(opencv, image, *outputs)},
        {
            OPENCV_OPENCL: peers.opencv_opencl(opencv, image, *outputs, runs=_QUEUED_RUNS),
            "NPP": npp.integral(image, squared, _QUEUED_RUNS),
        },
        _QUEUED_RUNS,
    )


ROWS = (
    Row("flow-hd", partial(_flow, (1920, 1080), 5, 13, 10, 1.1), 3.5, 3, opencv_cuda_ms=4.83),
    Row("flow-vga", partial(_flow, (640, 480), 3, 15, 3, 1.2), 3, 3, opencv_cuda_ms=0.54),
    Row("block-hd", _block_flow, 50, None, opencv_cuda_ms=30.0),
    Row("match-sift", partial(_match, "sift", 10_000, 10_000, 2), 10, 3),
    Row("match-float", partial(_match, "float", 10_000, 10_000, 2), 2.5, 3),
    Row("match-orb", partial(_match, "orb", 10_000, 10_000, 2), 8, 3),
    Row("match-1m", partial(_match, "sift", 1_000, 1_000_000, 10), 10, None),
    Row("erode-rect3", partial(_erode, cv2.MORPH_RECT, 3), 1.2, 0.8),
    Row("erode-rect31", partial(_erode, cv2.MORPH_RECT, 31), 15, 0.8),
    Row("erode-disk15", partial(_erode, cv2.MORPH_ELLIPSE, 15), 20, 2),
    Row("erode-disk31", partial(_erode, cv2.MORPH_ELLIPSE, 31), 40, 2),
    Row("erode-disk101", partial(_erode, cv2.MORPH_ELLIPSE, 101), 60, 2),
    Row("integral", partial(_integral, squared=False), 6, 0.8),
    Row("integral-sq", partial(_integral, squared=True), 6, 0.8),
)
