"""Connected components, against cv2 and scikit-image."""

import csv
import io
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data, measure

import ocula
from harness import assert_same

BOX = ["x", "y", "width", "height", "area"]


@pytest.fixture(scope="module")
def coins():
    return np.uint8(255) * (data.coins() > 110)


def columns(stats, names):
    return np.stack([stats[name] for name in names], axis=1)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_it_is_cv2s_answer(client, coins, random, connectivity):
    for mask in (coins, np.uint8(random.random((333, 517)) < 0.45)):
        count, labels, stats, centers = cv2.connectedComponentsWithStats(
            mask, None, None, None, connectivity
        )
        blobs = client.components(mask, connectivity=connectivity, labels=True, background=True)
        assert len(blobs) == count
        assert blobs.stats.dtype == ocula.BLOB_DTYPE
        assert_same(blobs.labels, labels)
        assert_same(columns(blobs.stats, BOX), stats)
        assert_same(columns(blobs.stats, ["center_x", "center_y"]), centers)
        assert blobs.filtered is None


def test_moments_and_values_are_scikit_images(client, coins):
    image = data.coins() / 255
    blobs = client.components(coins, image, min_area=50, moments=True, labels=True)
    regions = measure.regionprops(blobs.labels, image)
    assert len(blobs) == len(regions) > 20
    for row, region in zip(blobs.stats, regions, strict=True):
        assert row["label"] == region.label
        axes = region.axis_major_length, region.axis_minor_length
        values = region.intensity_mean, region.intensity_min, region.intensity_max
        found = row[["major_axis", "minor_axis", "mean", "min", "max"]].tolist()
        assert found == pytest.approx((*axes, *values), 1e-4)
        # Theirs is anticlockwise from the y axis.
        assert np.cos(np.radians(row["angle"]) + region.orientation) == pytest.approx(0, abs=1e-3)


def test_filters_keep_the_labels(client, coins):
    every = client.components(coins, labels=True)
    x, y, width, height, area = columns(every.stats, BOX).T
    inside = (x > 0) & (y > 0) & (x + width < coins.shape[1]) & (y + height < coins.shape[0])
    kept = every.stats[(area >= 20) & (area <= 1500) & inside]
    options = {"min_area": 20, "max_area": 1500, "clear_border": True, "filtered": True}
    some = client.components(coins, **options)
    assert_same(some.stats, kept)
    assert_same(some.filtered, np.uint8(255) * np.isin(every.labels, kept["label"]))
    counted = client.components(coins, stats=False, **options)
    assert (len(counted), counted.stats) == (len(kept), None)


def test_a_mask_in_any_form(client, coins):
    expected = client.components(coins).stats
    forms = [coins > 0, coins * -1e-300, coins.astype(np.int64) << 40, coins.astype(">u2") << 8]
    forms += [
        np.asfortranarray(coins),
        coins[..., None],
        ocula.Cached(coins),
        coins / np.float32(9),
    ]
    for mask in (*forms, ocula.Encoded(cv2.imencode(".png", coins)[1])):
        assert_same(client.components(mask).stats, expected)
    assert len(client.components(np.zeros((1, 1)))) == 0


def test_a_checkerboard_has_a_million(client):
    board = np.indices((1400, 1500)).sum(0) % 2 == 0
    stats = client.components(board, connectivity=4).stats
    assert_same(columns(stats, ["y", "x"]), np.argwhere(board).astype(np.int32))
    assert client.components(board).stats["area"].tolist() == [board.sum()]


def test_its_boxes_feed_later_steps(client, coins):
    p = ocula.Pipeline()
    blobs = p.components(p.input("mask"), min_area=50)
    p.output(blobs=blobs, sums=p.integral(data.coins(), rectangles=blobs["boxes"]))
    outputs = client.run(p, coins > 0)
    boxes = columns(outputs["blobs"].stats, BOX[:4])
    expected = [data.coins()[y : y + h, x : x + w].sum() for x, y, w, h in boxes]
    assert outputs["sums"].rectangles["sum"].tolist() == expected != []


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((4, 4, 3), {}, "mask.shape .*channels"),
        ((0, 4), {}, "mask"),
        ((1, 70000), {}, "longer side of mask"),
        ((4, 4), {"connectivity": 6}, "connectivity is 6; it must be 4 or 8"),
        ((4, 4), {"min_area": 5, "max_area": 4}, "at least min_area"),
        ((4, 4), {"image": np.zeros((4, 5))}, "size of mask"),
    ],
)
def test_refusals(client, shape, options, message):
    with pytest.raises(ocula.InvalidArgumentError, match=message):
        client.components(np.zeros(shape, np.uint8), **options)


def test_the_command(command, client, coins):
    cv2.imwrite("coins.png", data.coins())
    cv2.imwrite("mask.png", cv2.cvtColor(coins, cv2.COLOR_GRAY2BGRA))
    files = ["--picture=boxes.png", "--labels=labels.npy", "--filtered=kept.png"]
    printed = command("components", "mask.png", "--min_area=50", "--image=coins.png", *files)
    expected = client.components(coins, data.coins(), min_area=50, labels=True, filtered=True)
    header, *rows = csv.reader(io.StringIO(printed.stdout))
    assert tuple(header) == expected.stats.dtype.names
    np.testing.assert_allclose(np.array(rows, float), expected.stats.tolist(), 1e-6)
    assert_same(np.load("labels.npy"), expected.labels)
    assert_same(cv2.imread("kept.png", cv2.IMREAD_UNCHANGED), expected.filtered)
    x, y = expected.stats[["x", "y"]][-1]
    assert np.ptp(cv2.imread("boxes.png")[y, x]) > 100


def test_the_commands_threshold(command, coins):
    cv2.imwrite("coins.png", data.coins())
    cv2.imwrite("mask.jpg", coins)
    cv2.imwrite("mask.png", coins)
    expected = command("components", "mask.png").stdout
    assert command("components", "coins.png", "--threshold=110").stdout == expected
    assert command("components", "mask.jpg", "--threshold=127").stdout == expected


def test_a_pipeline_file_gives_the_same_table(command, coins):
    cv2.imwrite("mask.png", coins)
    Path("count.json").write_text('{"steps": [{"components": {"mask": "m", "moments": true}}]}')
    command("pipeline", "count.json", "mask.png", "-o", "blobs.csv")
    assert Path("blobs.csv").read_text() == command("components", "mask.png", "--moments").stdout
