"""Descriptors as users have them: of mixed types, as hashes, in archives, or compared by angle."""

import csv

import cv2
import numpy as np
import pytest

import ocula
from harness import assert_same


@pytest.mark.parametrize("norm", ["l1", "l2", "cosine"])
@pytest.mark.parametrize(
    ("query_type", "train_type"),
    [("uint8", "float32"), ("float32", "uint8"), ("int16", "uint8"), ("uint8", "uint16")],
)
def test_types_are_matched_by_value(client, as_train, random, norm, query_type, train_type):
    query, rows = random.uniform(0, 255, (9, 40)), random.uniform(0, 255, (300, 40))
    query, rows = (query - 99 * (query_type == "int16")).astype(query_type), rows.astype(train_type)
    found = client.match(query, as_train([rows]), norm=norm, k=3)
    expected = client.match(np.float32(query), np.float32(rows), norm=norm, k=3)
    assert_same(found["train"], expected["train"])
    np.testing.assert_allclose(found["distance"], expected["distance"], 1e-5)


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize("scale", [1, 1e-25, 1e25])
def test_cosine(client, as_train, random, dtype, scale):
    query, rows = (random.uniform(0, 255, (n, 70)).astype(dtype) for n in (9, 500))
    unit = [
        each / np.linalg.norm(np.float64(each), axis=1, keepdims=True) for each in (query, rows)
    ]
    distances = 1 - unit[0] @ unit[1].T
    train = as_train([rows[:200], rows[200:]])
    found = client.match(np.float32(query) * scale, train, norm="cosine", k=4)
    nearest = (200 * found["image"] + found["train"]).reshape(9, 4)
    assert_same(nearest, np.int32(np.argsort(distances)[:, :4]))
    np.testing.assert_allclose(found["distance"], np.sort(distances)[:, :4].ravel(), atol=1e-6)
    within = client.match(query, train, norm="cosine", radius=0.15)
    assert len(within) == np.sum(distances <= 0.15) > 0


def test_a_row_of_zeros_has_no_angle(client, as_train):
    rows = np.float32([[0, 0], [-3, 0], [0, 5]])
    found = client.match(np.float32([[0, 0], [2, 0]]), as_train([rows]), norm="cosine", k=3)
    assert found.tolist() == [(1, 0, 2, pytest.approx(1)), (1, 0, 1, pytest.approx(2))]


@pytest.mark.parametrize("form", [np.uint64, list, lambda a: np.uint64(a)[:, None]])
def test_64_bit_hashes(client, as_train, form):
    hashes = [2**64 - 1, 2**63 + 5, 12345, 2**40]
    query = [2**63 + 4, 2**40 + 3]
    found = client.match(form(query), as_train([np.uint64(hashes)[:, None]]), norm="hamming")
    assert found.tolist() == [(0, 0, 1, 1), (1, 0, 3, 2)]
    assert_same(client.match(form(query), form(hashes), norm="hamming"), found)


def test_the_command_matches_hashes_and_archives(command, client):
    np.save("query", np.uint64([2**63 + 4, 2**40 + 3]))
    for save in (np.savez, np.savez_compressed):
        save("train", hashes=np.uint64([2**64 - 1, 2**63 + 5, 12345, 2**40]))
        printed = command("match", "query.npy", "train.npz", "--norm=hamming").stdout
        rows = csv.DictReader(printed.splitlines())
        assert [(row["train"], row["distance"]) for row in rows] == [("1", "1"), ("3", "2")]
    found = client.match(np.load("query.npy"), np.load("train.npz"), norm="hamming")
    assert found["train"].tolist() == [1, 3]

    np.savez("both", keypoints=np.eye(2), descriptors=np.eye(2))
    assert "keypoints" in command("match", "both.npz", "both.npz", status=1).stderr
    with pytest.raises(ocula.InvalidArgumentError, match="keypoints"):
        client.match(np.eye(2), np.load("both.npz"))


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
def test_an_image_is_never_taken_for_descriptors(command, gallery, name):
    cv2.imwrite(name, np.eye(8, dtype=np.uint8))
    np.save("rows", np.eye(8, dtype=np.uint8))
    for arguments in (
        ("match", name, "rows.npy"),
        ("match", "rows.npy", name),
        ("collection", "add", gallery.name, name),
    ):
        assert "descriptors" in command(*arguments, status=1).stderr


@pytest.mark.parametrize("labels", ["a.jpg", ["a.jpg"]])
def test_a_filter_says_that_it_wants_indices(client, labels):
    with pytest.raises(ocula.InvalidArgumentError, match=r"'a\.jpg'; it takes images' indices"):
        client.match(np.eye(2), np.eye(2), include=labels)
