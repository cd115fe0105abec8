"""Corners and Lucas-Kanade against cv2, and tracks and camera motion against known motion."""

import csv
import itertools
import json
from pathlib import Path

import cv2
import numpy as np
import pytest

import ocula
import ocula.cv
from bench.keypoints import transfer_error
from bench.tracks import shared_corners, track_agreement
from harness import assert_same, data_path

SIZE = (240, 160)
CV2_NAMES = {
    "block_size": "blockSize",
    "gradient_size": "gradientSize",
    "harris": "useHarrisDetector",
    "harris_k": "k",
}


@pytest.fixture(scope="module")
def pair(stereo):
    return [cv2.cvtColor(view, cv2.COLOR_BGR2GRAY) for view in stereo]


def pose(number):
    """From the photograph to that frame of a clip whose camera pans, turns and zooms."""
    turn = cv2.getRotationMatrix2D((370, 250), 0.4 * number, 1 + 0.003 * number)
    return np.vstack([turn, [0, 0, 1]]) - [[0, 0, 170 + 4.3 * number], [0, 0, 170], [0, 0, 0]]


@pytest.fixture(scope="module")
def clip(pair):
    return [cv2.warpPerspective(pair[0], pose(i), SIZE, flags=cv2.INTER_CUBIC) for i in range(20)]


def footage(name, start, count):
    capture = cv2.VideoCapture(data_path("video") / name)
    capture.set(cv2.CAP_PROP_POS_FRAMES, start)
    return [capture.read()[1] for _ in range(count)]


def places(tracks):
    return np.stack([tracks["x"], tracks["y"]], axis=1)


def streamed(client, frames, name, *arguments, **options):
    p = ocula.Pipeline()
    p.output(result=getattr(p, name)(p.input("frame"), *arguments, **options))
    return [outputs["result"] for outputs in client.stream(p, frames)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"block_size": 7},
        {"block_size": 2, "gradient_size": 5},
        {"block_size": 5, "gradient_size": 1},
        {"gradient_size": 7, "harris": True, "harris_k": 0.06},
        {"harris": True},
    ],
    ids=str,
)
def test_corners_are_cv2s(client, pair, options):
    disk = cv2.circle(np.zeros_like(pair[0]), (600, 100), 250, 1, -1)
    named = {"blockSize": 3, "gradientSize": 3} | {CV2_NAMES[k]: v for k, v in options.items()}
    for image, mask, choice in (
        (pair[0], None, (1000, 0.01, 7)),
        (pair[0], disk, (0, 0.002, 2.5)),
        (np.float32(pair[1] / 255), None, (300, 0.001, 20)),
    ):
        ours = client.corners(image, *choice, mask=mask, **options)
        theirs = cv2.goodFeaturesToTrack(image, *choice, mask=mask, **named)[:, 0]
        assert ours.dtype == np.float32
        assert shared_corners(ours, theirs) >= 0.99
        assert np.mean((ours[:100] == theirs[:100]).all(axis=1)) > 0.95


def test_corners_take_any_depth_and_colour(client, stereo, pair):
    expected = client.corners(pair[0])
    assert_same(client.corners(stereo[0]), expected)
    assert_same(client.corners(stereo[0][..., ::-1], channel_order="rgb"), expected)
    for deeper in (pair[0].astype(np.uint16) * 257, pair[0] * 1e-4 - 1e-2):
        assert shared_corners(client.corners(deeper), expected) >= 0.99
    assert client.corners(np.full((40, 50), 7, np.uint8)).shape == (0, 2)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"win_size": (15, 32), "levels": 9}, {"winSize": (15, 32), "maxLevel": 9}),
        ({"iterations": 5, "epsilon": 0.3}, {"criteria": (3, 5, 0.3)}),
        (
            {"min_eigenvalue": 0.05, "eigenvalue_error": True},
            {"minEigThreshold": 0.05, "flags": cv2.OPTFLOW_LK_GET_MIN_EIGENVALS},
        ),
    ],
    ids=["defaults", "window", "criteria", "eigenvalue"],
)
def test_track_is_cv2s(client, pair, random, ours, theirs):
    anywhere = random.uniform(-15, np.add(pair[0].shape[::-1], 15), (500, 2))
    points = np.float32([*client.corners(pair[0], 500), *anywhere])
    tracked = client.track(*pair, points, **ours)
    expected = cv2.calcOpticalFlowPyrLK(*pair, points, None, **theirs)
    assert track_agreement(tracked, *expected)
    assert 0.2 < tracked.found.mean() < 1
    is_close = np.isclose(tracked.error, expected[2][:, 0], rtol=0.01)
    assert is_close[tracked.found].mean() > 0.95


def test_track_is_cv2s_on_footage(client):
    for name in ("car-detection.mp4", "bottle-detection.mp4"):
        frames = [cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in footage(name, 80, 2)]
        points = client.corners(frames[0], quality=0.001)
        assert shared_corners(points, cv2.goodFeaturesToTrack(frames[0], 1000, 0.001, 7)) >= 0.99
        expected = cv2.calcOpticalFlowPyrLK(*frames, points, None)
        assert track_agreement(client.track(*frames, points), *expected)


def test_initial_points_reach_what_the_pyramid_cannot(client, pair):
    first, second = pair[0][:, 150:], pair[0][:, :-150]
    points = client.corners(first[:, :400], 100)
    truth = points + np.float32([150, 0])
    tracked = client.track(first, second, points, initial_points=truth + 1, levels=0, back_check=1)
    assert tracked.found.all()
    assert np.percentile(abs(tracked.points - truth), 95) < 0.05


def test_the_back_check_is_a_second_call(client, pair):
    points = client.corners(pair[0], 300)
    there = client.track(*pair, points)
    back = client.track(*pair[::-1], there.points)
    returned = there.found & back.found & (np.linalg.norm(back.points - points, axis=1) <= 0.5)
    checked = client.track(*pair, points, back_check=0.5)
    assert_same(checked.found, returned)
    assert_same(checked.points, there.points)
    assert 0 < returned.sum() < there.found.sum()


def test_points_come_in_any_form(client, small_pair):
    points = client.corners(small_pair[0], 20)
    expected = client.track(*small_pair, points).points
    for same in (points[:, None], points.tolist(), cv2.KeyPoint_convert(points)):
        assert_same(client.track(*small_pair, same).points, expected)
    assert len(client.track(*small_pair, [])) == 0
    assert not client.track(*small_pair, [(np.nan, 5), (1e300, 5), (-40, 5)]).found.any()


def test_bad_requests_say_why(client, small_pair):
    first, second = small_pair
    for call, message in (
        (lambda: client.corners(first, mask=first[1:]), "mask is 185x124"),
        (lambda: client.corners(first, quality=0), "quality is 0"),
        (lambda: client.track(first, second[1:], []), "the same size"),
        (lambda: client.track(np.float32(first), second, []), "float32; it must be uint8"),
        (lambda: client.track(first, second, [(1, 1)], initial_points=[]), "as many"),
        (lambda: client.track(first, second, [], win_size=2), "win_size"),
        (lambda: streamed(client, small_pair, "tracks", 0), "at least 1"),
        (lambda: streamed(client, small_pair, "camera_motion", moving=first[1:]), "moving is"),
    ):
        with pytest.raises(ocula.InvalidArgumentError, match=message):
            call()
    for name in ("tracks", "camera_motion"):
        p = ocula.Pipeline()
        p.output(getattr(p, name)(p.input("frame")))
        with pytest.raises(ocula.InvalidArgumentError, match="stream"):
            client.run(p, first)


def test_a_stream_follows_counted_corners_as_calls_do(client, video):
    p = ocula.Pipeline()
    frame = p.input("frame")
    p.output(moved=p.track(frame.previous, frame, p.corners(frame, quality=0.1).previous))
    for outputs, frames in zip(client.stream(p, video), itertools.pairwise(video), strict=True):
        expected = client.track(*frames, client.corners(frames[0], quality=0.1))
        assert_same(outputs["moved"].points, expected.points)
        assert_same(outputs["moved"].error, expected.error)


def assert_ids_last(history):
    """An id is in consecutive frames from its birth, and new ones are above all before."""
    born, newest = {}, -1
    for number, tracks in enumerate(history):
        assert tracks.dtype == ocula.TRACK_DTYPE
        assert (np.diff(tracks["id"]) > 0).all()
        is_new = tracks["age"] == 0
        assert (tracks["id"][is_new] > newest).all()
        assert number == 0 or np.isin(tracks["id"][~is_new], history[number - 1]["id"]).all()
        born |= dict.fromkeys(tracks["id"][is_new].tolist(), number)
        assert [number - born[each] for each in tracks["id"].tolist()] == tracks["age"].tolist()
        newest = tracks["id"].max(initial=newest)


def test_tracks_stay_on_their_points(client, clip):
    history = streamed(client, clip, "tracks", 120)
    assert_ids_last(history)
    assert_same(places(history[0]), client.corners(clip[0], 120))
    assert [len(tracks) for tracks in history] == [120] * len(clip)
    assert all(
        ((each >= 0) & (each <= np.subtract(SIZE, 1))).all() for each in map(places, history)
    )

    veterans = history[-1][history[-1]["age"] == len(clip) - 1]
    assert 40 < len(veterans) < 100
    starts = places(history[0])[None, veterans["id"]]
    truth = cv2.perspectiveTransform(starts, pose(len(clip) - 1) @ np.linalg.inv(pose(0)))[0]
    assert np.median(np.linalg.norm(places(veterans) - truth, axis=1)) < 0.7
    # The part that has come into view has its share.
    assert np.mean(history[-1]["x"] > SIZE[0] - 60) > 0.1


def test_tracks_end_at_a_cut_and_never_reuse_an_id(client, clip):
    frames = [*clip[:2], 0 * clip[0], *clip[2:4], clip[4][:100], clip[5][:100], clip[5][:1, :1]]
    history = streamed(client, frames, "tracks", 50)
    assert_ids_last(history)
    assert [each["age"].max(initial=-1) for each in history] == [0, 1, -1, 0, 1, 0, 1, -1]


def test_tracks_keep_to_their_mask_and_feed_other_steps(client, clip):
    mask = np.zeros(SIZE[::-1], bool)
    mask[:, 100:] = True
    p = ocula.Pipeline()
    frame = p.input("frame")
    tracks = p.tracks(frame, mask=mask)
    p.output(tracks=tracks, back=p.track(frame, frame.previous, tracks["points"]))
    replies = list(client.stream(p, clip[:5]))
    for before, after in itertools.pairwise(replies):
        assert after["tracks"]["x"].min() >= 99.5
        _, old, new = np.intersect1d(before["tracks"]["id"], after["tracks"]["id"], True, True)
        assert abs(after["back"].points[new] - places(before["tracks"])[old]).max() <= 1


def test_tracks_in_footage(client):
    still = streamed(client, footage("bottle-detection.mp4", 0, 15), "tracks", 100)
    assert_ids_last(still)
    assert np.mean(still[-1]["age"] == 14) > 0.9
    passing = streamed(client, footage("car-detection.mp4", 70, 15), "tracks", 100)
    assert_ids_last(passing)
    assert passing[-1]["id"].max() > 120


@pytest.mark.parametrize("model", ["similarity", "affine", "homography"])
def test_camera_motion_is_the_true_one(client, clip, model):
    motions = streamed(client, clip[:4], "camera_motion", model)
    assert len(motions) == 3
    for number, motion in enumerate(motions):
        truth = pose(number + 1) @ np.linalg.inv(pose(number))
        assert transfer_error(motion.matrix, truth, SIZE) < 0.05
        assert motion.matrix[2, :2].any() == (model == "homography")
        moved = cv2.perspectiveTransform(motion.points[None], motion.matrix)[0]
        assert_same(motion.inliers, np.linalg.norm(moved - motion.other_points, axis=1) < 1)


def test_camera_motion_is_unmoved_by_a_change_of_brightness(client, clip):
    faint = [each // 8 + level for each, level in zip(clip[:2], (100, 130), strict=True)]
    (motion,) = streamed(client, faint, "camera_motion")
    assert transfer_error(motion.matrix, pose(1) @ np.linalg.inv(pose(0)), SIZE) < 0.1


def test_camera_motion_is_that_of_most_of_the_frame_and_not_of_most_corners(client, random):
    """Forty dots stand still, and a small patch with twice as many corners moves."""
    frames = np.full((2, 360, 480), 100, np.uint8)
    for y, x in itertools.product(range(30, 360, 75), range(25, 480, 60)):
        frames[:, y : y + 3, x : x + 3] = 200
    patch = cv2.GaussianBlur(random.integers(0, 2, (130, 130), np.uint8) * 255, (5, 5), 0)
    frames[0, 110:240, 170:300] = frames[1, 110:240, 174:304] = patch
    (motion,) = streamed(client, frames, "camera_motion")
    assert transfer_error(motion.matrix, np.eye(3), (480, 360)) < 0.1
    by_count = client.verify(motion.points, motion.other_points, "similarity", threshold=1)
    assert by_count.matrix[0, 2] == pytest.approx(4, abs=0.5)


def test_camera_motion_keeps_off_what_moves(client, clip, random):
    patch = cv2.GaussianBlur(random.integers(0, 2, (160, 160), np.uint8) * 255, (5, 5), 0)
    frames = [each.copy() for each in clip[:2]]
    frames[0][:, :150], frames[1][:, :153] = patch[:, 10:], patch[:, 7:]
    truth = pose(1) @ np.linalg.inv(pose(0))
    assert streamed(client, frames, "camera_motion")[0].matrix[0, 2] == pytest.approx(3, abs=0.1)
    moving = np.zeros(SIZE[::-1], np.uint8)
    moving[:, :165] = 255
    (motion,) = streamed(client, frames, "camera_motion", moving=moving)
    assert motion.other_points[:, 0].min() >= 165
    assert transfer_error(motion.matrix, truth, SIZE) < 0.3


def test_camera_motion_aligns_frames_unless_it_has_no_model(client, clip, pair):
    p = ocula.Pipeline()
    frame = p.input("frame")
    motion = p.camera_motion(frame)
    p.output(motion=motion, change=p.absolute_difference(p.warp(frame.previous, motion), frame))
    elsewhere = pair[0][-160:, -240:]
    frames = [*clip[:2], elsewhere, clip[2][:100], clip[3][:100]]
    first, usual, cut, resized, after = (each.result for each in client.stream_replies(p, frames))
    assert first is resized is None
    for outputs in (usual, after):
        assert outputs["change"][10:-10, 10:-10].mean() < 4
    assert not cut["motion"]
    assert "found no model" in cut.skipped["change"]


def test_a_fixed_camera_has_no_motion_while_things_pass(client):
    for motion in streamed(client, footage("bottle-detection.mp4", 100, 8), "camera_motion"):
        assert transfer_error(motion.matrix, np.eye(3), (640, 360)) < 0.2


@pytest.mark.parametrize("start", [70, 206, 332])
def test_a_car_on_a_blank_road_does_not_pass_for_the_scene(client, start):
    for motion in streamed(client, footage("car-detection.mp4", start, 4), "camera_motion"):
        assert transfer_error(motion.matrix, np.eye(3), (768, 432)) < 1


@pytest.mark.parametrize("start", [203, 208, 215])
def test_a_homography_is_the_scenes_though_it_has_a_tenth_of_the_corners(client, start):
    first, second = footage("car-detection.mp4", start, 2)
    shaken = [first[:-20, 8:-12], second[9:-11, :-20]]
    (motion,) = streamed(client, shaken, "camera_motion", "homography")
    assert (
        transfer_error(motion.matrix, np.array([[1, 0, 8], [0, 1, -9], [0, 0, 1]]), (748, 412)) < 2
    )


def test_cv_takes_cv2s_arguments(client, small_pair):
    first, second = small_pair
    mask = np.uint8(first > 80)
    for arguments, named in (
        ((), {}),
        ((None, mask, 5, True, 0.05), {}),
        ((), {"mask": mask, "blockSize": 7, "useHarrisDetector": 1}),
        ((mask, 5), {"gradientSize": 5}),
        ((), {"mask": 0 * mask}),
    ):
        ours, theirs = (
            each.goodFeaturesToTrack(first, 30, 0.01, 5, *arguments, **named)
            for each in (ocula.cv, cv2)
        )
        np.testing.assert_array_equal(ours, theirs, strict=True)

    points = cv2.goodFeaturesToTrack(first, 30, 0.01, 5)
    for shaped, options in (
        (points, {}),
        (points[:, 0], {"winSize": (15, 15), "maxLevel": 2, "criteria": (3, 10, 0.03)}),
        (points[None, :, 0], {"criteria": (cv2.TERM_CRITERIA_EPS, 0, 99), "flags": 4 | 8}),
    ):
        guesses = shaped - 2, shaped - 2
        ours, theirs = (
            each.calcOpticalFlowPyrLK(first, second, shaped, guess, **options)
            for each, guess in zip((ocula.cv, cv2), guesses, strict=True)
        )
        assert ours[0] is guesses[0]
        for own, other in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(own, other, atol=0.01, strict=True)
    assert ocula.cv.calcOpticalFlowPyrLK(first, second, points[:0], None) == (None, None, None)


def test_cv_leaves_colour_to_cv2(client, video):
    arguments = *video[:2], np.float32([[50, 60]]), None
    with pytest.warns(ocula.cv.FallbackWarning, match="channels"):
        ours = ocula.cv.calcOpticalFlowPyrLK(*arguments)
    assert_same(ours[0], cv2.calcOpticalFlowPyrLK(*arguments)[0])


def columns(path, *names):
    with Path(path).open() as file:
        return np.float32([[row[name] for name in names] for row in csv.DictReader(file)])


def test_the_commands(command, client, clip):
    for name, frame in zip(("a.png", "b.png"), clip, strict=False):
        cv2.imwrite(name, frame)
    command("corners", "a.png", "--max_corners=40", "--picture=corners.png", "-o", "corners.csv")
    points = client.corners(clip[0], 40)
    assert_same(columns("corners.csv", "x", "y"), points)

    expected = client.track(*clip[:2], points, win_size=15)
    for source in ("--max_corners=40", "--points=corners.csv"):
        command(
            "track", "a.png", "b.png", source, "--win_size=15", "--picture=t.png", "-o", "t.csv"
        )
        assert_same(columns("t.csv", "other_x", "other_y"), expected.points)
        assert_same(columns("t.csv", "found")[:, 0] != 0, expected.found)
    for name, (x, y) in (("corners.png", points[0]), ("t.png", expected.points[0])):
        assert cv2.imread(name)[round(y), round(x) + 3].tolist() == [0, 255, 0]
    refused = command("track", "a.png", "b.png", source, "--quality=0.5", status=1)
    assert "--points" in refused.stderr

    Path("tracks.json").write_text(json.dumps({"steps": [{"tracks": {"frame": "frame"}}]}))
    command("pipeline", "tracks.json", "a.png", "b.png", "-o", "tracks.csv")
    history = np.concatenate(streamed(client, clip[:2], "tracks"))
    assert_same(columns("tracks.csv", "id", "x", "y", "age"), np.float32(history.tolist()))
