"""Descriptor matching."""

from __future__ import annotations

from functools import partial
from typing import Any

import cv2
import numpy as np

from bench import peers
from bench.peers import OPENCV_CPU, OPENCV_OPENCL
from bench.workload import Row, Workload
from ocula._operations.match import match
from ocula._results import Array


def descriptors(kind: str, count: int, random: np.random.Generator, length: int = 0) -> Array:
    """Rows like ORB's or SIFT's, or unit-length Gaussian ones. They have their usual length."""
    if kind == "orb":
        return random.integers(0, 256, (count, length or 32), np.uint8)
    if kind == "sift":
        return random.integers(0, 160, (count, length or 128), np.uint8).astype(np.float32)
    rows = random.standard_normal((count, length or 128), np.float32)
    unit: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit


def _match(kind: str, queries: int, rows: int, k: int, *, collection: bool = False) -> Workload:
    random = np.random.default_rng(1)
    query, train = descriptors(kind, queries, random), descriptors(kind, rows, random)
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
    if hamming:
        gpu_peers["CV-CUDA (stated, H200)"] = lambda _device: 0.886
    if rows <= part:
        cpu_peers[OPENCV_CPU] = peers.opencv_cpu(opencv, query, train)
    if rows <= part and not hamming:  # OpenCV's OpenCL matcher takes only floats.
        gpu_peers[OPENCV_OPENCL] = peers.opencv_opencl(opencv, query, train)
    call = match(query, train, norm="hamming" if hamming else "l2", k=k)
    return Workload(call, is_right, cpu_peers, gpu_peers, as_collection=collection)


ROWS = (
    Row("match-sift", partial(_match, "sift", 10_000, 10_000, 2), 20, 3),
    Row("match-float", partial(_match, "float", 10_000, 10_000, 2), 2.5, 3),
    Row("match-orb", partial(_match, "orb", 10_000, 10_000, 2), 16, 3),
    Row("match-1m", partial(_match, "sift", 1_000, 1_000_000, 10, collection=True), 10, None),
)
