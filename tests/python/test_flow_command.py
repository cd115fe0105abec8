"""`ocula flow`: block matching, compact results, pictures and folders."""

import csv
import io
import json
import os
import pty
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

from harness import BIN, assert_same

NAMES = ["f1", "F2", "f9", "f010", "f11", "f100"]


@pytest.fixture
def folder(command, video):
    Path("in").mkdir()
    for name, frame in zip(NAMES, video, strict=True):
        cv2.imwrite(f"in/{name}.png", frame)
    Path("in/notes.txt").write_text("not a frame")
    Path("in/._f1.png").write_text("nor is this")
    return "in"


PAIR = ("in/f1.png", "in/F2.png")


def test_block_matching_with_costs(command, client, folder, video):
    options = [
        "--method=block",
        "--block=8x6",
        "--shift=4",
        "--max_range=5,3",
        "--accept_level=0.5",
    ]
    command("flow", *PAIR, *options, "-o", "f.npy", "--cost", "c.npy")
    flow, cost = client.block_flow(
        *video[:2], block=(8, 6), shift=4, max_range=(5, 3), accept_level=0.5, cost=True
    )
    assert_same(np.load("f.npy"), flow)
    assert_same(np.load("c.npy"), cost)


def test_compact_grids_and_confidence(command, client, folder, video):
    command(
        "flow",
        *PAIR,
        "--grid=4",
        "--vector_type=int16",
        "-o",
        "f.npy",
        "-o",
        "f.flo",
        "--confidence=c.png",
    )
    flow, confidence = client.flow(*video[:2], grid=4, dtype=np.int16, confidence=True)
    assert_same(np.load("f.npy"), flow)
    assert_same(cv2.readOpticalFlow("f.flo"), flow / np.float32(32))
    assert_same(cv2.imread("c.png", cv2.IMREAD_UNCHANGED), confidence)


def test_points_and_regions_are_printed(command, client, folder, video):
    def table(*options):
        return np.loadtxt(
            io.StringIO(command("flow", *PAIR, *options).stdout), "f4", delimiter=",", skiprows=1
        )[:, 1:]

    points = [(10.5, 20), (80, 60)]
    np.save("points", np.array(points)[:, None])
    assert_same(
        table("--point=10.5,20", "--point", "80, 60"), client.flow(*video[:2], points=points)
    )
    assert_same(table("--points=points.npy"), client.flow(*video[:2], points=points))
    expected = client.flow(*video[:2], regions=[(0, 0, 80, 60), (-9, 5, 30, 30)], speed_threshold=2)
    printed = table("--region=0,0,80,60", "--region=-9,5,30,30", "--speed_threshold=2")
    assert_same(printed, np.float32(expected.tolist()))


def test_arrows_have_the_vectors_true_length(command):
    np.save("frame", np.zeros((16, 16), np.uint8))
    np.save("flow", np.full((16, 16, 2), (6, 0), np.float32))
    command(
        "flow",
        "frame.npy",
        "frame.npy",
        "--initial_flow=flow.npy",
        "--iterations=0",
        "--picture=arrows",
        "-o",
        "a.png",
    )
    assert np.flatnonzero(cv2.imread("a.png")[8, :, 1]).tolist() == list(range(8, 15))


def test_a_folder_goes_in_natural_order(command, client, folder, video):
    command("flow", folder, "-o", "out", "-o", "pictures/to {}.png")
    for name, flow in zip(NAMES[1:], client.flow_stream(video), strict=True):
        assert_same(cv2.readOpticalFlow(f"out/{name}.flo"), flow)
        assert Path(f"pictures/to {name}.png").exists()


def test_several_files_are_a_video_in_the_order_given(command, client, folder, video):
    command("flow", "in/f9.png", "in/f1.png", "in/f11.png", "--point=30,20", "-o", "track.json")
    rows = json.loads(Path("track.json").read_text())
    assert [(row["frame"], row["point"]) for row in rows] == [("f1", 0), ("f11", 0)]
    expected = client.flow_stream([video[2], video[0], video[4]], points=[(30, 20)])
    assert_same(np.float32([(row["x"], row["y"]) for row in rows]), np.vstack(list(expected)))


def test_a_folder_carries_on_past_bad_frames(command, client, folder, video):
    Path("in/F2.png").write_bytes(b"")
    cv2.imwrite("in/f9.png", video[0][:9])
    Path("in/f100.png").rename('in/g,"=1".png')
    Path("in/f1.png").rename("in/=0.png")
    cv2.imwrite("in/=1.png", video[1])
    done = command("flow", folder, "--region=0,0,50,50", "-o", "zones.csv", status=1)
    assert "F2.png: the file is empty" in done.stderr
    assert "f9.png: frame is 160x9" in done.stderr
    assert "2 of 7 frames failed" in done.stderr
    rows = list(csv.DictReader(Path("zones.csv").read_text().splitlines()))
    assert [row["frame"] for row in rows] == ["'=1", "f010", "f11", 'g,"=1"']
    assert (
        np.float32(rows[1]["mean_x"])
        == client.flow(video[1], video[3], regions=[(0, 0, 50, 50)])["mean_x"]
    )


def test_a_terminal_gets_a_progress_bar(command, folder):
    terminal, other_end = pty.openpty()
    subprocess.run([BIN / "ocula", "flow", folder, "-o", "out"], stderr=other_end, check=True)
    assert b"] 3/6 frames" in os.read(terminal, 4096)
    os.close(terminal)
    os.close(other_end)
    assert "/6" not in command("flow", folder, "-o", "out").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("in -o one.flo", 1, "put {} in it"),
        ("in -o in/{}.png", 1, "is an input, and would be replaced"),
        ("in -o out --win_size=0", 1, "options.win_size is 0"),
        ("in/f1.png -o out.flo", 1, "give two frames or a folder"),
        (". -o out", 1, "there are no PNG"),
        ("in/f1.png in/f9.png", 1, "--output"),
        ("in/f1.png in/f9.png -o new/f.flo", 1, "there is no such folder"),
        ("in/f1.png in -o out", 1, "two frames called f1"),
        ("in/f1.png in/f9.png -o f.flo --block=8", 1, "--method=block"),
        ("in/f1.png in/f9.png -o f.flo --warm_start", 1, "need a folder"),
        ("in/f1.png in/f9.png -o f.flo --region=0,0,5,5", 1, ".csv, .json or .npy"),
        ("in/f1.png in/f9.png --region=1,2,3", 2, "X,Y,WIDTH,HEIGHT"),
        ("in/f1.png in/f9.png --region=1,2,3,4 --grid=2", 2, "excludes"),
    ],
)
def test_mistakes_are_named(command, folder, arguments, status, text):
    assert text in command("flow", *arguments.split(), status=status).stderr
