"""Matching against cv2 and published ground truth."""

import cv2
import numpy as np
import pytest

import ocula.cv
from harness import assert_same, data_path


def fields(matches):
    return [(m.queryIdx, m.imgIdx, m.trainIdx, m.distance) for m in matches]


@pytest.mark.parametrize(
    ("detector", "norm"),
    [
        (cv2.SIFT_create, cv2.NORM_L2),
        (cv2.SIFT_create, cv2.NORM_L2SQR),
        (cv2.ORB_create, cv2.NORM_HAMMING),
        (cv2.ORB_create, cv2.NORM_L2),
    ],
)
def test_real_descriptors_match_as_in_opencv(client, stereo, detector, norm):
    query, train = (detector(700).detectAndCompute(view, None)[1] for view in stereo)
    ours, theirs = ocula.cv.BFMatcher(norm), cv2.BFMatcher(norm)
    assert fields(ours.match(query, train)) == fields(theirs.match(query, train))
    assert [fields(found) for found in ours.knnMatch(query, train, k=3)] == [
        fields(found) for found in theirs.knnMatch(query, train, k=3)
    ]
    mutual = (
        module.BFMatcher(norm, crossCheck=True).match(query, train) for module in (ocula.cv, cv2)
    )
    assert fields(next(mutual)) == fields(next(mutual))


def test_sift5k_ground_truth(client):
    def read(name, dtype, length):
        return np.fromfile(data_path(f"sift5k/{name}"), dtype).reshape(-1, length + 1)[:, 1:]

    matches = client.match(read("query.fvecs", "<f4", 128), read("base.fvecs", "<f4", 128), k=100)
    assert_same(matches["train"].reshape(-1, 100), read("groundtruth.ivecs", "<i4", 100))


def test_small_images_in_a_list(client):
    matches = client.match([[0.0]], [[[5.0]], None, [[8.0], [9.0]]], k=2)
    assert matches.tolist() == [(0, 0, 0, 5.0), (0, 2, 0, 8.0)]


def test_more_rows_than_opencv_takes(client):
    train = np.ones((300_001, 1), np.float32)
    train[-1] = 0
    assert client.match([[0.0]], train).tolist() == [(0, 0, 300_000, 0.0)]


def test_far_from_the_origin(client):
    train = np.full((5001, 1), 10002, np.float32)
    train[-1] = 10001
    matches = client.match(np.full((32, 1), 10000, np.float32), train, k=2)
    assert matches[["train", "distance"]].tolist() == [(5000, 1.0), (0, 2.0)] * 32


@pytest.mark.parametrize("nothing", [None, [], np.empty((0, 8), np.float32), np.empty(0)])
def test_nothing_to_match_is_no_error(client, nothing):
    rows = np.ones((20, 8), np.float32)
    assert len(client.match(rows, nothing)) == 0
    assert len(client.match(nothing, rows)) == 0
    assert ocula.cv.BFMatcher().knnMatch(rows, nothing, k=2) == ()


def test_queries_without_a_match_keep_their_place_unless_compact(client):
    query, train = np.float32([[np.nan], [1]]), np.float32([[0], [3]])
    matcher = ocula.cv.BFMatcher()
    assert [len(found) for found in matcher.knnMatch(query, train, k=5)] == [0, 2]
    assert [len(found) for found in matcher.knnMatch(query, train, 5, compactResult=True)] == [2]


@pytest.mark.parametrize("arguments", [(), (1, 2, 0.5), (1, 2, 3, 0.5)])
def test_dmatch_is_built_as_in_opencv(arguments):
    assert fields([ocula.cv.DMatch(*arguments)]) == fields([cv2.DMatch(*arguments)])
