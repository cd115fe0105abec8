"""Morphology against cv2."""

import cv2
import numpy as np
import pytest
from skimage import data

import ocula
import ocula.cv
from harness import assert_same, random_image

SHAPES = {
    cv2.MORPH_RECT: ocula.rectangle,
    cv2.MORPH_CROSS: ocula.cross,
    cv2.MORPH_ELLIPSE: ocula.ellipse,
    cv2.MORPH_DIAMOND: ocula.diamond,
}
BORDERS = [cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT, cv2.BORDER_REFLECT_101]


@pytest.mark.parametrize("operation", range(7))
def test_a_scanned_page_equals_opencv(client, operation):
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (31, 31))
    ours, theirs = (
        module.morphologyEx(data.page(), operation, kernel) for module in (ocula.cv, cv2)
    )
    assert_same(ours, theirs)


@pytest.mark.parametrize("seed", range(150))
def test_random_requests_equal_opencv(client, seed):
    random = np.random.default_rng(seed)
    dtype = [np.uint8, np.uint16, np.int16, np.float32, np.float64][seed % 5]
    image = random_image(
        random, (*random.choice([1, 2, 17, 33, 65, 71], 2), random.integers(1, 5)), dtype
    )
    width, height = random.choice([1, 2, 3, 6, 17, 35, 70], 2).tolist()
    anchor = int(random.integers(width)), int(random.integers(height))
    kernel = np.uint8(random.random((height, width)) < random.choice([0.02, 0.7, 1]))
    kernel[anchor[::-1]] = 1
    options = {
        "anchor": anchor,
        "iterations": int(random.integers(0, 4)),
        "borderType": int(random.choice(BORDERS)),
    }
    if random.random() < 0.5:
        options["borderValue"] = (random.choice([-1e6, 0, 2.5, 100, 1e6]),) * 4
    operation = int(random.integers(7))
    ours, theirs = (m.morphologyEx(image, operation, kernel, **options) for m in (ocula.cv, cv2))
    assert_same(ours, theirs)


@pytest.mark.parametrize("shape", SHAPES)
def test_local_elements_equal_opencvs(shape):
    for size in [*np.ndindex(24, 24), (100, 100), (510, 510), (254, 76)]:
        size = (size[0] + 1, size[1] + 1)
        assert_same(
            ocula.cv.getStructuringElement(shape, size), cv2.getStructuringElement(shape, size)
        )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [(1, 5), (5, 1), (4, 6), (9, 3), (31, 31), (101, 64)])
def test_the_servers_elements_equal_opencvs(client, shape, size):
    dot = np.zeros((131, 131), np.uint8)
    dot[65, 65] = 255
    for anchor in [(size[0] // 2, size[1] // 2), (0, size[1] - 1)]:
        expected = cv2.dilate(dot, cv2.getStructuringElement(shape, size, anchor), anchor=anchor)
        assert_same(client.morphology(dot, "dilate", SHAPES[shape](*size), anchor=anchor), expected)


def test_an_even_element_moves_features_as_in_opencv(client):
    opened = client.morphology(np.uint8([[0, 9, 9, 0, 0]]), "open", [[1, 1]])
    assert opened.tolist() == [[0, 0, 9, 9, 0]]


def test_iterated_dilation_makes_a_diamond(client):
    dot = np.zeros((11, 11), bool)
    dot[5, 5] = True
    diamond = client.morphology(dot, "dilate", ocula.ellipse(3), iterations=5)
    assert_same(diamond, abs(np.indices((11, 11)) - 5).sum(axis=0) <= 5)


def test_infinities_survive_and_nan_is_skipped(client):
    nan, inf = np.nan, np.inf
    row = np.float32([[inf, inf, nan, 1, nan, nan, nan, -inf]])
    assert_same(client.morphology(row, "erode"), np.float32([[inf, inf, 1, 1, 1, nan, -inf, -inf]]))
    assert_same(
        client.morphology(row, "dilate"), np.float32([[inf, inf, inf, 1, 1, nan, -inf, -inf]])
    )


@pytest.mark.parametrize("name", ["erode", "dilate"])
def test_cv_takes_what_opencv_takes(client, stereo, name):
    image = stereo[0][:50, :60]
    ours, theirs = getattr(ocula.cv, name), getattr(cv2, name)
    assert_same(ours(image, None, iterations=2), theirs(image, None, iterations=2))
    assert_same(ours(image, np.ones((5, 3))), theirs(image, np.ones((5, 3))))
    in_place = image.copy()
    assert ours(in_place, None, in_place) is in_place
    assert_same(in_place, theirs(image, None))


def test_cv_constants_are_opencvs():
    names = [name for name in dir(ocula.cv) if name.isupper()]
    assert len(names) > 20
    assert {n: getattr(ocula.cv, n) for n in names} == {n: getattr(cv2, n) for n in names}
