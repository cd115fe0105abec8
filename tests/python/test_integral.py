"""Integral images against cv2."""

import itertools
import re

import cv2
import numpy as np
import pytest

import ocula
import ocula.cv
from harness import NO_FALLBACK, assert_same, random_image

pytestmark = NO_FALLBACK


def test_a_photograph_equals_opencv(client, stereo):
    assert_same(ocula.cv.integral(stereo[0]), cv2.integral(stereo[0]))
    assert_same(
        ocula.cv.integral(stereo[0], sdepth=cv2.CV_64F), cv2.integral(stereo[0], sdepth=cv2.CV_64F)
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16])
@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 700), (300, 1), (17, 255, 2), (8, 256, 1), (9, 257, 4)]
)
def test_integer_images_equal_opencv(client, random, dtype, shape):
    image = random_image(random, shape, dtype)
    for ours, theirs in zip(ocula.cv.integral3(image), cv2.integral3(image), strict=True):
        assert_same(ours, theirs)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_float_images_equal_opencv_within_rounding(client, random, dtype):
    image = random_image(random, (131, 300, 3), dtype)
    tables = zip(
        ocula.cv.integral3(image), cv2.integral3(image), cv2.integral3(abs(image)), strict=True
    )
    for ours, theirs, magnitude in tables:
        assert ours.dtype == theirs.dtype
        assert (abs(ours - theirs) <= 1e-5 * magnitude).all()


def test_a_large_image_never_wraps_unasked(client):
    image = np.full((3000, 3000), 255, np.uint8)
    assert client.integral(image).sum[-1, -1] == 2_295_000_000
    with pytest.raises(ocula.InvalidArgumentError, match="allow_wraparound"):
        client.integral(image, sum_type=np.int32)
    wrapped = client.integral(image, sum_type=np.int32, allow_wraparound=True)
    assert_same(wrapped.sum, cv2.integral(image))


def test_float32_tables_are_rounded_once(client):
    tables = client.integral(np.full((1001, 1001), 255, np.uint8), sum_type="float32")
    assert tables.sum[-1, -1] == np.float32(255_510_255)


@pytest.mark.parametrize("wanted", list(itertools.product([False, True], repeat=3))[1:])
def test_only_the_tables_asked_for_come_back(client, wanted):
    tables = client.integral(
        np.uint8([[1, 2], [3, 4]]), sum=wanted[0], squared=wanted[1], tilted=wanted[2]
    )
    expected = (
        [[0, 0, 0], [0, 1, 3], [0, 4, 10]],
        [[0, 0, 0], [0, 1, 5], [0, 10, 30]],
        [[0, 0, 0], [0, 1, 2], [1, 6, 7]],
    )
    got = (tables.sum, tables.sqsum, tables.tilted)
    for table, is_wanted, values in zip(got, wanted, expected, strict=True):
        assert table.tolist() == values if is_wanted else table is None
    assert tables.rectangles is None


def test_ones_count_their_area(client):
    assert_same(
        client.integral(np.ones((16, 16), np.uint8)).sum,
        np.outer(range(17), range(17)).astype(np.int32),
    )


def test_random_regions_equal_opencv_on_the_crop(client, random):
    for _ in range(40):
        height, width = random.choice([1, 2, 17, 53, 191, 193], 2)
        dtype = random.choice(["uint8", "uint16", "int16"])
        image = random_image(random, (height, width, random.integers(2, 5)), dtype)
        x, y = random.integers(0, (width, height))
        w, h = random.integers(1, (width - x + 1, height - y + 1))
        tables = client.integral(image, squared=True, tilted=True, region=(x, y, w, h))
        expected = cv2.integral3(image[y : y + h, x : x + w].copy())
        for ours, theirs in zip((tables.sum, tables.sqsum, tables.tilted), expected, strict=True):
            assert_same(ours, theirs)


def test_cv_takes_depths_and_fills_the_callers_tables(client, random):
    image = random_image(random, (9, 11), np.uint8)
    expected = cv2.integral3(image, sdepth=cv2.CV_32F, sqdepth=cv2.CV_32F)
    outputs = [np.empty_like(table) for table in expected]
    tables = ocula.cv.integral3(image, *outputs, cv2.CV_32F, cv2.CV_32F)
    for ours, output, theirs in zip(tables, outputs, expected, strict=True):
        assert ours is output
        assert_same(ours, theirs)
    for ours, theirs in zip(ocula.cv.integral2(image), cv2.integral2(image), strict=True):
        assert_same(ours, theirs)


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image[::-2, 1::3],
        np.transpose,
        np.asfortranarray,
        lambda image: image.astype(">u2"),
        lambda image: np.broadcast_to(image[0], image.shape),
        lambda image: image > 30000,
        lambda image: image[..., None],
    ],
)
def test_arrays_work_as_people_have_them(client, random, change):
    image = change(random_image(random, (21, 34), np.uint16))
    table = client.integral(image).sum
    assert np.array_equal(table[1:, 1:], image.cumsum(0).cumsum(1))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.float32, np.float64])
@pytest.mark.parametrize("shape", [(150, 301), (150, 301, 3)])
def test_rectangles_equal_numpy(client, random, dtype, shape):
    image = random_image(random, shape, dtype)
    boxes = random.integers((0, 0, 1, 1), (290, 140, 300, 150), (50, 4))
    result = client.integral(image, region=(7, 5, 290, 140), rectangles=boxes)
    assert result.sum is None
    assert result.rectangles.shape == (50, *shape[2:])
    assert result.rectangles["sum"].dtype == (np.float64 if image.dtype.kind == "f" else np.int64)
    for (x, y, w, h), row in zip(boxes, result.rectangles, strict=True):
        pixels = image[5:145, 7:297][y : y + h, x : x + w].astype(np.float64)
        for name, function in (("sum", np.sum), ("mean", np.mean), ("variance", np.var)):
            np.testing.assert_allclose(row[name], function(pixels, axis=(0, 1)), rtol=1e-9)


def test_a_far_corner_keeps_its_variance_beside_missing_data(client):
    depths = np.full((1000, 1000), 1e7, np.float32)
    depths[:3, 0] = np.nan, np.inf, np.finfo(np.float32).min
    depths[-1, -1] += 2
    boxes = [(998, 999, 2, 1), (1, 0, 998, 1000), (0, 0, 9, 9)]
    corner, flat, missing = client.integral(depths, rectangles=boxes).rectangles.tolist()
    assert corner == (2e7 + 2, 1e7 + 1, 1)
    assert flat == (998e10, 1e7, 0)
    assert np.isnan(missing).all()


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize(
    ("boxes", "sums"),
    [((), []), ((1, 1, 2, 3), [6]), ([[[0.2, 0.0, 2.9, 1.1]]], [3]), ([(-2, -2, 3, 99)], [5])],
)
def test_rectangles_come_as_detectors_give_them(client, dtype, boxes, sums):
    result = client.integral(np.ones((5, 5), dtype), rectangles=boxes, statistics_type="float32")
    assert result.rectangles["sum"].tolist() == sums
    assert_same(result.rectangles["mean"], np.ones(len(sums), np.float32))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"region": (3, 0, 3, 1)}, "options.region.width is 3; it must be from 1 to 2"),
        ({"region": (0, 0, 0, 0)}, "options.region.width is 0"),
        ({"region": (1, 2, 3)}, "region has shape (3,)"),
        ({"region": []}, "region is []"),
        ({"rectangles": [(0, 0, 1, 1), (5, 0, 1, 1)]}, "options.rectangles[1] is 1x1 at (5, 0)"),
        ({"rectangles": [(0, 0, 2**32 + 1, 1)]}, "must fit int32"),
        ({"rectangles": [(0, np.nan, 1, 1)]}, "rectangles holds nan"),
        ({"rectangles": [(0, 0, 1, 1)], "tilted": True}, "options.tilted is set"),
        ({"statistics_type": "float32"}, "options.statistics_type is float32"),
    ],
)
def test_a_bad_option_is_named(client, options, message):
    with pytest.raises(ocula.InvalidArgumentError, match=re.escape(message)):
        client.integral(np.ones((4, 5), np.uint8), **options)
