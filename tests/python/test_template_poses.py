"""Finding a template over scales and angles."""

import csv
import io

import cv2
import numpy as np
import pytest
from skimage import data

import ocula

PATTERN = data.camera()[100:148, 230:290]
POSES = [(70.0, 80.0, 1.0, 0.0), (200.5, 70.0, 1.25, 30.0), (150.0, 170.5, 0.8, -20.0)]


@pytest.fixture(scope="module")
def scene():
    scene = cv2.GaussianBlur(data.gravel()[:230, :280], (0, 0), 2)
    for x, y, scale, angle in POSES:
        matrix = cv2.getRotationMatrix2D((29.5, 23.5), angle, scale)
        matrix[:, 2] += (x - 29.5, y - 23.5)
        inside = cv2.warpAffine(np.ones(PATTERN.shape), matrix, (280, 230)) > 0
        matrix[:, 2] -= matrix[:, :2] @ (230, 100)
        scene[inside] = cv2.warpAffine(data.camera(), matrix, (280, 230))[inside]
    return scene


@pytest.mark.parametrize("method", ["ccoeff_normed", "sqdiff"])
def test_each_peak_has_its_pose(client, scene, method):
    options = {"scales": (0.75, 1.35), "angles": (-30, 40), "max_count": 3}
    peaks = client.find_template(scene, PATTERN, method, **options)
    found = np.column_stack([peaks.centers, peaks.scales, peaks.angles])
    for pose in POSES:
        assert (abs(found - pose) <= (1, 1, 0.06, 3)).all(axis=1).sum() == 1
    middles = peaks.boxes[:, :2] + (peaks.boxes[:, 2:] - 1) / 2
    np.testing.assert_allclose(middles, peaks.centers, atol=1)


def test_one_plain_pose_is_the_plain_search(client, scene):
    plain = client.find_template(scene, PATTERN)
    posed = client.find_template(scene, PATTERN, scales=1)
    assert plain.scales is None
    assert (posed.scales.tolist(), posed.angles.tolist()) == ([1], [0])
    assert posed.boxes.tolist() == plain.boxes.tolist()
    assert posed.scores == pytest.approx(plain.scores)


def test_a_template_may_be_larger_than_the_image(client):
    large = cv2.resize(PATTERN, None, fx=2, fy=2)
    peaks = client.find_template(
        data.camera()[90:170, 200:300], large, scales=(0.4, 1), scale_step=0.1
    )
    assert peaks.scales == pytest.approx([0.5])
    assert abs(peaks.boxes[0] - (30, 10, 60, 48)).max() <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scales": (2, 1)}, "the least and then the greatest"),
        ({"angles": (0, 10, 20)}, "angle_step chooses"),
        ({"scales": 0}, "scales"),
        ({"scales": 9}, "must fit inside image at some scale"),
        ({"angles": (0, 360), "angle_step": 0.01}, "4096 poses"),
    ],
)
def test_refusals(client, scene, options, message):
    with pytest.raises(ocula.Error, match=message):
        client.find_template(scene, PATTERN, **options)


def test_the_command(command, scene):
    cv2.imwrite("scene.png", scene)
    cv2.imwrite("pattern.png", PATTERN)
    ranges = ["--scales=0.8", "--angles", "-40,-10", "--angle_step=10"]
    (row,) = csv.DictReader(
        io.StringIO(command("template", "pattern.png", "scene.png", *ranges).stdout)
    )
    found = [float(row[name]) for name in ("center_x", "center_y", "scale", "angle")]
    assert found == pytest.approx(POSES[2], abs=0.5)
