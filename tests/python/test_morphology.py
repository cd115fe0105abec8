"""Morphology against cv2, on each family of kernels."""

import cv2
import numpy as np
import pytest
from skimage import data

import ocula
import ocula.cv
from harness import NO_FALLBACK, Server, assert_same, random_image
from ocula.cv import _constants, _elements

pytestmark = NO_FALLBACK

SHAPES = {
    cv2.MORPH_RECT: ocula.rectangle,
    cv2.MORPH_CROSS: ocula.cross,
    cv2.MORPH_ELLIPSE: ocula.ellipse,
    cv2.MORPH_DIAMOND: ocula.diamond,
}
BORDERS = [cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT, cv2.BORDER_REFLECT_101]


@pytest.fixture(scope="module", params=["gpu", "cpu"])
def shared_client(request):
    with Server(kernels=request.param) as server, server.ready_client(is_warm=False) as connected:
        yield connected


def random_options(random, kernel):
    """For cv2.morphologyEx. The kernel gets a cell at the anchor."""
    anchor = int(random.integers(kernel.shape[1])), int(random.integers(kernel.shape[0]))
    kernel[anchor[::-1]] = kernel[anchor[::-1]] or 1
    options = {
        "anchor": anchor,
        "iterations": int(random.integers(0, 4)),
        "borderType": int(random.choice(BORDERS)),
    }
    if random.random() < 0.5:
        options["borderValue"] = (random.choice([-1e6, 0, 2.5, 100, 1e6]),) * 4
    return options


def assert_equals_opencv(*arguments, **options):
    assert_same(*(module.morphologyEx(*arguments, **options) for module in (ocula.cv, cv2)))


@pytest.mark.parametrize("operation", range(8))
def test_a_scanned_page_equals_opencv(client, operation):
    assert_equals_opencv(
        data.page(), operation, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (31, 31))
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [(3, 3), (70, 67), (511, 12), (16, 131)])
def test_a_photograph_equals_opencv(client, stereo, shape, size):
    kernel = cv2.getStructuringElement(shape, size)
    assert_equals_opencv(stereo[0][::3], cv2.MORPH_GRADIENT, kernel, borderType=cv2.BORDER_REFLECT)


@pytest.mark.parametrize("seed", range(150))
def test_random_requests_equal_opencv(client, seed):
    random = np.random.default_rng(seed)
    dtype = [np.uint8, np.uint16, np.int16, np.float32, np.float64][seed % 5]
    image = random_image(
        random, (*random.choice([1, 2, 17, 33, 65, 71], 2), random.integers(1, 5)), dtype
    )
    size = random.choice([1, 2, 3, 6, 17, 35, 70], 2)
    kernel = np.uint8(random.random(size) < random.choice([0.02, 0.7, 1]))
    options = random_options(random, kernel)
    assert_equals_opencv(image, int(random.integers(7)), kernel, **options)


@pytest.mark.parametrize("seed", range(40))
def test_random_hit_miss_equals_opencv(client, seed):
    random = np.random.default_rng(seed)
    image = random_image(random, random.choice([1, 2, 17, 71], 2), np.uint8)
    kernel = random.choice([[-1, 0, 1], [0, 1], [-1, 0], [-1], [1]][seed % 5], (seed % 3 + 1, 4))
    options = random_options(random, kernel)
    assert_equals_opencv(image, cv2.MORPH_HITMISS, kernel, **options)


@pytest.mark.parametrize("isolated", [False, True])
@pytest.mark.parametrize("region", [(0, 0, 1, 1), (101, 53, 77, 40), (300, 150, 84, 41)])
def test_a_region_is_a_crop_of_the_result_or_of_the_image(client, region, isolated):
    x, y, width, height = region
    crop, page = np.s_[y : y + height, x : x + width], data.page()
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 6))

    def opencv(image):
        return cv2.morphologyEx(image.copy(), cv2.MORPH_BLACKHAT, kernel, iterations=2)

    assert_same(
        client.morphology(page, "blackhat", kernel, iterations=2, region=region, isolated=isolated),
        opencv(page[crop]) if isolated else opencv(page)[crop],
    )


def test_hit_miss_thresholds_nothing(client):
    result = client.morphology(np.uint8([[100, 200, 50]]), "hitmiss", [[-1, 1, -1]])
    assert result.tolist() == [[36, 136, 50]]


def test_hit_miss_takes_bool_images(client):
    row = np.array([[0, 1, 0, 1, 1, 0]], bool)
    assert_same(client.morphology(row, "hitmiss", [[-1, 1, -1]]), np.arange(6)[None] == 1)
    assert_same(client.morphology(row, "hitmiss", [[-1]]), ~row)


def test_a_rectangles_iterations_fold_as_in_opencv(client):
    row = np.uint8([[5, 6, 1, 7]])
    result = client.morphology(row, "erode", [[1, 1]], iterations=2, border="reflect_101")
    assert result.tolist() == [[1, 5, 1, 1]]


@pytest.mark.parametrize(
    "arrange",
    [lambda m: m != 0, lambda m: m[..., None], lambda m: m.astype(">f4"), np.asfortranarray],
)
def test_masks_come_in_any_form(client, arrange):
    mask = np.uint8([[1, 0, 0], [1, 1, 0]])
    assert_same(
        client.morphology(data.page(), "erode", arrange(mask)), cv2.erode(data.page(), mask)
    )


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ({"element": [[1, 255]]}, "element has a cell of 255"),
        ({"element": [1, 1]}, r"element has shape \(2,\)"),
        ({"region": (1, 2, 3)}, "a rectangle is"),
        ({"region": (0, 0, 0, 0)}, "options.region.width is 0"),
        ({"region": (0, 0, 2**40, 1)}, "region holds 1099511627776"),
    ],
)
def test_mistakes_are_named(client, arguments, text):
    with pytest.raises(ocula.InvalidArgumentError, match=text):
        client.morphology(data.page(), "hitmiss", **arguments)


@pytest.mark.parametrize("shape", SHAPES)
def test_local_elements_equal_opencvs(shape):
    for size in [*np.ndindex(24, 24), (100, 100), (510, 510), (254, 76)]:
        size = (size[0] + 1, size[1] + 1)
        assert_same(
            _elements.getStructuringElement(shape, size), cv2.getStructuringElement(shape, size)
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
    # OpenCV 5 has no cascades, and their flags have no effect.
    names = [name for name in dir(_constants) if not name.startswith(("_", "CASCADE_"))]
    assert len(names) > 20
    assert {n: getattr(ocula.cv, n) for n in names} == {n: getattr(cv2, n) for n in names}
