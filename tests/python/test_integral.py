"""Integral images against cv2."""

import cv2
import numpy as np
import pytest

import ocula
import ocula.cv
from harness import assert_same, random_image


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
    for ours, theirs in zip(ocula.cv.integral2(image), cv2.integral2(image), strict=True):
        assert_same(ours, theirs)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_float_images_equal_opencv_within_rounding(client, random, dtype):
    image = random_image(random, (131, 300, 3), dtype)
    tables = zip(
        ocula.cv.integral2(image), cv2.integral2(image), cv2.integral2(abs(image)), strict=True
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


def test_only_the_tables_asked_for_come_back(client):
    tables = client.integral(np.full((2, 2), 3, np.uint8), sum=False, squared=True)
    assert tables.sum is None
    assert tables.sqsum.tolist() == [[0, 0, 0], [0, 9, 18], [0, 18, 36]]
