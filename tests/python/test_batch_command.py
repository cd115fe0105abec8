"""The command on folders and many files."""

import csv
import os
import pty
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

from harness import BIN, assert_same

KERNEL = np.ones((3, 3), np.uint8)


@pytest.fixture
def images(command, video):
    """A folder of each format, and what is in them by name."""
    Path("in").mkdir()
    names = ["p1.png", "P2.JPG", "p3.tif", "p4.v2.webp", "p10.bmp", "é {}.ppm"]
    for name, frame in zip(names, video, strict=True):
        cv2.imwrite(f"in/{name}", frame)
    return {Path(name).stem: cv2.imread(f"in/{name}") for name in names}


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_folder_of_every_format(command, images):
    depth = np.float32([[0.5, 2], [3, 4]])
    np.save("in/depth", depth)
    Path("in/notes.txt").write_text("not an image")
    done = command("morph", "erode", "in", "-o", "out/eroded")
    assert "not named like images: notes.txt" in done.stderr
    assert len(files_in("out")) == 7
    assert_same(np.load("out/eroded/depth.npy"), cv2.erode(depth, KERNEL))
    for name, image in images.items():
        assert_same(cv2.imread(f"out/eroded/{name}.png"), cv2.erode(image, KERNEL))


def test_files_that_differ_in_extension_alone_keep_it(command, images):
    cv2.imwrite("in/p1.bmp", images["p3"])
    command("morph", "dilate", "in/p1.png", "in/p1.bmp", "in/p3.tif", "-o", "{} wider.npy", "-j1")
    for name, source in {"p1.png": "p1", "p1.bmp": "p3", "p3": "p3"}.items():
        assert_same(np.load(f"{name} wider.npy"), cv2.dilate(images[source], KERNEL))


def test_it_carries_on_past_bad_files(command, images):
    Path("in/p1.png").write_bytes(Path("in/p1.png").read_bytes()[:500])
    Path("in/p5.gif").write_bytes(b"GIF89a")
    np.save("in/p6", np.zeros(4, np.uint8))
    done = command("morph", "erode", "in", "missing.png", "-o", "out", status=1)
    causes = [
        "p1.png: the PNG file is damaged",
        "GIF file is damaged",
        "p6.npy: image",
        "missing.png: No such",
    ]
    for line, cause in zip(done.stderr.splitlines(), [*causes, "4 of 9 files failed"], strict=True):
        assert cause in line
    assert {path.stem for path in files_in("out")} == images.keys() - {"p1"}


def test_it_stops_if_there_is_no_server(command, images):
    options = ["--server=unix:nobody", "--retries=0", "--jobs=2"]
    done = command("morph", "erode", "in", "-o", "out", *options, status=1)
    assert "2 of 6 files failed, and 4 were not tried" in done.stderr


def test_only_a_terminal_gets_a_progress_bar(command, images):
    terminal, other_end = pty.openpty()
    arguments = ["morph", "erode", "in", "-o", "out"]
    subprocess.run([BIN / "ocula", *arguments], stderr=other_end, check=True)
    assert b"] 3/6 files" in os.read(terminal, 4096)
    os.close(terminal)
    os.close(other_end)
    assert command(*arguments).stderr == ""


def test_integral_writes_each_images_tables(command, images):
    command("integral", "in", "-o", "sums", "--squared", "sums/{}.squared.npy")
    for name, image in images.items():
        sums, squares = cv2.integral2(image)
        assert_same(np.load(f"sums/{name}.npy"), sums)
        assert_same(np.load(f"sums/{name}.squared.npy"), squares)


def test_rectangles_of_many_images_make_one_table(command):
    np.save("=a", np.full((4, 4), 3, np.uint8))
    np.save("b", np.full((4, 4), 0.125, np.float32))
    arguments = ["integral", "=a.npy", "missing.npy", "b.npy", "--rectangle=0,0,2,2"]
    rows = csv.DictReader(command(*arguments, status=1).stdout.splitlines())
    assert [(row["file"], row["sum"]) for row in rows] == [("'=a.npy", "12"), ("b.npy", "0.5")]
    command(*arguments, "-o", "all.npy", status=1)
    assert np.load("all.npy")[["input", "sum"]].tolist() == [(0, 12), (2, 0.5)]


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("morph erode in -o in", "in/p1.png is an input"),
        ("morph erode in -o link/", "link/p1.png is an input"),
        ("morph erode in/p1.png -o new/../in/p1.png", "is an input"),
        ("morph erode in/p3.tif -e in/p1.png -o in/p1.png", "is an input"),
        ("morph erode in other -o out", "written twice, for in/p1.png and for other/p1.png"),
        ("morph erode in -o one.png", "put {} in it"),
        ("morph erode empty -o out", "there are no PNG"),
        ("morph erode in -o out --jobs=0", "--jobs is 0"),
        ("integral in -o out --tilted out", "written twice"),
        ("integral in --rectangles=boxes.csv -o boxes.csv", "is an input"),
        ("flow in/p1.png in/p3.tif -o in/p1.png", "is an input"),
    ],
)
def test_nothing_is_overwritten(command, images, arguments, text):
    Path("link").symlink_to("in")
    Path("empty").mkdir()
    Path("other").mkdir()
    cv2.imwrite("other/p1.png", images["p3"])
    Path("boxes.csv").write_text("0,0,1,1")
    before = files_in(".")
    assert text in command(*arguments.split(), status=1).stderr
    assert files_in(".") == before
