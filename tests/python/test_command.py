"""The `ocula` command, and the files that it reads and writes."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from harness import assert_same


@pytest.fixture
def read(command):
    """A file as the command sees it."""

    def copy(path):
        command("morph", "erode", path, "--iterations=0", "-o", "copy.npy")
        return np.load("copy.npy")

    return copy


def test_flow_writes_each_format(command, client, small_pair):
    for name, frame in zip(("a b.png", "é.png"), small_pair, strict=True):
        cv2.imwrite(name, frame)
    outputs = ["-o", "f.flo", "-o", "f.npy", "-o", "f.png"]
    done = command("flow", *outputs, "a b.png", "é.png", "--win_size=9", "--window", "gaussian")
    expected = client.flow(*small_pair, win_size=9, window="gaussian")
    assert_same(cv2.readOpticalFlow("f.flo"), expected)
    assert_same(np.load("f.npy"), expected)
    assert cv2.imread("f.png").shape == (*expected.shape[:2], 3)
    assert "compute" in done.stderr

    command(
        "flow",
        "a b.png",
        "é.png",
        "--initial_flow=f.flo",
        "--levels=0",
        "--iterations=0",
        "-o",
        "g.npy",
    )
    assert_same(np.load("g.npy"), expected)


def test_the_colour_wheel_shows_direction_and_speed(command):
    np.save("frame", np.zeros((1, 4), np.uint8))
    np.save("flow", np.float32([[(4, 0), (-4, 0), (0, 0), (2, 0)]]))
    command(
        "flow", "frame.npy", "frame.npy", "--initial_flow=flow.npy", "--iterations=0", "-o", "f.png"
    )
    red, cyan, white, pink = [0, 0, 255], [255, 255, 0], [255, 255, 255], [128, 128, 255]
    assert cv2.imread("f.png").tolist() == [[red, cyan, white, pink]]


def test_morph_takes_shapes_and_mask_files(command, stereo):
    image = stereo[0][:60, :80]
    mask = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 5))
    cv2.imwrite("in.png", image)
    cv2.imwrite("mask.png", cv2.cvtColor(mask * 255, cv2.COLOR_GRAY2BGRA))
    np.save("mask.npy", mask / 2)
    expected = cv2.morphologyEx(image, cv2.MORPH_TOPHAT, mask, None, (1, 2), 2, cv2.BORDER_REFLECT)
    for element in ("ellipse:7x5", "mask.png", "mask.npy"):
        options = ["-e", element, "--anchor=1,2", "--iterations=2", "--border=reflect"]
        command("morph", "tophat", "in.png", "-o", "out.png", *options)
        assert_same(cv2.imread("out.png"), expected)


def test_morph_takes_hit_miss_cells_and_regions(command, random):
    image = 255 * random.integers(0, 2, (30, 40), np.uint8)
    cells = np.array([[-1, 1, 0], [0, 1, -1]])
    cv2.imwrite("in.png", image)
    np.save("cells", cells)

    def expect(expected, *options):
        command("morph", "hitmiss", "in.png", "-o", "out.npy", *options)
        assert_same(np.load("out.npy"), expected)

    whole, part = (
        cv2.morphologyEx(each, cv2.MORPH_HITMISS, np.int32(cells))
        for each in (image, image[5:25, 3:13].copy())
    )
    expect(whole, "-e", "-1,1,0/0,1,-1")
    expect(whole[5:25, 3:13], "--element=cells.npy", "--region=3,5,10,20")
    expect(part, "--element=cells.npy", "--region=3,5,10,20", "--isolated")
    assert (part != whole[5:25, 3:13]).any()


def test_integral_writes_each_table(command, small_pair):
    np.save("in", small_pair[0])
    tables = ["-o", "sum.npy", "--squared", "squares.npy", "--tilted", "tilted.npy"]
    command("integral", "in.npy", *tables, "--sum_type=float64", "--region=3,5,60,40")
    expected = cv2.integral3(small_pair[0][5:45, 3:63].copy(), sdepth=cv2.CV_64F)
    for name, table in zip(tables[1::2], expected, strict=True):
        assert_same(np.load(name), table)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_integral_gives_the_statistics_of_rectangles(command, stereo, dtype):
    image = stereo[0][:50, :60].astype(dtype)
    np.save("in", image)
    Path("boxes.csv").write_text("x,y,w,h\n1,2,30,4\n50,40,99,99\n")
    expected = [
        (index, channel, values.sum(), values.mean(), values.var())
        for index, part in enumerate(
            np.float64(image)[at] for at in (np.s_[2:6, 1:31], np.s_[40:, 50:])
        )
        for channel, values in enumerate(part.T)
    ]
    listed = command("integral", "in.npy", "--rectangle=1,2,30,4", "--rectangle=50,40,99,99").stdout
    header, *lines = listed.split()
    assert header == "rectangle,channel,sum,mean,variance"
    np.testing.assert_allclose(np.loadtxt(lines, delimiter=","), expected, 1e-12)
    options = ["--rectangles=boxes.csv", "--statistics_type=float32"]
    command("integral", "in.npy", *options, "-o", "out.npy")
    assert np.load("out.npy").dtype["mean"] == np.float32
    np.testing.assert_allclose(np.load("out.npy").tolist(), expected, 1e-6)


def test_info_and_health(command, client):
    assert client.info().devices[0].name in command("info").stdout
    assert command("health").stdout == "SERVING\n"
    assert "is ocula-server running" in command("health", "--server=unix:nobody", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("morph erode missing.png -o out.png", 1, "missing.png: No such file"),
        ("morph erode text.png -o out.png", 1, "text.png: not a PNG, JPEG"),
        ("morph erode cut.jpg -o out.png", 1, "cut.jpg: the JPEG file is damaged"),
        ("morph erode complex.npy -o out.png", 1, "type is"),
        ("morph erode in.jpg -o out.gif", 1, ".png, .npy or .flo"),
        ("morph erode in.jpg -o nowhere/out.png", 1, "nowhere/out.png: there is no such folder"),
        ("morph erode in.jpg -o out.png -e blob:3", 1, "ellipse:31"),
        ("morph shrink in.jpg -o out.png", 2, "erode"),
        ("flow in.jpg in.jpg -o out.flo --poly_n=0", 1, "options.poly_n is 0"),
        ("morph erode in.jpg -o out.png -e 1", 1, "ellipse:31"),
        ("morph erode in.jpg -o out.png -e 1,1/1/1,1,1", 1, "0,1,0/1,-1,1"),
        ("morph hitmiss in.jpg -o out.png -e in.jpg", 1, "must be 1, -1 or 0"),
        ("morph erode in.jpg -o out.png --isolated", 2, "--region"),
        ("morph erode in.jpg -o out.png --region=1,2,3", 2, "X,Y,WIDTH,HEIGHT"),
        ("integral in.jpg", 1, "--output"),
        ("integral in.jpg -o out.npy --tilted ./out.npy", 1, "would be written twice"),
        ("integral in.jpg --rectangle=0,0,1,1 --squared out.npy", 1, "do not apply"),
        ("integral in.jpg --rectangles=text.png", 1, 'line 1 is "hello"'),
    ],
)
def test_failures_name_the_cause(command, tmp_path, stereo, arguments, status, text):
    cv2.imwrite("in.jpg", stereo[0])
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "in.jpg").read_bytes()[:20_000])
    (tmp_path / "text.png").write_text("hello")
    np.save("complex", np.zeros((2, 2), complex))
    assert text in command(*arguments.split(), status=status).stderr
    assert not list(tmp_path.glob("out.*"))


@pytest.mark.parametrize("dtype", ["?", ">u2", "<i2", ">f4", "<f8"])
@pytest.mark.parametrize("order", "CF")
def test_npy_files_of_any_layout(read, random, dtype, order):
    array = random.integers(0, 300, (5, 7, 3)).astype(dtype, order=order)
    np.save("in", array)
    np.testing.assert_array_equal(read("in.npy"), array)
