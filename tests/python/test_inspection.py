"""Aligning a scan with its reference, and what follows when that fails."""

import csv
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

import ocula
from harness import assert_same

GOLDEN = data.camera()[40:340, 100:480]
DEFECTS = [(90, 120), (300, 200)]


def scan_with(defects):
    flawed = GOLDEN.copy()
    for x, y in defects:
        cv2.circle(flawed, (x, y), 5, 255 if GOLDEN[y, x] < 128 else 0, -1)
    return cv2.warpAffine(flawed, cv2.getRotationMatrix2D((170, 160), 4, 1.02), (380, 300))


@pytest.fixture(scope="module")
def inspection():
    golden, p = ocula.Cached(GOLDEN), ocula.Pipeline()
    scan = p.input("scan")
    model = p.register(scan, golden, "similarity")
    aligned = p.warp(scan, model, coverage=True)
    change = p.absolute_difference(p.gaussian_blur(aligned, 5), p.gaussian_blur(golden, 5))
    inside = p.morphology(aligned["coverage"], "erode", ocula.rectangle(61, 61), border="constant")
    defects = p.components(p.bitwise_and(p.threshold(change, 40), inside), min_area=20)
    p.output(defects=defects, model=model, small=p.resize(scan, 4))
    return p


def places(blobs):
    return [(round(x), round(y)) for x, y in blobs.stats[["center_x", "center_y"]].tolist()]


def test_it_finds_what_was_planted(client, inspection):
    for defects in (DEFECTS, [], DEFECTS):
        outputs = client.run(inspection, scan_with(defects))
        assert places(outputs["defects"]) == defects
        assert outputs.skipped == client.last_report.skipped == {}


def test_a_scan_that_cannot_be_aligned_has_no_table(client, inspection):
    for scan in (data.coins()[:300, :380], np.zeros_like(GOLDEN)):
        outputs = client.run(inspection, scan)
        assert set(outputs) == {"model", "small"}
        assert not outputs["model"]
        assert "no model" in outputs.skipped["defects"]
        assert {"warp", "components"} <= client.last_report.skipped.keys()
        for ask in (outputs.__getitem__, outputs.get):
            with pytest.raises(ocula.SkippedError, match=r"defects was skipped.*register"):
                ask("defects")
        assert outputs.get("other", 1) == 1


def test_a_stream_keeps_such_a_frame_in_its_place(client):
    p = ocula.Pipeline()
    scan = p.input("scan")
    p.output(aligned=p.warp(scan, p.register(scan, ocula.Cached(GOLDEN), "similarity")))
    good = scan_with([])
    first, lost, last = client.stream(p, [good, np.zeros_like(good), ocula.Cached(good)])
    assert list(lost.skipped) == ["aligned"]
    assert_same(first["aligned"], last["aligned"])
    assert_same(first["aligned"], client.run(p, good)["aligned"])


def test_what_a_stream_accumulates_outlasts_such_a_frame(client):
    p = ocula.Pipeline()
    scan = p.input("scan")
    aligned = p.warp(scan, p.register(scan, GOLDEN, "similarity"))
    p.output(p.maximum(aligned, p.previous("peak", initial=aligned), name="peak"))
    first, second = scan_with(DEFECTS), scan_with([])
    expected = list(client.stream(p, [first, second]))[-1]["peak"]
    assert_same(list(client.stream(p, [first, first * 0, second]))[-1]["peak"], expected)


def test_the_command_fails_for_such_a_file(command, inspection):
    Path("scans").mkdir()
    for name, scan in {"a": scan_with(DEFECTS), "b": GOLDEN * 0, "c": scan_with([])}.items():
        cv2.imwrite(f"scans/{name}.png", scan)
    Path("inspect.json").write_text(inspection.to_json())
    outputs = ["-o", "components=defects.csv", "-o", "rest/"]
    failure = command("pipeline", "inspect.json", "scans", *outputs, status=1).stderr
    assert "b.png: components was skipped" in failure
    rows = list(csv.DictReader(Path("defects.csv").read_text().splitlines()))
    found = [(row["file"], round(float(row["center_x"]))) for row in rows]
    assert found == [("scans/a.png", x) for x, _ in DEFECTS]
