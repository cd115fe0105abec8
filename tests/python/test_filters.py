"""Blurs, warps and the bitwise steps, against cv2."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

import ocula
from harness import assert_same, random_image

BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "reflect_101": cv2.BORDER_REFLECT_101,
}
TURN = np.array([[0.9, 0.2, -7.3], [-0.15, 1.1, 4.6], [3e-4, -2e-4, 1]])
every_type = pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "float32"])
pytestmark = pytest.mark.usefixtures("without_ipp")


def assert_within(actual, expected, error):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_allclose(actual.astype(float), expected, 0, error)


@every_type
def test_gaussian_blur(step, random, dtype):
    image = random_image(random, (61, 83, 3), dtype)
    for size, sigma in [(3, 0), (5, 0), (7, 0), (9, 0), (15, 0), (31, 2.5), (0, 1.7), ((3, 11), 0)]:
        for name, border in BORDERS.items():
            sides = np.broadcast_to(size, 2).tolist()
            expected = cv2.GaussianBlur(image, sides, sigma, borderType=border)
            actual = step("gaussian_blur", image, size, sigma, border=name)
            assert_within(actual, expected, 1e-3 if dtype == "float32" else 1)


@every_type
def test_box_blur(step, random, dtype):
    image = random_image(random, (61, 83, 2), dtype)
    for size in [(1, 1), (3, 3), (5, 5), (15, 7), (31, 31), (45, 33), (201, 1)]:
        for name, border in BORDERS.items():
            expected = cv2.blur(image, size, borderType=border)
            actual = step("box_blur", image, size, border=name)
            if dtype != "float32":
                # cv2 divides in float32, so it may round a mean that is all but a half wrongly.
                exact = cv2.blur(image.astype(float), size, borderType=border)
                is_close = abs(exact % 1 - 0.5) < abs(exact) * 2**-22
                expected[is_close] = np.rint(exact[is_close])
            assert_within(actual, expected, 1e-3 if dtype == "float32" else 0)


@every_type
def test_an_even_box(step, random, dtype):
    image = random_image(random, (61, 83, 3), dtype)
    for size in [(2, 2), (10, 10), (4, 33)]:
        exact = cv2.blur(image.astype(float), size)
        expected = exact if dtype == "float32" else np.floor(exact + 0.5 + 1e-7)
        assert_within(step("box_blur", image, size), expected.astype(dtype), 1e-3)


def test_median_blur(step, random, stereo):
    for size in (3, 5, 7, 9, 21, 101):
        assert_same(step("median_blur", stereo[0][:99], size), cv2.medianBlur(stereo[0][:99], size))
    for dtype, size in [("uint16", 3), ("int16", 5), ("float32", 3)]:
        image = random_image(random, (41, 67), dtype)
        assert_same(step("median_blur", image, size), cv2.medianBlur(image, size))


def test_a_nan_spoils_only_its_windows(step):
    image = np.ones((40, 90), np.float32)
    image[20, 10] = np.nan
    for name, size in [("gaussian_blur", 5), ("box_blur", 5), ("box_blur", (35, 3))]:
        width, height = np.broadcast_to(size, 2)
        spoilt = np.isnan(step(name, image, size))
        assert spoilt.sum() == height * (min(width // 2, 10) + width // 2 + 1)
    assert (step("median_blur", image, 3) == 1).all()


@pytest.mark.parametrize("border", BORDERS)
def test_warp(step, stereo, border):
    image, options = stereo[0][:120, :150], {"borderMode": BORDERS[border]}
    expected = cv2.warpPerspective(image, TURN, (170, 90), borderValue=(1, 2, 3), **options)
    assert_within(
        step("warp", image, TURN, (170, 90), border=border, border_value=(1, 2, 3)), expected, 1
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(image, TURN[:2], (150, 120), flags=flags, **options)
    assert_within(step("warp", image, TURN[:2], inverse=True, border=border), expected, 1)


def test_a_matrix_in_any_form(step, client, small_pair):
    image = small_pair[0]
    expected = np.pad(image, ((2, 0), (3, 0)))[:-2, :-3]
    shift = [[1, 0, 3], [0, 1, 2], [0, 0, 1]]
    geometry = ocula.Geometry(np.array(shift, float), np.ones(0, bool))
    for matrix in (shift, shift[:2], np.multiply(shift, -2.5), geometry, ocula.Cached(shift)):
        assert_same(step("warp", image, matrix, interpolation="nearest"), expected)
        p = ocula.Pipeline()
        p.output(moved=p.warp(image, p.input("matrix")))
        assert_same(client.run(p, matrix)["moved"], expected)


def test_coverage_is_where_no_border_shows(step):
    white = np.full((60, 80), 255, np.uint8)
    moved, coverage = step("warp", white, TURN, coverage=True)
    assert 0.5 < (coverage == 255).mean() < 0.95
    assert (moved[coverage == 255] == 255).all()
    assert (moved[coverage == 0] == 255).mean() < 0.01


@pytest.mark.parametrize("form", [cv2.CV_32FC1, cv2.CV_32FC2, cv2.CV_16SC2])
def test_remap_corrects_a_lens(step, stereo, form):
    image = stereo[0][:120, :150]
    camera = np.array([[140, 0, 75], [0, 140, 60], [0, 0, 1.0]])
    maps = cv2.initUndistortRectifyMap(
        camera, np.array([0.3, 0.05, 0.01, 0]), None, camera, (160, 110), form
    )
    assert_within(step("remap", image, *maps), cv2.remap(image, *maps, cv2.INTER_LINEAR), 1)


def test_a_map_of_indices(step, small_pair):
    rows, columns = np.indices(small_pair[0].shape[::-1])
    assert_same(step("remap", small_pair[0], rows, columns), small_pair[0].T)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "float64"])
def test_bitwise(step, random, dtype):
    first, second = random.integers(0, 256, (2, 9, 35, 24), np.uint8).view(dtype)[..., :3].copy()
    for name in ("and", "or", "xor"):
        expected = getattr(cv2, f"bitwise_{name}")(first, second)
        assert step(f"bitwise_{name}", first, second).tobytes() == expected.tobytes()
    assert step("bitwise_not", first).tobytes() == cv2.bitwise_not(first).tobytes()


def test_booleans_are_masks(client, random):
    first, second = random.random((2, 9, 35)) < 0.5
    p = ocula.Pipeline()
    p.output(only=p.bitwise_and(p.bitwise_not(p.input("first")), second))
    assert_same(client.run(p, first)["only"], np.uint8(255) * (~first & second))


def test_holes_and_the_border(step, random):
    mask = cv2.blur(random.random((90, 140)), (3, 3)) > 0.47
    assert_same(step("fill_holes", mask), np.uint8(255) * ndimage.binary_fill_holes(mask))
    labels = ndimage.label(mask, np.ones((3, 3)))[0]
    inside = ~np.isin(labels, [0, *labels[[0, -1]].flat, *labels[:, [0, -1]].flat])
    assert_same(step("clear_border", mask), np.uint8(255) * inside)
    holes = ndimage.label(ndimage.binary_fill_holes(mask) & ~mask)[0]
    is_small = (np.bincount(holes.ravel()) <= 3)[holes]
    assert_same(step("fill_holes", mask, max_area=3), np.uint8(255) * (mask | is_small))


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("gaussian_blur", (), {}, "size and sigma"),
        ("gaussian_blur", (4,), {}, "odd"),
        ("box_blur", (3,), {"border": "ignore"}, "border is ignore"),
        ("median_blur", (9,), {}, "for uint16 it must be at most 7"),
        ("warp", (np.zeros((2, 3)),), {}, "no inverse"),
        ("warp", (np.eye(2),), {}, r"must be \[2, 3\] or \[3, 3\]"),
        ("warp", (np.full((3, 3), np.nan),), {}, "NaN"),
        ("warp", (ocula.Geometry(None, np.ones(0, bool)),), {}, "no model"),
        ("warp", (None,), {}, "matrix is None"),
        ("remap", (np.zeros((4, 4)),), {}, "give x and y together"),
        ("bitwise_or", (np.zeros((4, 4), np.uint8),), {}, "second"),
    ],
)
def test_refusals(step, name, arguments, options, message):
    with pytest.raises(ocula.InvalidArgumentError, match=message):
        step(name, np.zeros((4, 4), np.uint16), *arguments, **options)
