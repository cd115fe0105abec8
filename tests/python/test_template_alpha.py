"""Templates with transparent parts, which mean the same in every client."""

import csv

import cv2
import numpy as np
import pytest

import ocula
import ocula.cv
from cascades import astronaut
from harness import NO_FALLBACK, assert_same

pytestmark = NO_FALLBACK

PLACE = (140, 90)


def star(softness=0):
    """An alpha channel."""
    angles = np.arange(10) * np.pi / 5
    corners = 24 + np.tile([22, 10], 5) * np.array([np.sin(angles), -np.cos(angles)])
    alpha = cv2.fillPoly(np.zeros((48, 48), np.uint8), [np.int32(corners.T)], 255, cv2.LINE_AA)
    return cv2.GaussianBlur(alpha, (0, 0), softness) if softness else alpha


def logo(softness=0):
    """Its transparent pixels are black, as most programs save them."""
    alpha = star(softness)
    colours = cv2.resize(np.random.default_rng(1).integers(0, 256, (8, 8, 3), np.uint8), (48, 48))
    return np.dstack([colours * (alpha[..., None] > 0), alpha])


def icon(colour):
    return np.dstack([np.full((48, 48, 3), colour, np.uint8), star()])


def pasted(template):
    photo = astronaut()[:256, 100:400].copy()
    window = photo[PLACE[1] : PLACE[1] + 48, PLACE[0] : PLACE[0] + 48]
    opacity = template[..., 3:] / 255
    window[:] = np.rint(template[..., :3] * opacity + window * (1 - opacity))
    return photo


def best(peaks):
    return tuple(peaks.boxes[0, :2]), peaks.scores[0]


def test_alpha_is_the_mask_unless_one_is_given(client):
    template = logo()
    image, colours, alpha = pasted(template), template[..., :3], template[..., 3]
    with_alpha = np.dstack([image, image[..., 0]])
    expected = client.match_template(image, colours, mask=alpha >= 0.9 * 255)
    assert_same(client.match_template(image, template), expected)
    assert_same(client.match_template(with_alpha, template), expected)
    assert_same(
        client.match_template(with_alpha, template, mask=alpha < 255),
        client.match_template(image, colours, mask=alpha < 255),
    )


@pytest.mark.parametrize("softness", [0, 2, 4])
@pytest.mark.parametrize("method", ["ccoeff_normed", "sqdiff_normed"])
def test_a_logo_with_soft_edges_is_found(client, softness, method):
    place, score = best(client.find_template(pasted(logo(softness)), logo(softness), method))
    assert place == PLACE
    assert abs(score - (method == "ccoeff_normed")) < 0.05


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (0, 0, 255), (128, 128, 128)])
def test_an_icon_of_one_colour_is_found_by_its_shape(client, colour):
    image = pasted(icon(colour))
    image[180:250, 10:80] = colour  # Every opaque pixel agrees here too.
    place, score = best(client.find_template(image, icon(colour)))
    assert place == PLACE
    assert score > 0.6


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257), np.float32(1 / 255)])
@pytest.mark.parametrize("code", [cv2.COLOR_BGR2GRAY, cv2.COLOR_BGR2BGRA, None])
def test_every_client_and_form_of_image_agrees(client, command, scale, code):
    image = pasted(logo(2))
    image, template = scale * (cv2.cvtColor(image, code) if code else image), scale * logo(2)
    peaks = client.find_template(image, template)
    assert best(peaks) == (PLACE, pytest.approx(1, abs=0.05))

    for name, array in (("image", image), ("template", template)):
        np.save(name, array)
    (row,) = csv.DictReader(command("template", "template.npy", "image.npy").stdout.splitlines())
    assert ((int(row["x"]), int(row["y"])), np.float32(row["score"])) == best(peaks)

    p = ocula.Pipeline()
    p.output(peaks=p.find_template(p.input("image"), template))
    assert best(client.run(p, image=image)["peaks"]) == best(peaks)
    if image.dtype != np.float32:
        files = (ocula.Encoded(cv2.imencode(".png", a)[1].tobytes()) for a in (image, template))
        assert best(client.find_template(*files)) == best(peaks)


@pytest.mark.parametrize("order", ["bgr", "rgb"])
def test_grey_is_compared_with_colour(client, order):
    image = astronaut()[:100, :120]
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY if order == "bgr" else cv2.COLOR_RGB2GRAY)
    part = np.s_[30:50, 40:70]
    expected = client.match_template(grey, grey[part])
    assert_same(client.match_template(image, grey[part], channel_order=order), expected)
    assert_same(client.match_template(grey, image[part], channel_order=order), expected)


@pytest.mark.parametrize("alpha", [0, 128, 255])
def test_an_even_alpha_masks_nothing(client, alpha):
    """Screenshots often have a fourth channel of zeros."""
    image, colours = pasted(logo()), logo()[..., :3]
    scores = client.match_template(image, np.dstack([colours, np.full((48, 48), alpha, np.uint8)]))
    np.testing.assert_allclose(scores, client.match_template(image, colours), atol=1e-5)


def test_a_fourth_channel_that_cannot_be_alpha_is_refused(client):
    features = np.float32(logo()) - 100
    with pytest.raises(ocula.InvalidArgumentError, match="keep_channels"):
        client.find_template(features, features[9:30, 9:30])


def test_the_cv_module_and_keep_channels_compare_alpha_as_opencv_does(client):
    template = logo()
    image = cv2.cvtColor(pasted(template), cv2.COLOR_BGR2BGRA)
    scores = ocula.cv.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED)
    expected = cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED)
    np.testing.assert_allclose(scores, expected, atol=1e-3)
    assert_same(client.match_template(image, template, keep_channels=True), scores)
