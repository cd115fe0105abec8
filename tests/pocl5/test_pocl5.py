"""The CPU's kernels on Ubuntu 24.04's PoCL 5, which can crash on code that PoCL 3 compiles."""

import os
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

from harness import BIN, Server, assert_same, endpoint_distance

IMAGE = data.camera()[100:228, 180:340]


@pytest.fixture(scope="module")
def client():
    """It comes only once warm-up has built its programs, and their answers were right."""
    vendors = Path(os.environ["OCULA_POCL5"], "etc/OpenCL/vendors")
    only_pocl5 = {"OCL_ICD_VENDORS": f"{vendors}/", "OCL_ICD_FILENAMES": None}
    with Server(only_pocl5, devices="cpu", cache_dir=BIN.parent / "kernel-cache-pocl5") as server:
        with server.ready_client() as connected:
            yield connected
        # Such as a compiler's crash, which the server outlives if it then manages by itself.
        assert not re.findall(r" warning (?!slow call).*", server.log)


def test_warm_up_passes(client):
    (device,) = client.info().devices
    assert (device.driver_version, device.ready) == ("5.0", True)


# The rest reach the kernels that warm-up leaves out.


def test_colour_flow_with_a_gaussian_window(client):
    frames = IMAGE[:, 1:], IMAGE[:, :-1]
    gaussian = cv2.OPTFLOW_FARNEBACK_GAUSSIAN
    expected = cv2.calcOpticalFlowFarneback(*frames, None, 0.5, 5, 13, 10, 5, 1.1, gaussian)
    colour = [np.dstack([frame] * 3) for frame in frames]
    assert np.median(endpoint_distance(client.flow(*colour, window="gaussian"), expected)) <= 0.001


def test_flow_from_a_start_in_regions(client):
    start = np.full((*IMAGE.shape, 2), (2, 1), np.float32)
    zones = client.flow(IMAGE, IMAGE, initial_flow=start, iterations=0, regions=[(9, 9, 50, 40)])
    assert zones[["mean_x", "mean_y"]].tolist() == [(2, 1)]


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_rectangles(client, dtype):
    found = client.integral(IMAGE.astype(dtype), rectangles=[(3, 5, 70, 40)]).rectangles
    assert found["sum"].tolist() == [IMAGE[5:45, 3:73].sum()]


def test_distances_and_a_radius(client):
    query, train = IMAGE[:9], IMAGE[9:]
    expected = np.abs(np.int32(query[:, None]) - train).sum(axis=2).astype(np.float32)
    assert_same(client.distance_matrix(query, train, norm="l1").distances, expected)
    radius = np.median(expected)
    found = client.match(query, train, norm="l1", radius=radius)
    assert_same(np.sort(found["distance"]), np.sort(expected[expected <= radius]))


def test_float_morphology(client):
    image, element = np.float32(IMAGE), np.ones((5, 9), np.uint8)
    assert_same(client.morphology(image, "erode", element), cv2.erode(image, element))


def test_a_float_template(client):
    image = np.float32(IMAGE)
    assert client.find_template(image, image[40:64, 30:54]).boxes.tolist() == [[30, 40, 24, 24]]
