"""Lists whose length only the device knows, as later steps' points, rectangles and descriptors."""

import itertools
import json
from pathlib import Path

import cv2
import numpy as np
import pytest

import ocula
from harness import assert_same

QUICK = {"levels": 1, "iterations": 2}
PEAKS = {"threshold": 0.35, "radius": 6}


@pytest.fixture(scope="module")
def frames(video):
    return [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in video]


@pytest.mark.parametrize("method", ["flow", "block_flow"])
def test_the_last_frames_peaks_are_this_ones_points_and_rectangles(client, frames, method):
    pattern = frames[0][50:66, 70:86]
    options = QUICK if method == "flow" else {"block": 4, "shift": 3, "max_range": 3}
    p = ocula.Pipeline()
    frame = p.input("frame")
    peaks = p.find_template(frame, pattern, **PEAKS)
    step = getattr(p, method)
    p.output(
        moved=step(frame.previous, frame, points=peaks["positions"].previous, **options),
        zones=step(frame.previous, frame, regions=peaks["boxes"].previous, **options),
        sums=p.integral(frame, rectangles=peaks["boxes"].previous),
    )
    call, counts = getattr(client, method), set()
    for outputs, (a, b) in zip(client.stream(p, frames), itertools.pairwise(frames), strict=True):
        found = client.find_template(a, pattern, **PEAKS)
        counts.add(len(found))
        assert_same(outputs["moved"], call(a, b, points=found.positions, **options))
        assert_same(outputs["zones"], call(a, b, regions=found.boxes, **options))
        assert_same(
            outputs["sums"].rectangles, client.integral(b, rectangles=found.boxes).rectangles
        )
    assert len(counts) > 1


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_no_peaks_give_empty_results(client, frames, dtype):
    p = ocula.Pipeline()
    a, b = p.input("a"), p.input("b")
    peaks = p.find_template(a, frames[0][:9, :9].astype(dtype), threshold=2)
    p.output(peaks=peaks, sums=p.integral(a, rectangles=peaks["boxes"]))
    p.output(moved=p.flow(a, b, points=peaks["positions"], **QUICK))
    p.output(zones=p.flow(a, b, regions=peaks["boxes"], **QUICK))
    p.output(matches=p.match(peaks["positions"], peaks["positions"], cross_check=True))
    out = client.run(p, a=frames[0].astype(dtype), b=frames[1].astype(dtype))
    assert (out["peaks"].boxes.shape, out["moved"].shape) == ((0, 4), (0, 2))
    assert len(out["zones"]) == len(out["sums"].rectangles) == len(out["matches"]) == 0


def test_each_frame_brings_its_own_points_and_rectangles_in_any_form(client, frames):
    points = [[(1, 2)], np.float64([[[3.5, 9]], [[150, 7.25]]]), [], [(9, 9)] * 300]
    zones = [[(0, 0, 5, 5)], np.float64([[3, 4, 50, 60]] * 2), [], (-5, -5, 999, 999)]
    p = ocula.Pipeline()
    frame, given = p.input("frame"), p.input("zones")
    p.output(moved=p.flow(frame.previous, frame, points=p.input("points"), **QUICK))
    p.output(zones=p.flow(frame.previous, frame, regions=given, **QUICK))
    p.output(change=p.integral(p.absolute_difference(frame.previous, frame), rectangles=given))
    inputs = [{"frame": frames[i], "points": points[i], "zones": zones[i]} for i in range(4)]
    for i, outputs in zip(range(1, 4), client.stream(p, inputs), strict=True):
        pair = frames[i - 1 : i + 1]
        assert_same(outputs["moved"], client.flow(*pair, points=points[i], **QUICK))
        assert_same(outputs["zones"], client.flow(*pair, regions=zones[i], **QUICK))
        change = client.integral(cv2.absdiff(*pair), rectangles=zones[i])
        assert_same(outputs["change"].rectangles, change.rectangles)


def test_places_that_the_host_cannot_check_give_nan(client, frames):
    p = ocula.Pipeline()
    p.output(moved=p.flow(*frames[:2], points=p.input("points"), **QUICK))
    p.output(zones=p.flow(*frames[:2], regions=p.input("zones"), **QUICK))
    most = 2**31 - 1
    zones = [(0, 0, 9, 9), (500, 0, 9, 9), (9, 9, -3, -3), (most, most, most, 1), (-most, 0, -9, 9)]
    out = client.run(p, points=[(1, 1), (np.nan, 1), (1, np.inf), (1e30, -1e30)], zones=zones)
    assert np.isnan(out["moved"]).all(axis=1).tolist() == [False, True, True, False]
    is_nan = np.isnan(out["zones"].view("f4").reshape(-1, 5))
    assert is_nan.sum(axis=1).tolist() == [0, 5, 5, 5, 5]


@pytest.mark.parametrize("options", [{"ratio": 0.8, "cross_check": True}, {"k": 3}, {"radius": 9}])
def test_peaks_are_matched_from_frame_to_frame(client, frames, options):
    pattern = frames[0][50:66, 70:86]
    p = ocula.Pipeline()
    places = p.find_template(p.input("frame"), pattern, **PEAKS)["positions"]
    p.output(matches=p.match(places.previous, places, **options))
    found = [client.find_template(frame, pattern, **PEAKS).positions for frame in frames]
    for outputs, pair in zip(client.stream(p, frames), itertools.pairwise(found), strict=True):
        assert len(outputs["matches"])
        assert_same(outputs["matches"], client.match(*pair, **options))


def test_descriptors_of_two_types_are_matched_by_value(client, random):
    query, train = random.integers(0, 256, (2, 50, 32), np.uint8)
    p = ocula.Pipeline()
    p.output(matches=p.match(p.input("query"), p.input("train"), ratio=0.95))
    for other in (np.float32(train) + 0.5, np.int16(train) - 9, train[:0]):
        matches = client.run(p, query=query, train=other)["matches"]
        assert_same(matches, client.match(query, other, ratio=0.95))


def test_json_names_counted_values_and_load_drives_it(command, client, frames):
    cv2.imwrite("pattern.png", frames[0][50:66, 70:86])
    for index in range(2):
        cv2.imwrite(f"{index}.png", frames[index])
    peaks = {"image": "frame", "template": "pattern", "peaks": {"max_count": 3}}
    flow = {"first": {"previous": "frame"}, "second": "frame", "regions": "found.boxes", **QUICK}
    steps = [{"name": "found", "match_template": peaks}, {"flow": flow}]
    for name, count in (("once", 1), ("stream", 2)):
        Path(f"{name}.json").write_text(json.dumps({"steps": steps[:count]}))

    command("pipeline", "stream.json", "0.png", "1.png", "pattern=pattern.png", "-o", "flow={}.npy")
    boxes = client.find_template(frames[1], frames[0][50:66, 70:86], max_count=3).boxes
    assert np.load("1.npy").tobytes() == client.flow(*frames[:2], regions=boxes, **QUICK).tobytes()

    load = "load", "--json", "--calls=6", "--callers=2", "--warm_up=0", "pipeline"
    for rest in (["once.json", "--size=64x48"], ["stream.json", "0.png", "1.png"]):
        report = json.loads(command(*load, *rest, "pattern=pattern.png").stdout)
        assert (report["succeeded"], report["errors"]) == (6, [])
    refused = command(*load, "once.json", "0.png", "1.png", "pattern=pattern.png", status=1)
    assert "takes one file, not 2" in refused.stderr
