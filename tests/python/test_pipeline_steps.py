"""The steps that join operations, against cv2 and scikit-image."""

import cv2
import numpy as np
import pytest
from skimage import data, filters

import ocula
from harness import assert_same, random_image

TYPES = ["uint8", "uint16", "int16", "float32"]
INTERPOLATIONS = {"nearest": cv2.INTER_NEAREST, "linear": cv2.INTER_LINEAR, "area": cv2.INTER_AREA}
every_type = pytest.mark.parametrize("dtype", TYPES)
pytestmark = pytest.mark.usefixtures("without_ipp")


def mask(condition):
    return np.uint8(255) * condition


def page_as(dtype):
    """A scan that spans the type's range, or 0 to 1."""
    page = cv2.GaussianBlur(data.page() / 255, (3, 3), 0.6)
    if dtype == "float32":
        return page.astype(dtype)
    limits = np.iinfo(dtype)
    return np.rint(page * (limits.max - limits.min) + limits.min).astype(dtype)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_grey(step, random, dtype):
    tolerance = 1e-4 if dtype == "float32" else 0
    for channels, order, code in ((3, "bgr", cv2.COLOR_BGR2GRAY), (4, "rgb", cv2.COLOR_RGBA2GRAY)):
        image = random_image(random, (37, 53, channels), dtype)
        grey = step("grey", image, channel_order=order)
        np.testing.assert_allclose(grey, cv2.cvtColor(image, code), 0, tolerance, strict=True)
        assert_same(step("grey", grey), grey)


@every_type
def test_convert(step, random, dtype):
    # cv2 has no convertTo, but normalize works out a scale and an offset, and calls it.
    image = random.integers(0, 129, (32, 64, 3)).astype(dtype)
    depths = {"uint8": cv2.CV_8U, "int16": cv2.CV_16S, "uint16": cv2.CV_16U, "int32": cv2.CV_32S}
    for target, depth in (depths | {"float32": cv2.CV_32F, "float64": cv2.CV_64F}).items():
        for low, high in ((-20, 300), (-40_000, 70_001)):
            expected = cv2.normalize(image, None, low, high, cv2.NORM_MINMAX, depth)
            assert_same(
                step("convert", image, target, scale=(high - low) / 128, offset=low), expected
            )
    assert_same(step("convert", image, "float16"), image.astype("float16"))
    assert_same(step("convert", image), image)


@pytest.mark.parametrize("dtype", [*TYPES, "int64"])
def test_crop(step, random, dtype):
    image = random_image(random, (37, 53, 3), dtype)
    assert_same(step("crop", image, (5, 7, 41, 30)), image[7:, 5:46])


def assert_resized(actual, expected):
    if expected.dtype == np.float32:  # cv2 adds a whole box's pixels in another order.
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-4, strict=True)
    else:
        assert_same(actual, expected)


@every_type
@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
def test_resize(step, random, dtype, interpolation):
    flag = INTERPOLATIONS[interpolation]
    for channels in ((), (2,), (3,), (4,)):
        image = random_image(random, (60, 84, *channels), dtype)
        whole_ratios = [(84, 60), (42, 30), (28, 15), (21, 60), (168, 180)]
        for size in [*whole_ratios, *random.integers(1, 130, (6, 2)).tolist()]:
            assert_resized(
                step("resize", image, size, interpolation=interpolation),
                cv2.resize(image, size, interpolation=flag),
            )
        for scale in (0.5, 0.37, 1.001, 1.7):
            odd = image[:59, :83]
            assert_resized(
                step("resize", odd, scale=scale, interpolation=interpolation),
                cv2.resize(odd, None, fx=scale, fy=scale, interpolation=flag),
            )


def test_resize_to_a_thumbnail(step, stereo):
    for size in ((7, 5), (1, 1)):
        expected = cv2.resize(stereo[0], size, interpolation=cv2.INTER_AREA)
        assert_same(step("resize", stereo[0], size, interpolation="area"), expected)


@every_type
def test_arithmetic(step, random, dtype):
    first, second = random_image(random, (2, 37, 53, 3), dtype)
    peers = {"difference": cv2.subtract, "absolute_difference": cv2.absdiff}
    for name, peer in (peers | {"minimum": cv2.min, "maximum": cv2.max}).items():
        assert_same(step(name, first, second), peer(first, second))


@pytest.mark.parametrize(("dtype", "unit"), [("float32", 1), ("float16", 1), ("int16", 1 / 32)])
def test_magnitude(step, random, dtype, unit):
    flow = random_image(random, (37, 53, 2), dtype)
    expected = cv2.magnitude(*cv2.split(flow.astype(np.float32) * unit))
    np.testing.assert_allclose(step("magnitude", flow), expected, rtol=3e-7, strict=True)


@every_type
def test_threshold(step, random, dtype):
    image = random_image(random, (37, 53, 3), dtype)
    for level in (float(image[0, 0, 0]), 99.5, -0.5, -1e6, 1e6):
        for invert, kind in ((False, cv2.THRESH_BINARY), (True, cv2.THRESH_BINARY_INV)):
            expected = cv2.threshold(image, level, 255, kind)[1].astype(np.uint8)
            assert_same(step("threshold", image, level, invert=invert), expected)


@every_type
def test_otsu(client, dtype):
    page = page_as(dtype)
    p = ocula.Pipeline()
    ink = p.threshold(page, "otsu", invert=True)
    p.output(ink=ink, level=ink["level"])
    result = client.run(p)
    if page.dtype.kind == "u":
        level = cv2.threshold(page, 0, 255, cv2.THRESH_OTSU)[0]
    elif page.dtype.kind == "i":
        level = cv2.threshold(page_as("uint16"), 0, 255, cv2.THRESH_OTSU)[0] - 32768
    else:
        level = filters.threshold_otsu(page)
    assert result["level"].tolist() == pytest.approx([level], rel=1e-6)
    assert_same(result["ink"], mask(page <= level))


@pytest.mark.parametrize("window", [3, 15, 51, 401])
def test_local_mean_of_bytes(step, window):
    page = data.page()
    for offset in (0, 7, 2.5, -2.5):
        for invert, kind in ((False, cv2.THRESH_BINARY), (True, cv2.THRESH_BINARY_INV)):
            assert_same(
                step("local_threshold", page, window=window, offset=offset, invert=invert),
                cv2.adaptiveThreshold(page, 255, cv2.ADAPTIVE_THRESH_MEAN_C, kind, window, offset),
            )


def assert_above(actual, image, levels):
    """A pixel within float32's rounding of its level may go either way."""
    is_clear = np.abs(image - levels) > 1e-6 * np.abs(levels)
    assert is_clear.mean() > 0.999
    assert_same(actual[is_clear], mask(image > levels)[is_clear])


@pytest.mark.parametrize("dtype", TYPES[1:])
@pytest.mark.parametrize("window", [15, 301])
def test_local_mean_of_other_types(step, dtype, window):
    page = page_as(dtype)
    mean = cv2.blur(page.astype(float), (window, window), borderType=cv2.BORDER_REPLICATE)
    if dtype == "float32":
        assert_above(step("local_threshold", page, window=window, offset=0.02), page, mean - 0.02)
    else:
        actual = step("local_threshold", page, window=window, offset=900)
        assert_same(actual, mask(page > np.rint(mean) - 900))


@every_type
def test_sauvola(step, dtype):
    page = page_as(dtype)
    from_black, levels = page, filters.threshold_sauvola(page)
    if dtype == "int16":  # scikit-image would take 0 for black.
        from_black = page.astype(float) - page.min()
        levels = filters.threshold_sauvola(from_black, r=from_black.max() / 2)
    assert_above(step("local_threshold", page, "sauvola"), from_black, levels)
    spread = float(page.std())
    assert_above(
        step("local_threshold", page, "sauvola", window=201, k=0.4, range=spread),
        page,
        filters.threshold_sauvola(page, 201, 0.4, spread),
    )


@pytest.mark.parametrize(
    ("name", "arguments", "options", "text"),
    [
        ("convert", ["int64"], {}, "type is int64; it must be one of uint8, int8"),
        ("convert", [], {"scale": np.nan}, "scale is nan; it must be finite"),
        ("resize", [(3, 0)], {}, "size.height is 0; it must be from 1 to 65535"),
        ("resize", [], {"scale": np.inf}, "scale is inf; it must be finite"),
        ("resize", [], {}, "give one of size and scale"),
        ("resize", [4], {"scale": 2}, "give one of size and scale"),
        ("resize", [4], {"interpolation": "cubic"}, "must be one of nearest, linear, area"),
        ("crop", [None], {}, "region is None"),
        ("magnitude", [], {}, "flow.element_type is uint8"),
        ("threshold", [np.nan], {}, "level is nan; it must be a number"),
        ("local_threshold", [], {"window": 4}, "window is 4; it must be odd, from 3 to 2047"),
        ("local_threshold", ["sauvola"], {"range": 0}, "range is 0; it must be finite and above 0"),
    ],
)
def test_what_is_declared_is_checked(step, name, arguments, options, text):
    with pytest.raises(ocula.InvalidArgumentError, match=f'step "{name}": .*{text}'):
        step(name, np.zeros((4, 6), np.uint8), *arguments, **options)


@every_type
@pytest.mark.parametrize("weights", [(0.3, 0.7, 0), (1.7, -0.9, 12.3), (300, 300, -1e3)])
def test_add_weighted(step, random, dtype, weights):
    alpha, beta, gamma = weights
    for shape in ((37, 53), (9, 1301, 3), (20, 17, 4)):
        first, second = (random_image(random, shape, dtype) for _ in range(2))
        result = step("add_weighted", first, second, alpha=alpha, beta=beta, gamma=gamma)
        assert_same(result, cv2.addWeighted(first, alpha, second, beta, gamma))


def test_add_weighted_averages_images_that_are_alike(step):
    assert_same(step("add_weighted", np.uint8([[1, 2]]), np.uint8([[2, 3]])), np.uint8([[2, 2]]))
    with pytest.raises(ocula.InvalidArgumentError, match="it must be like first"):
        step("add_weighted", np.uint8([[1, 2]]), np.uint16([[2, 3]]))


@every_type
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_in_range(step, random, dtype, channels):
    for size in ((5, 1), (37, 53), (9, 8301)):
        image = (random.integers(0, 24, (*size, channels)) / 2).astype(dtype)
        lower, upper = (1.5, 2.5, 0.6, -1e6)[:channels], (9.5, 8.5, 1e6, 10.4)[:channels]
        assert_same(step("in_range", image, lower, upper), cv2.inRange(image, lower, upper))
        expected = cv2.inRange(image, (2,) * channels, (9,) * channels)
        assert_same(step("in_range", image, 2, np.uint8([9])), expected)


def test_in_range_at_its_edges(step):
    # OpenCV 5.0 overflows on such bounds for integers.
    assert step("in_range", np.int16([[-32768, 32767]]), -np.inf, 1e30).tolist() == [[255, 255]]
    values = np.float32([[0.1, 0.3, np.nan, np.inf, -1]])
    for lower, upper in ((0.1, 0.3), (0, np.inf), (0.3, 0.1)):
        assert_same(step("in_range", values, lower, upper), cv2.inRange(values, lower, upper))
    for lower, text in (([], "has 0 numbers"), ((1, 2), "has 2 numbers"), (np.nan, "is nan")):
        with pytest.raises(ocula.InvalidArgumentError, match=f"lower.* {text}"):
            step("in_range", values, lower, 5)
