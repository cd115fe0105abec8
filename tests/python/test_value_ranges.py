"""Defaults that suit the range of an image's values, whatever that is."""

import cv2
import numpy as np
import pytest
from skimage import data, filters

import ocula
import ocula.cv
from harness import NO_FALLBACK, assert_same, endpoint_distance

pytestmark = NO_FALLBACK

FLOAT_MAX = np.finfo(np.float32).max
NO_DATA = [-FLOAT_MAX, FLOAT_MAX, 1e30, 9.96921e36, -1e20]
MARKERS = [-9999, -32768]
# Ways in which a picture of bytes, as float64, may reach the server.
FORMS = {
    "0 to 1": lambda a: a / 255,
    "-1 to 1": lambda a: a / 127.5 - 1,
    "standardised": lambda a: (a - 114) / 58,
    "0 to 255": lambda a: a,
    "tiny": lambda a: a * 1e-7,
    "kelvin": lambda a: 280 + a / 25,
    "12 bits": lambda a: np.uint16(a * 16),
    "16 bits": lambda a: np.uint16(a * 257),
}
FARNEBACK = (0.5, 5, 13, 10, 5, 1.1, 0)


def scale_of(client):
    (scale,) = client.last_report.scales
    return scale.value


def run(client, name, *arguments, **options):
    p = ocula.Pipeline()
    p.output(result=getattr(p, name)(*arguments, **options))
    return client.run(p)["result"]


@pytest.mark.parametrize("form", FORMS)
def test_flow_is_about_that_of_bytes(client, small_pair, form):
    pair = [FORMS[form](np.float64(frame)) for frame in small_pair]
    expected, flow = client.flow(*small_pair), client.flow(*pair)
    scale = scale_of(client)
    assert np.median(np.hypot(*expected.T)) > 4
    assert np.median(endpoint_distance(flow, expected)) < 0.05
    np.testing.assert_allclose(client.flow(*pair, intensity_scale=scale), flow, atol=1e-3)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.uint16, np.float32])
def test_masks_move_as_those_of_255_do(client, dtype):
    masks = [cv2.circle(np.zeros((96, 128), np.uint8), (x, 48), 20, 1, -1) for x in (60, 63)]
    for method in (client.flow, client.block_flow):
        expected = method(*(255 * mask for mask in masks))
        assert abs(expected[..., 0]).max() > 2
        if method == client.flow or dtype in (bool, np.uint8):
            flow = method(*(mask.astype(dtype) for mask in masks))
            assert np.quantile(endpoint_distance(flow, expected), 0.9) < 0.01


@pytest.mark.parametrize("form", ["0 to 255", "12 bits", "16 bits"])
def test_opencvs_flow_is_kept_where_it_is_useful(client, small_pair, form):
    client.flow(*(FORMS[form](np.float64(frame)) for frame in small_pair), iterations=1)
    assert client.last_report.scales == (ocula.Scale("", "intensity_scale", 1, 0),)


def test_the_cv_module_and_an_explicit_scale_keep_opencvs_faint_flow(client, small_pair):
    faint = [np.float32(frame / 255) for frame in small_pair]
    expected = cv2.calcOpticalFlowFarneback(*faint, None, *FARNEBACK)
    assert abs(expected).max() < 0.1
    for flow in (
        ocula.cv.calcOpticalFlowFarneback(*faint, None, *FARNEBACK),
        client.flow(*faint, intensity_scale=1),
    ):
        np.testing.assert_allclose(flow, expected, atol=1e-4)


def test_both_frames_have_one_scale(client, small_pair):
    bright, dark = np.float32(small_pair[0]), np.float32(small_pair[1] / 255)
    for pair in ((bright, dark), (dark, bright)):
        client.flow(*pair, iterations=1)
        assert scale_of(client) == 1


@pytest.mark.parametrize("value", [np.nan, *NO_DATA, *MARKERS])
def test_no_data_does_not_choose_the_scale(client, small_pair, value):
    pair = np.float32(small_pair) / 255
    pair[0, 3, 3] = value
    client.flow(*pair, iterations=1)
    assert scale_of(client) == 255


def stream_scales(client, frames):
    replies = list(client.flow_replies(frames, levels=0, iterations=1))[1:]
    scales = [reply.report.scales[0].value if reply.report.scales else None for reply in replies]
    for reply, scale, *pair in zip(replies, scales, frames, frames[1:], strict=False):
        alone = client.flow(*pair, levels=0, iterations=1, intensity_scale=scale)
        np.testing.assert_allclose(reply.result, alone, atol=1e-3)
    return scales


def test_a_stream_keeps_its_scale_through_a_fade(client, video):
    fade = [np.float32(frame / 255 / 4**i) for i, frame in enumerate(video)]
    assert stream_scales(client, fade) == [255] * 5


def test_a_dark_start_does_not_settle_a_streams_scale(client, video):
    black, dim = np.zeros_like(video[0]), video[0] // 128
    assert stream_scales(client, [black, black, *video[:3]]) == [None, 1, 1, 1]
    assert stream_scales(client, [dim, dim, *video[:3], dim, dim])[1:] == [1] * 5


@pytest.mark.parametrize("form", [form for form in FORMS if form != "kelvin"])
def test_sauvola_is_about_that_of_bytes(client, form):
    page = data.page()
    expected = page > filters.threshold_sauvola(page)
    assert 0.1 < 1 - expected.mean() < 0.15
    mask = run(client, "local_threshold", FORMS[form](np.float64(page)), "sauvola")
    assert np.mean((mask > 0) == expected) > 0.98
    assert client.last_report.scales[0].option == "range"


def test_sauvola_of_bytes_is_the_same_in_any_type(client):
    page = data.page()
    expected = run(client, "local_threshold", page, "sauvola")
    for dtype in (np.uint16, np.int16, np.float32):
        assert_same(run(client, "local_threshold", page.astype(dtype), "sauvola"), expected)
        assert scale_of(client) == 127.5
    assert run(client, "local_threshold", np.float32(page), "sauvola", range=1).mean() < 25


@pytest.mark.parametrize("value", [*NO_DATA, *MARKERS])
def test_thresholds_treat_no_data_as_nan(client, value):
    page, holed = np.float32([data.page()] * 2)
    page[20:24, 20:24], holed[20:24, 20:24] = value, np.nan
    is_data = np.isfinite(holed)
    for step in (("threshold", "otsu"), ("local_threshold",), ("local_threshold", "sauvola")):
        found, expected = (run(client, step[0], image, *step[1:]) for image in (page, holed))
        assert 50 < expected.mean() < 250
        assert_same(found[is_data], expected[is_data])


@pytest.mark.parametrize("value", [np.nan, np.inf, *NO_DATA])
@pytest.mark.parametrize("method", ["ccoeff_normed", "sqdiff_normed", "ccorr"])
@pytest.mark.parametrize("side", [8, 64])
def test_no_data_spoils_only_the_windows_that_cover_it(client, random, value, method, side):
    image = random.uniform(0, 255, (300, 300)).astype(np.float32)
    patch = image[150 : 150 + side, 150 : 150 + side].copy()
    expected = client.match_template(image, patch, method)
    image[20, 20] = value
    first = max(21 - side, 0)
    expected[first:21, first:21] = method == "sqdiff_normed"
    scores = client.match_template(image, patch, method)
    np.testing.assert_allclose(scores, expected, 1e-5, 1e-5)
    if method == "ccoeff_normed":
        assert np.argwhere(scores > 0.9).tolist() == [[150, 150]]
