"""Template matching."""

from __future__ import annotations

from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import DTypeLike

from bench import peers
from bench.peers import OPENCV_CPU, OPENCV_OPENCL
from bench.timing import median_ms
from bench.workload import Peer, Row, Workload, frames
from ocula._operations.template import find_template, match_template
from ocula._results import Array

_CORNER = (700, 300)


def crop(image: Array, side: int) -> Array:
    """A square template."""
    x, y = _CORNER
    return image[y : y + side, x : x + side].copy()


def reference(image: Array, template: Array, mask: Array) -> Array:
    """CCOEFF_NORMED of whole numbers in float64. cv2's own is too rough in flat parts."""
    size = image.shape[:2]
    valid = tuple(slice(a - b + 1) for a, b in zip(size, mask.shape, strict=True))

    def correlate(plane: Array, kernel: Array) -> Any:
        spectrum = np.fft.rfft2(plane) * np.fft.rfft2(kernel, size).conj()
        return np.rint(np.fft.irfft2(spectrum, size)[valid])

    planes, patches = (np.atleast_3d(a).astype(float).transpose(2, 0, 1) for a in (image, template))
    count = float(mask.sum())
    product = energy = template_energy = np.zeros(())
    for plane, patch in zip(planes, patches * mask, strict=True):
        sums = correlate(plane, mask)
        product = product + count * correlate(plane, patch) - sums * patch.sum()
        energy = energy + count * correlate(plane**2, mask) - sums**2
        template_energy = template_energy + count * (patch**2).sum() - patch.sum() ** 2
    divisor = np.sqrt(energy * template_energy)
    scores: Array = np.divide(product, divisor, out=np.zeros_like(product), where=divisor > 0)
    return scores


def _torch(image: Array, template: Array) -> Peer:
    """A float32 FFT for the products, and float64 running sums for the windows."""

    def measure(device: str) -> float | None:
        if (torch := peers.torch_on(device)) is None:
            return None
        pixels, patch = torch.from_numpy(image).cuda(), torch.from_numpy(template).cuda()
        size, (height, width) = image.shape, template.shape

        def windows(plane: Any) -> Any:
            table = torch.nn.functional.pad(plane.cumsum(0).cumsum(1), (1, 0, 1, 0))
            rows = table[height:] - table[:-height]
            return rows[:, width:] - rows[:, :-width]

        def run() -> Any:
            centred = patch.float() - patch.float().mean()
            spectrum = torch.fft.rfft2(pixels.float()) * torch.fft.rfft2(centred, size).conj()
            wide = pixels.double()
            energy = windows(wide * wide) - windows(wide) ** 2 / template.size
            product = torch.fft.irfft2(spectrum, size)[: energy.shape[0], : energy.shape[1]]
            return product / (energy.float().sqrt() * centred.norm())

        return median_ms(run, torch.cuda.synchronize)

    return measure


def _scores(
    side: int, dtype: DTypeLike = np.uint8, *, colour: bool = False, masked: bool = False
) -> Workload:
    first, second = frames(1920, 1080)
    image = (np.dstack([first, second, first[::-1]]) if colour else first).astype(dtype)
    template = crop(image, side)
    cells = cv2.getStructuringElement(cv2.MORPH_ELLIPSE if masked else cv2.MORPH_RECT, (side, side))
    mask = cells if masked else None
    expected = reference(image, template, cells)

    def opencv(pixels: Any, patch: Any, scores: Any) -> object:
        return cv2.matchTemplate(pixels, patch, cv2.TM_CCOEFF_NORMED, scores, mask)

    arrays = (image, template, expected.astype(np.float32))
    gpu_peers = {}
    if not colour and not masked:
        gpu_peers["PyTorch"] = _torch(image, template)
        if side <= 64:  # OpenCV's OpenCL is too slow to wait for with larger ones.
            gpu_peers[OPENCV_OPENCL] = peers.opencv_opencl(opencv, *arrays)
    return Workload(
        match_template(image, template, mask=mask),
        lambda scores: np.allclose(scores, expected, 0, 1e-4),
        {OPENCV_CPU: peers.opencv_cpu(opencv, *arrays)},
        gpu_peers,
    )


def _peaks(side: int) -> Workload:
    """The ten best peaks. OpenCV's time is for the map and its one maximum."""
    image = frames(1920, 1080)[0]
    template = crop(image, side)

    def opencv() -> object:
        return cv2.minMaxLoc(cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED))

    return Workload(
        find_template(image, template, max_count=10),
        lambda peaks: len(peaks) == 10 and tuple(peaks.boxes[0]) == (*_CORNER, side, side),
        {OPENCV_CPU: peers.opencv_cpu(opencv)},
    )


ROWS = (
    Row("template-16", partial(_scores, 16), 6, 0.8),
    Row("template-64", partial(_scores, 64), 3, 1),
    Row("template-512", partial(_scores, 512), None, 1),
    Row("template-64-float", partial(_scores, 64, np.float32), None, None),
    Row("template-512-float", partial(_scores, 512, np.float32), None, None),
    Row("template-64-colour", partial(_scores, 64, colour=True), None, None),
    Row("template-64-mask", partial(_scores, 64, masked=True), None, None),
    Row("template-64-peaks", partial(_peaks, 64), None, None),
)
