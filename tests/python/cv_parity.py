"""Random calls, odd ones included, made with ocula.cv and with cv2.

Whatever cv2 answers, ocula.cv must answer alike. What cv2 refuses it may answer, or refuse with an
error of both libraries. As a program, this checks the cv2 that is first on the path.
"""

import sys
import warnings
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

import ocula
import ocula.cv

LAYOUTS = [
    np.asfortranarray,
    lambda a: np.flip(np.flip(a).copy()),
    lambda a: np.repeat(a, 2, axis=0)[::2],
    lambda a: a[..., None] if a.ndim == 2 else a,
]


class Draw:
    """Makes the same arguments for the same seed, so each library gets its own copies."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.pattern = np.random.default_rng([seed, 1])

    def chance(self, share):
        return self.random.random() < share

    def of(self, *usual, odd=()):
        choices = odd if odd and self.chance(0.12) else usual
        return choices[self.random.integers(len(choices))]

    def between(self, least, most):
        return int(self.random.integers(least, most + 1))

    def values(self, shape, dtype, top=255):
        array = self.pattern.integers(0, top + 1, shape).astype(dtype)
        if array.dtype.kind == "f" and array.size and self.chance(0.05):
            array.flat[self.between(0, array.size - 1)] = self.of(np.nan, np.inf, -np.inf)
        return array

    def disguise(self, array):
        """Mostly the array itself, or else another form that cv2 takes."""
        if self.chance(0.02) and array.dtype in ("uint8", "float32") and array.size:
            return cv2.UMat(np.ascontiguousarray(array))
        if self.chance(0.02) and array.size:
            return self.of(array[0], array[:0])
        return self.of(*LAYOUTS)(array) if self.chance(0.2) else array

    def some(self, **options):
        return {name: value for name, value in options.items() if self.chance(0.5)}


@dataclass
class Case:
    """`call` takes the module. Floats may differ by `tolerance` times the largest."""

    call: Any
    arguments: Any
    tolerance: float = 0


def function_case(name, *args, tolerance=0, **kwargs):
    def call(module):
        result = getattr(module, name)(*args, **kwargs)
        # What was given to be filled must be filled, or left alone, as by cv2.
        return result, [each for each in (*args, *kwargs.values()) if each is result]

    return Case(call, (name, args, kwargs), tolerance)


def morphology(draw):
    dtype = draw.of("u1", "u1", "u2", "i2", "f4", "f8", odd=["?", "i1", "i4", "i8", "f2"])
    shape = (draw.between(1, 14), draw.between(1, 14), *draw.of((), (3,), odd=[(2,), (4,), (5,)]))
    image = draw.values(shape, dtype, top=draw.of(255, 1))
    size = draw.between(1, 5), draw.between(1, 5)
    cells = draw.values(size, "u1", top=1)
    odd_kernels = [(5, 5), (3,), (1, 0, 1), (), 3, cells[0], cells * 0, cells * 255, cells > 0]
    odd_kernels += [np.int32(cells) * 2 - 1, np.ones(size), np.ones((0, 0), "u1")]
    kernel = draw.of(draw.disguise(cells), draw.of(None, np.ones(size, "u1"), *odd_kernels))
    odd_values = [(7,), (7, 200), (), None, True, 1e12, np.inf, np.nan, sys.float_info.max]
    options = draw.some(
        dst=draw.of(None, np.zeros_like(image), odd=[image, np.zeros((2, 2), "u1"), (1, 1)]),
        anchor=draw.of((0, 0), (-1, 0), (size[1] - 1, size[0] - 1), odd=[None, (9, 9), [1, 2]]),
        iterations=draw.of(1, 2, 3, odd=[0, -1, None, np.int64(2), 1001]),
        borderType=draw.of(0, 0, 0, 1, 2, 4, odd=[3, 5, 16, 17, None]),
        borderValue=draw.of(0, 255, 100.5, -3, (9, 99, 199, 250), [5] * 4, odd=odd_values),
    )
    if draw.chance(0.5):
        return function_case(draw.of("erode", "dilate"), draw.disguise(image), kernel, **options)
    op = draw.of(*range(8), odd=[8, None])
    return function_case("morphologyEx", draw.disguise(image), op=op, kernel=kernel, **options)


def integral(draw):
    dtype = draw.of("u1", "u1", "u2", "i2", "f4", "f8", odd=["?", "i1", "i4", "f2"])
    shape = (draw.between(1, 14), draw.between(1, 14), *draw.of((), (3,), odd=[(2,), (4,), (5,)]))
    image, name = draw.values(shape, dtype), draw.of("integral", "integral2", "integral3")
    table = np.zeros((shape[0] + 1, shape[1] + 1, *shape[2:]), draw.of("i4", "f4", "f8"))
    depths = [draw.of(-1, 4, 5, 6, odd=[0, 2, None]) for _ in range(2)]
    options = draw.some(sum=draw.of(table, odd=[cv2.UMat()]), sdepth=depths[0])
    if name != "integral":
        options |= draw.some(sqdepth=depths[1])
    source = draw.disguise(image)
    if name == "integral3" and not np.size(source):  # OpenCV 4 would write beyond its table.
        source = image
    return function_case(name, source, **options, tolerance=1e-5)


def template(draw):
    dtype, channels = draw.of("u1", "f4", odd=["u2", "f8"]), draw.of((), (3,), odd=[(4,), (5,)])
    image = draw.values((draw.between(8, 20), draw.between(8, 20), *channels), dtype)
    size = draw.of((draw.between(3, 8), draw.between(3, 8)), odd=[(1, 1), (21, 21), (3, 21)])
    patch = draw.values((*size, *channels), dtype, top=draw.of(255, 40, odd=[0]))
    weights = draw.values((*size, *draw.of((), channels)), draw.of("u1", "f4"), top=9)
    mask = draw.of(None, weights, odd=[weights[:0], np.zeros_like(weights), weights > 0, ()])
    if mask is None and draw.chance(0.3):
        image[:8, :8] = draw.of(0, 77)
    scores = np.zeros(np.maximum(np.subtract(image.shape[:2], size) + 1, 1), "f4")
    arguments = draw.disguise(image), draw.disguise(patch), draw.of(*range(6), odd=[6, None])
    options = {"mask": mask, **draw.some(result=scores)}
    return function_case("matchTemplate", *arguments, **options, tolerance=1e-4)


def components(draw):
    dtype = draw.of("u1", odd=["?", "i1", "u2", "f4"])
    shape = (draw.between(1, 14), draw.between(1, 40), *draw.of((), odd=[(1,), (3,)]))
    image = draw.values(shape, dtype, top=draw.of(1, 1, 2, odd=[0, 255]))
    options = draw.some(
        labels=draw.of(None, np.zeros(shape[:2], "i4")),
        connectivity=draw.of(4, 8, odd=[6, None]),
        ltype=draw.of(cv2.CV_32S, cv2.CV_16U, odd=[cv2.CV_8U]),
    )
    name = draw.of("connectedComponents", "connectedComponentsWithStats")
    source = draw.disguise(image)
    # cv2 crashes on an empty image.
    return function_case(name, source if np.size(source) else image, **options)


def median(draw):
    dtype, size = draw.of(("u1", 3), ("u1", 5), ("u1", 9), ("i2", 5), ("f4", 3), odd=[("f8", 3)])
    shape = (draw.between(1, 14), draw.between(1, 14), *draw.of((), (3,), odd=[(2,), (4,), (5,)]))
    image = draw.values(shape, dtype)
    options = draw.some(dst=draw.of(None, np.zeros_like(image), odd=[image]))
    return function_case("medianBlur", draw.disguise(image), draw.of(size, odd=[1, 4]), **options)


def flow(draw):
    height, width = draw.of((40, 48), (70, 66), odd=[(9, 30), (1, 1), (10, 10)])
    y, x = np.mgrid[:height, :width]
    dtype = draw.of("u1", "f4", odd=["u2", "i2", "f8", "i4"])
    first, second = (
        (120 + 50 * np.sin((x + shift) / 3) + 50 * np.cos((y + x / 4) / 4)).astype(dtype)
        for shift in (0, 1)
    )
    second = draw.of(second, odd=[np.float32(second), np.where(x + y, second, np.nan)])
    start = draw.of(None, np.full((height, width, 2), 0.5, "f4"), odd=[np.zeros((3, 3), "f4")])
    frames = draw.disguise(first), draw.disguise(second), start
    scale, levels = draw.of(0.5, 0.8, odd=[1]), draw.of(0, 1, 3, odd=[-1, 99, None])
    window, iterations = draw.of(9, 12, 15, odd=[203]), draw.of(1, 3, odd=[0, None])
    n, sigma = draw.of(5, 7, odd=[2, 10]), draw.of(1.1, 1.5, odd=[0, 3])
    flags = draw.of(0, 4, 256, 260, odd=[1, 8])
    options = scale, levels, window, iterations, n, sigma, flags
    if draw.chance(0.7) or None in options:
        return function_case("calcOpticalFlowFarneback", *frames, *options, tolerance=0.01)
    settings = levels, scale, draw.chance(0.5), *options[2:]
    return Case(
        lambda module: module.FarnebackOpticalFlow_create(*settings).calc(*frames),
        (settings, frames),
        tolerance=0.01,
    )


def matching(draw):
    norm = draw.of(2, 4, 5, 6, 7, odd=[1])
    dtype = draw.of("u1", "u1" if norm > 5 else "f4", odd=["f4", "f8", "i4"])
    length, queries = draw.of(4, 32, odd=[1, 8448]), draw.between(1, 6)
    query = draw.values((queries, length), dtype)
    # OpenCV reads beyond an added image that has fewer than k rows, so none has.
    images = [draw.values((draw.between(3, 7), length), dtype) for _ in range(draw.of(1, 2))]
    masks = [draw.values((queries, len(image)), "u1", top=1) for image in images]
    is_added, cross_check = draw.chance(0.4), draw.chance(0.25)
    method = draw.of("match", "knnMatch", "radiusMatch")
    options = draw.some(masks=masks) if is_added else draw.some(mask=draw.disguise(masks[0]))
    if "mask" in options and not np.size(options["mask"]):
        del options["mask"]  # OpenCV reads beyond that too.
    if method == "knnMatch":
        options["k"] = draw.of(1, 2, 3, odd=[0] if is_added else [0, 9, 2000])
    if method == "radiusMatch":
        options["maxDistance"] = draw.of(13, 120.5, 600, 1e9, odd=[np.inf, np.float32(200), -1])
    if method != "match":
        options |= draw.some(compactResult=True)
    arguments = [draw.of(draw.disguise(query), odd=[query[0], None])]
    if not is_added:
        arguments.append(draw.of(draw.disguise(images[0]), odd=[images[0][0], None]))

    def call(module):
        matcher = module.BFMatcher(norm, cross_check)
        if is_added:
            matcher.add(images)
        found = getattr(matcher, method)(*arguments, **options)
        if method == "radiusMatch":  # OpenCV leaves ties in any order.
            return tuple(tuple(sorted(each, key=_fields)) for each in found)
        return found

    return Case(call, (norm, cross_check, is_added and images, method, arguments, options), 1e-6)


FAMILIES = {morphology: 500, integral: 120, template: 200, flow: 60, matching: 300}
FAMILIES |= {components: 150, median: 100}


def _fields(match):
    return match.distance, match.queryIdx, match.imgIdx, match.trainIdx


def assert_alike(ours, theirs, tolerance):
    assert type(ours) is type(theirs)
    if isinstance(theirs, cv2.UMat):
        assert_alike(ours.get(), theirs.get(), tolerance)
    elif isinstance(theirs, cv2.DMatch):
        assert _fields(ours)[1:] == _fields(theirs)[1:]
        assert abs(ours.distance - theirs.distance) <= tolerance * theirs.distance
    elif isinstance(theirs, list | tuple):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair, tolerance)
    elif isinstance(theirs, int):
        assert ours == theirs
    elif theirs is not None:
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        if theirs.dtype.kind == "f" and tolerance:
            largest = abs(theirs[np.isfinite(theirs)]).max(initial=1)
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * largest)
        else:
            np.testing.assert_array_equal(ours, theirs)


def check(family, seed):
    """Returns whether cv2 answered the call, and the server computed it."""
    case = family(Draw(seed))
    try:
        theirs, is_refused = family(Draw(seed)).call(cv2), False
    except cv2.error:
        theirs, is_refused = None, True
    client = ocula.cv._client.get_client()
    before = client.last_report
    try:
        try:
            ours = case.call(ocula.cv)
        except cv2.error as error:
            if is_refused and isinstance(error, ocula.InvalidArgumentError):
                return False
            raise
        if not is_refused:
            assert_alike(ours, theirs, case.tolerance)
    except Exception as error:
        raise AssertionError(f"{family.__name__}, seed {seed}: {case.arguments}") from error
    return not is_refused and client.last_report is not before


def check_family(family):
    # Its OpenCL code gives other answers than its CPU code, and is slow to build.
    cv2.ocl.setUseOpenCL(False)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", ocula.cv.FallbackWarning)
        served = sum(check(family, seed) for seed in range(FAMILIES[family]))
    # Handing everything to cv2 would agree with it too.
    assert served > FAMILIES[family] / 4, f"the server did only {served} of {family.__name__}"


if __name__ == "__main__":
    print(cv2.__version__)
    for each in FAMILIES:
        check_family(each)
