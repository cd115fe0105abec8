"""SIFT and ORB beside cv2's, natively and through ocula.cv."""

import cv2
import numpy as np
import pytest

import ocula
import ocula.cv
from bench.keypoints import agreement
from harness import NO_FALLBACK, assert_same, data_path

METHODS = pytest.mark.parametrize("method", ["sift", "orb"])


@pytest.fixture(scope="module")
def photo(stereo):
    return cv2.cvtColor(stereo[0], cv2.COLOR_BGR2GRAY)


@pytest.fixture(scope="module")
def part(photo):
    return photo[100:341, 250:561]


def assert_equal(actual, expected):
    assert len(expected) > 0
    assert_same(actual.keypoints, expected.keypoints)
    assert_same(actual.descriptors, expected.descriptors)


def assert_like(found, keypoints, descriptors):
    result = agreement(found, keypoints, descriptors)
    assert result, (result.paired, result.within_one, result.mean_bits)


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({}, (0, 3, 0.04, 10, 1.6, True)),
        ({"upscale": "shifted", "max_features": 700}, (700, 3, 0.04, 10, 1.6, False)),
        ({"octave_layers": 5, "contrast_threshold": 0.09}, (0, 5, 0.09, 10, 1.6, True)),
        ({"octave_layers": 1, "edge_threshold": 5, "sigma": 2.2}, (0, 1, 0.04, 5, 2.2, True)),
    ],
)
def test_sift_is_cv2s(client, photo, options, arguments):
    found = client.features(photo, **options)
    assert found.size == photo.shape[::-1]
    assert_like(found, *cv2.SIFT_create(*arguments).detectAndCompute(photo, None))


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({}, {}),
        ({"max_features": 5000, "border": 19}, {"nfeatures": 5000, "edgeThreshold": 19}),
        ({"scale_factor": 1.5, "levels": 4}, {"scaleFactor": 1.5, "nlevels": 4}),
        ({"fast_threshold": 60}, {"fastThreshold": 60}),
    ],
)
def test_orb_is_cv2s(client, photo, options, arguments):
    expected = cv2.ORB_create(**arguments).detectAndCompute(photo, None)
    assert_like(client.features(photo, "orb", **options), *expected)


@pytest.mark.parametrize("scene", ["boat", "graf", "leuven"])
def test_both_are_cv2s_on_the_oxford_photographs(client, scene):
    path = data_path(f"oxford-affine/{scene}/img2.png")
    image, file = cv2.imread(path, cv2.IMREAD_GRAYSCALE), ocula.Encoded(path.read_bytes())
    found = client.features(file, upscale="shifted")
    assert_like(found, *cv2.SIFT_create().detectAndCompute(image, None))
    assert_like(client.features(file, "orb"), *cv2.ORB_create().detectAndCompute(image, None))


def test_root_sift_is_the_root_of_each_share(client, part):
    rows = client.features(part).descriptors
    expected = np.minimum(512 * np.sqrt(rows / rows.sum(axis=1, keepdims=True)), 255)
    assert abs(client.features(part, root=True).descriptors - expected).max() < 0.51


@METHODS
def test_every_form_of_an_image_gives_the_same(client, part, method):
    part = cv2.normalize(part, None, 0, 255, cv2.NORM_MINMAX)
    expected = client.features(part, method)
    colour = cv2.cvtColor(part, cv2.COLOR_GRAY2BGRA)
    file = ocula.Encoded(cv2.imencode(".png", colour[..., :3])[1])
    for same in (colour, file, np.asfortranarray(part), part.astype(np.float64)):
        assert_equal(client.features(same, method), expected)
    for scaled in (part / 255, part.astype(np.uint16) * 257, part.astype(np.uint16) * 16):
        found = client.features(scaled, method)
        assert agreement(found, expected.keypoints, expected.descriptors).paired > 0.95


@METHODS
def test_a_mask_applies_before_the_best_are_chosen(client, photo, method):
    mask = np.zeros(photo.shape, bool)
    mask[120:380, 200:520] = True
    found = client.features(photo, method, mask=mask, max_features=100)
    columns, rows = np.rint(found.points).astype(int).T
    assert len(found) == 100
    assert mask[rows, columns].all()
    assert len(client.features(photo, method, mask=np.zeros(photo.shape))) == 0


@METHODS
def test_a_limit_on_the_side_keeps_the_originals_frame(client, part, method):
    small = client.features(part, method)
    large = np.kron(part, np.ones((3, 3), np.uint8))
    found = client.features(large, method, max_side=max(part.shape))
    assert found.size == large.shape[::-1]
    assert_same(found.descriptors, small.descriptors)
    np.testing.assert_allclose(found.points, 3 * small.points + 1, atol=1e-3)
    np.testing.assert_allclose(found.keypoints["size"], 3 * small.keypoints["size"], 1e-5)


def test_given_keypoints_without_octaves_are_described_at_their_size(client, part):
    found = client.features(part)
    rows = found.keypoints[["x", "y", "size", "angle"]]
    again = client.features(part, keypoints=rows)
    assert np.mean((again.descriptors == found.descriptors).all(axis=1)) > 0.99


@METHODS
@pytest.mark.parametrize("shape", [(1, 1), (1, 700), (700, 2), (64, 64)])
def test_tiny_and_blank_images_have_none(client, method, shape):
    found = client.features(np.full(shape, 9, np.uint8), method)
    assert found.descriptors.shape == (0, 128 if method == "sift" else 32)
    far = [(0, 0, 5, 0), (-900, 1e5, 1e4, 720)]
    assert len(client.features(np.zeros(shape, np.uint8), method, keypoints=far)) == 2


def test_a_pixel_that_is_no_number_spoils_only_its_surroundings(client, part):
    image = part.astype(np.float32)
    image[0, :3] = np.nan, np.inf, -np.inf
    expected = client.features(part)
    assert agreement(client.features(image), expected.keypoints, expected.descriptors).paired > 0.97


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "surf"}, "method.*sift"),
        ({"method": "orb", "root": True}, "root is set, but it is only for SIFT"),
        ({"levels": 2}, "levels is set, but it is only for ORB"),
        ({"max_features": 0}, "max_features is 0"),
        ({"mask": np.ones((3, 3))}, "mask is 3x3"),
        ({"keypoints": [(np.nan, 1)]}, r"keypoints\[0\]"),
        ({"keypoints": [(1, 1, 0)]}, "size 0"),
    ],
)
def test_mistakes_are_named(client, part, options, message):
    with pytest.raises(ocula.InvalidArgumentError, match=message):
        client.features(part, **options)


def test_a_pipeline_matches_features_that_never_leave_the_device(client, part, photo):
    p = ocula.Pipeline()
    first, second = p.features(p.input("image")), p.features(photo)
    p.output(first=first, matches=p.match(first["descriptors"], second["descriptors"], ratio=0.8))
    outputs = client.run(p, image=part)
    found = client.features(part)
    assert_equal(outputs["first"], found)
    expected = client.match(found.descriptors, client.features(photo).descriptors, ratio=0.8)
    assert_same(outputs["matches"], expected)


@NO_FALLBACK
@pytest.mark.parametrize(
    ("name", "arguments"),
    [("SIFT", ()), ("SIFT", (300, 4, 0.03, 8, 1.4, cv2.CV_8U, True)), ("ORB", (800,))],
)
@pytest.mark.parametrize("is_masked", [False, True])
def test_cv_detects_and_computes_as_cv2_does(client, stereo, name, arguments, is_masked):
    image, ours, theirs = stereo[0], *(getattr(m, name).create(*arguments) for m in (ocula.cv, cv2))
    mask = cv2.circle(np.zeros(image.shape[:2], np.uint8), (370, 250), 200, 255, -1)
    mask = mask if is_masked else None
    (keypoints, rows), expected = (each.detectAndCompute(image, mask) for each in (ours, theirs))
    assert (type(keypoints), type(keypoints[0])) == (tuple, cv2.KeyPoint)
    assert rows.dtype == expected[1].dtype
    assert_like(ocula.Features(keypoints, rows, (0, 0)), *expected)
    assert [k.pt for k in ours.detect(image, mask)] == [k.pt for k in keypoints]

    grid = [cv2.KeyPoint(x, y, 9, x) for x in range(5, 740, 40) for y in range(5, 500, 40)]
    for given in (expected[0], grid):
        (kept, rows), expected = (each.compute(image, given) for each in (ours, theirs))
        assert [k.pt for k in kept] == [k.pt for k in expected[0]]
        assert_like(ocula.Features(kept, rows, (0, 0)), *expected)


@pytest.mark.parametrize("name", ["SIFT", "ORB"])
def test_cv_detectors_have_cv2s_other_methods(client, name):
    ours, theirs = (getattr(module, f"{name}_create")() for module in (ocula.cv, cv2))
    assert isinstance(ours, ocula.cv.Feature2D)
    assert ours.detectAndCompute(np.zeros((99, 99), np.uint8), None) == ((), None)
    for method in dir(theirs):
        if method.startswith(("get", "descriptor", "default", "empty")):
            assert getattr(ours, method)() == pytest.approx(getattr(theirs, method)()), method


def test_cv_leaves_other_kinds_of_orb_to_cv2(client, part):
    with pytest.warns(ocula.cv.FallbackWarning, match="WTA_K"):
        rows = ocula.cv.ORB_create(WTA_K=3).detectAndCompute(part, None)[1]
    assert_same(rows, cv2.ORB_create(WTA_K=3).detectAndCompute(part, None)[1])
