"""Farneback flow against cv2, on each family of kernels."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import ocula
import ocula.cv
from harness import NO_FALLBACK, Server, assert_same, data_path, endpoint_distance

pytestmark = NO_FALLBACK

DEFAULTS = (0.5, 5, 13, 10, 5, 1.1, 0)
MIDDLEBURY = ["RubberWhale", "Venus", "Urban2"]


@pytest.fixture(scope="module", params=["gpu", "cpu"])
def shared_client(request):
    with Server(kernels=request.param) as server, server.ready_client(is_warm=False) as connected:
        yield connected


def both(first, second, initial, *options):
    """Ocula's flow and OpenCV's."""
    return [
        module.calcOpticalFlowFarneback(
            first, second, None if initial is None else initial.copy(), *options
        )
        for module in (ocula.cv, cv2)
    ]


def middlebury(name):
    frames = (cv2.imread(data_path(f"middlebury/{name}/frame{n}.png")) for n in (10, 11))
    return [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames]


@pytest.mark.parametrize("name", MIDDLEBURY)
def test_middlebury_equals_opencv(client, name):
    distance = endpoint_distance(*both(*middlebury(name), None, *DEFAULTS))
    assert distance.mean() <= 0.002
    assert np.percentile(distance, 99) <= 0.02


@pytest.mark.parametrize("name", MIDDLEBURY)
def test_middlebury_with_a_gaussian_window_equals_opencv(client, name):
    flows = both(*middlebury(name), None, *DEFAULTS[:-1], cv2.OPTFLOW_FARNEBACK_GAUSSIAN)
    assert np.median(endpoint_distance(*flows)) <= 0.001


@pytest.mark.parametrize("name", MIDDLEBURY)
@pytest.mark.parametrize("options", [DEFAULTS, (0.5, 3, 15, 3, 5, 1.2, 0)])
def test_error_against_ground_truth_is_within_one_percent_of_opencvs(client, name, options):
    truth = cv2.readOpticalFlow(str(data_path(f"middlebury/{name}/flow10.flo")))
    known = (abs(truth) < 1e9).all(axis=2)
    ours, theirs = (
        endpoint_distance(flow[known], truth[known]).mean()
        for flow in both(*middlebury(name), None, *options)
    )
    assert ours == pytest.approx(theirs, rel=0.01)


def test_large_motion_equals_opencv(client):
    pair = [cv2.imread(data_path(f"oxford-graf/graf{n}.png"), cv2.IMREAD_GRAYSCALE) for n in "AB"]
    assert np.median(endpoint_distance(*both(*pair, None, *DEFAULTS))) <= 0.001


def test_defaults_are_the_documented_ones(client, small_pair):
    assert_same(client.flow(*small_pair), both(*small_pair, None, *DEFAULTS)[0])


@pytest.mark.parametrize("seed", range(24))
def test_random_options_equal_opencv(client, stereo, seed):
    random = np.random.default_rng(seed)
    size = random.integers(10, 260, 2).tolist()
    dtype = random.choice(["uint8", "uint16", "float32"])
    pair = [
        cv2.resize(view[..., 1], size, interpolation=cv2.INTER_AREA).astype(dtype)
        for view in stereo
    ]
    flags = int(random.choice([0, 4, 256, 260]))
    initial = random.normal(0, 1, (*size[::-1], 2)).astype(np.float32) if flags & 4 else None
    options = (
        random.uniform(0.2, 0.9),
        int(random.integers(0, 6)),
        int(random.integers(3, 70)),
        int(random.integers(0, 5)),
        1 + seed % 9,
        random.choice([0, 0.8, 1.1, 1.5, 2.5]),
        flags,
    )
    assert np.median(endpoint_distance(*both(*pair, initial, *options))) <= 0.001, options


@pytest.mark.parametrize("flags", [4, 260])
@pytest.mark.parametrize("window", [5, 8, 13, 43, 63, 201])
def test_one_iteration_equals_opencv_at_every_pixel(client, small_pair, random, window, flags):
    initial = random.normal(0, 4, (*small_pair[0].shape, 2)).astype(np.float32)
    flows = both(*small_pair, initial, 0.5, 0, window, 1, 5, 1.1, flags)
    assert endpoint_distance(*flows).max() <= 0.002


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [3, 4])
def test_colour_is_made_grey_as_cvtcolor_does(client, random, dtype, channels):
    pair = random.integers(0, np.iinfo(dtype).max, (2, 40, 53, channels), dtype)
    for order, code in (("bgr", cv2.COLOR_BGR2GRAY), ("rgb", cv2.COLOR_RGB2GRAY)):
        grey = [cv2.cvtColor(frame, code) for frame in pair]
        assert_same(client.flow(*pair, channel_order=order), client.flow(*grey))


def test_float_colour_equals_opencv(client, stereo):
    pair = [view[::4, ::4].astype(np.float32) for view in stereo]
    expected = both(*(cv2.cvtColor(view, cv2.COLOR_BGR2GRAY) for view in pair), None, *DEFAULTS)[1]
    assert np.median(endpoint_distance(client.flow(*pair), expected)) <= 0.001


def test_full_range_uint16_equals_opencv(client, small_pair):
    pair = [frame.astype(np.uint16) * 257 for frame in small_pair]
    assert np.median(endpoint_distance(*both(*pair, None, *DEFAULTS))) <= 0.001


def test_zero_iterations_return_the_initial_flow(client, random):
    pair = random.integers(0, 256, (2, 16, 16), np.uint8)
    initial = np.full((16, 16, 2), (2, 1), np.float32)
    assert_same(client.flow(*pair, iterations=0, initial_flow=initial), initial)


@pytest.mark.parametrize("wild", [np.nan, np.inf, -np.inf, 1e30, -3e9, 2**31])
def test_wild_initial_flow_stays_where_it_is(client, small_pair, wild):
    initial = np.zeros((*small_pair[0].shape, 2), np.float32)
    options = {"levels": 0, "iterations": 2, "win_size": 5, "initial_flow": initial}
    tame = client.flow(*small_pair, **options)
    initial[:10, :10] = wild
    assert_same(client.flow(*small_pair, **options)[60:, 60:], tame[60:, 60:])


def test_concurrent_results_equal_lone_ones(client, small_pair):
    first, second = small_pair
    requests = [
        ((first[:h, :w], second[:h, :w]), {"win_size": window, "iterations": 3})
        for h, w, window in [(125, 185, 13), (125, 185, 9), (70, 99, 13), (64, 150, 21)]
    ]

    def run(request):
        return client.flow(*request[0], **request[1]), client.last_report.batch_size

    lone = [run(request)[0] for request in requests]
    with ThreadPoolExecutor(32) as pool:
        results = list(pool.map(run, requests * 24))
    for index, (flow, _) in enumerate(results):
        assert_same(flow, lone[index % len(requests)])


def test_cv_fills_the_callers_array(client, small_pair):
    flow = np.zeros((*small_pair[0].shape, 2), np.float32)
    assert ocula.cv.calcOpticalFlowFarneback(*small_pair, flow, *DEFAULTS) is flow
    assert_same(flow, client.flow(*small_pair))


def test_confidence_tells_blank_from_still(client, random):
    frame = np.full((120, 240), 90, np.uint8)
    frame[:, 120:] = random.integers(0, 256, (120, 120))
    flow, confidence = client.flow(frame, frame, confidence=True)
    blank, textured = np.s_[30:90, 30:90], np.s_[30:90, 150:210]
    assert max(abs(flow[blank]).max(), abs(flow[textured]).max()) < 0.01
    assert confidence.dtype == np.uint8
    assert (confidence[blank].max(), confidence[textured].min()) == (0, 255)


def test_a_single_pixel_has_no_motion(client):
    assert client.flow([[3]], [[200]]).tolist() == [[[0, 0]]]
