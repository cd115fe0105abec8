"""NVIDIA's NPP as a peer, called through ctypes on memory that PyTorch owns."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bench.peers import torch_on
from bench.timing import median_ms
from bench.workload import Peer
from ocula._results import Array


class _Pair(ctypes.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class _StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_per_multiprocessor", ctypes.c_int),
        ("threads_per_block", ctypes.c_int),
        ("shared_bytes_per_block", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


def _function(torch: Any, library: str, name: str) -> Callable[..., None] | None:
    """An NPP function that takes tensors for pointers, and raises on failure."""
    path = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "lib64", f"lib{library}.so")
    if not path.exists():
        return None
    ctypes.CDLL(str(path.with_name("libnppc.so")), ctypes.RTLD_GLOBAL)
    function = getattr(ctypes.CDLL(str(path)), name)
    gpu = torch.cuda.get_device_properties(0)
    context = _StreamContext(
        None, 0, gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024, 48 << 10,
        gpu.major, gpu.minor,
    )  # fmt: skip

    def call(*arguments: Any) -> None:
        plain = (ctypes.c_void_p(a.data_ptr()) if torch.is_tensor(a) else a for a in arguments)
        if (status := function(*plain, context)) < 0:
            raise RuntimeError(f"{name} failed with status {status}")

    return call


def erode(image: Array, masks: list[Array], expected: Array, runs: int) -> Peer:
    """Erodes by each mask in turn. The image is padded beforehand, as NPP's fastest form needs.

    The image is uint8 or float32, with no value above 255.
    """

    def measure(device: str) -> float | None:
        torch = torch_on(device)
        is_3x3 = len(masks) == 1 and masks[0].shape == (3, 3) and masks[0].all()
        depth = "32f" if image.dtype == np.float32 else "8u"
        channels = image.shape[2] if image.ndim > 2 else 1
        name = f"nppiErode{'3x3' if is_3x3 else ''}_{depth}_C{channels}R_Ctx"
        if torch is None or (function := _function(torch, "nppim", name)) is None:
            return None
        margin = 64
        margins = [(margin, margin), (margin, margin), (0, 0)][: image.ndim]
        source = torch.from_numpy(np.pad(image, margins, constant_values=255)).cuda()
        buffers = [source, *(torch.full_like(source, 255) for _ in masks)]
        views = [buffer[margin:-margin, margin:-margin] for buffer in buffers]
        step, size = source.stride(0) * image.itemsize, _Pair(image.shape[1], image.shape[0])
        passes = []
        for index, mask in enumerate(masks):
            height, width = mask.shape
            element = (
                torch.from_numpy(mask).cuda(),
                _Pair(width, height),
                _Pair(width // 2, height // 2),
            )
            passes.append(
                (views[index], step, views[index + 1], step, size, *(() if is_3x3 else element))
            )
        time = median_ms(lambda: [function(*each) for each in passes], torch.cuda.synchronize, runs)
        # With a mask of one row, NPP leaves the last few rows of the image unwritten.
        if not np.array_equal(views[-1].cpu().numpy()[:-margin], expected[:-margin]):
            raise RuntimeError("NPP's erosion differs from OpenCV's")
        return time

    return measure


def integral(image: Array, squared: bool, runs: int) -> Peer:
    """The int32 sum, and optionally the float64 squared sum."""

    def measure(device: str) -> float | None:
        torch = torch_on(device)
        name = "nppiSqrIntegral_8u32s64f_C1R_Ctx" if squared else "nppiIntegral_8u32s_C1R_Ctx"
        if torch is None or (function := _function(torch, "nppist", name)) is None:
            return None
        height, width = image.shape
        sums = torch.empty((height + 1, width + 1), dtype=torch.int32, device="cuda")
        arguments = [torch.from_numpy(image).cuda(), width, sums, 4 * (width + 1)]
        if squared:
            arguments += [
                sums.double(),
                8 * (width + 1),
                _Pair(width, height),
                0,
                ctypes.c_double(0),
            ]
        else:
            arguments += [_Pair(width, height), 0]
        time = median_ms(lambda: function(*arguments), torch.cuda.synchronize, runs)
        if sums[-1, -1].item() != image.sum(dtype=np.int64):
            raise RuntimeError("NPP's integral is wrong")
        return time

    return measure
