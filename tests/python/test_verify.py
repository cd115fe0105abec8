"""Verification and registration, judged by the truth beside cv2's MAGSAC."""

import itertools

import cv2
import numpy as np
import pytest

import ocula
import strecha
from bench.keypoints import transfer_error
from harness import assert_same, data_path

TURN = np.vstack([cv2.getRotationMatrix2D((200, 150), 25, 0.8), [0, 0, 1]])
SIZE = (400, 300)
MAGSAC = {"method": cv2.USAC_MAGSAC, "ransacReprojThreshold": 3, "confidence": 0.999}


@pytest.fixture(scope="module")
def views(stereo):
    first = stereo[0][100:400, 200:600]
    return first, cv2.warpPerspective(first, TURN, SIZE, flags=cv2.INTER_CUBIC)


@pytest.fixture(scope="module")
def oxford(shared_client):
    """Each scene's six images' features."""
    folder = data_path("oxford-affine")
    return {
        scene: [shared_client.features(cv2.imread(p)) for p in sorted(scene.glob("img*.png"))]
        for scene in sorted(folder.iterdir())
    }


def matched_points(client, first, second):
    matches = client.match(first.descriptors, second.descriptors, ratio=0.8)
    return first.points[matches["query"]], second.points[matches["train"]]


def assert_as_good(errors, solved_below):
    """Each row has Ocula's error and cv2's."""
    ours, theirs = np.transpose(errors)
    print(np.round(errors, 2).tolist(), np.median(errors, axis=0))
    assert sum(ours < solved_below) >= sum(theirs < solved_below) > len(errors) / 2
    assert np.median(ours) <= 1.1 * np.median(theirs)


def test_homographies_of_the_oxford_pairs(client, oxford):
    errors = []
    for (scene, images), number in itertools.product(oxford.items(), range(2, 7)):
        truth = np.loadtxt(scene / f"H1to{number}p")
        points = matched_points(client, images[0], images[number - 1])
        both = (
            client.verify(*points).matrix,
            cv2.findHomography(*points, **MAGSAC, maxIters=10000)[0],
        )
        errors.append(
            [np.inf if m is None else transfer_error(m, truth, images[0].size) for m in both]
        )
        assert both[0] is None or errors[-1][0] < 10, "a wrong model"
    assert_as_good(errors, solved_below=5)


def sampson(matrix, points, others):
    first, second = (np.c_[each, np.ones(len(each))] for each in (points, others))
    lines, other_lines = first @ matrix.T, second @ matrix
    return abs((lines * second).sum(1)) / np.linalg.norm(
        np.c_[lines[:, :2], other_lines[:, :2]], axis=1
    )


def test_fundamental_matrices_of_the_strecha_pairs(client):
    images = [
        (client.features(ocula.Encoded(path.read_bytes())), strecha.Camera.of(path.name))
        for path in strecha.photos()
    ]
    errors = []
    for step in (1, 3, 5):
        for (first, camera), (second, other_camera) in zip(images, images[step:], strict=False):
            truth, points = (
                camera.fundamental_to(other_camera),
                matched_points(client, first, second),
            )
            is_true = sampson(truth, *points) < 1
            exact = [
                each[0] for each in cv2.correctMatches(truth, *(p[None, is_true] for p in points))
            ]
            theirs = cv2.findFundamentalMat(*points, **MAGSAC, maxIters=10000)[0]
            both = client.verify(*points, "fundamental").matrix, theirs
            errors.append([np.inf if m is None else sampson(m, *exact).mean() for m in both])
    assert_as_good(errors, solved_below=1)


@pytest.mark.parametrize("model", ["similarity", "affine", "homography", "fundamental"])
def test_unrelated_photographs_have_no_model(client, oxford, model):
    for first, second in itertools.permutations(oxford.values(), 2):
        for index in (0, 5):
            found = client.verify(*matched_points(client, first[index], second[index]), model)
            assert found.matrix is None
            assert not found.inliers.any()


@pytest.mark.parametrize("model", ["similarity", "affine", "homography"])
@pytest.mark.parametrize("features", ["sift", "orb"])
def test_register_finds_a_known_motion(client, views, model, features):
    found = client.register(*views, model, features=features)
    assert (found.matrix.dtype, found.inliers.dtype) == (np.float64, bool)
    assert transfer_error(found.matrix, TURN, SIZE) < (0.1 if features == "sift" else 0.7)
    assert_same(found.matrix, client.verify(found.points, found.other_points, model).matrix)


def test_register_is_the_three_calls_and_a_step(client, views):
    expected = client.verify(*matched_points(client, *map(client.features, views)))
    p = ocula.Pipeline()
    step = p.register(p.input("image"), views[1])
    p.output(step=step, again=p.verify(step["points"], step["other_points"]))
    for found in (client.register(*views), *client.run(p, image=views[0]).values()):
        assert_same(found.matrix, expected.matrix)
        assert_same(found.inliers, expected.inliers)
    assert not client.run(p, image=np.zeros((1, 1), np.uint8))["step"]


def test_points_come_in_cv2s_forms_and_at_any_offset(client, random):
    points = random.uniform(0, 400, (50, 1, 2)).astype(np.float32)
    others = cv2.perspectiveTransform(points, TURN)
    expected = client.verify(points[:, 0], others[:, 0]).matrix
    assert transfer_error(expected, TURN, SIZE) < 1e-3
    keypoints = cv2.KeyPoint_convert(points[:, 0])
    for same in (points, points.astype(float), points[:, 0].tolist(), keypoints):
        assert_same(client.verify(same, others).matrix, expected)
    assert client.verify(points + 1e6, others - 3e5).inliers.all()
    assert client.verify(points[:4], others[:4], min_inliers=4)
    assert len(client.verify([], []).inliers) == 0


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
def test_a_point_that_is_no_number_is_an_error(client, random, value):
    points = random.uniform(0, 400, (2, 30, 2))
    points[1, 17, 0] = value
    with pytest.raises(ocula.InvalidArgumentError, match=r"other_points\[17\]"):
        client.verify(*points)
    with pytest.raises(ocula.InvalidArgumentError, match="has 30 and other_points has 5"):
        client.verify(points[0], points[0, :5])
