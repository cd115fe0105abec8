"""Every mode of matching, against hand-made cases and published ground truth."""

import numpy as np
import pytest

import ocula
from harness import Server, assert_same, data_path


def column(*values):
    """Descriptors of length one."""
    return np.float32(values)[:, None]


def test_sift5k_ground_truth(client, as_train):
    def read(name, dtype, length):
        return np.fromfile(data_path(f"sift5k/{name}"), dtype).reshape(-1, length + 1)[:, 1:]

    train = as_train(np.split(read("base.fvecs", "<f4", 128), 5))
    matches = client.match(read("query.fvecs", "<f4", 128), train, k=100)
    rows = 1000 * matches["image"] + matches["train"]
    assert_same(rows.reshape(-1, 100), read("groundtruth.ivecs", "<i4", 100))


def test_images_smaller_than_k(client, as_train):
    matches = client.match(column(0), as_train([column(5), column(8, 9)]), k=2)
    assert matches.tolist() == [(0, 0, 0, 5.0), (0, 1, 0, 8.0)]


def test_more_rows_than_opencv_takes(client, as_train):
    train = as_train([column(*[1] * 300_000, 0)])
    assert client.match(column(0), train).tolist() == [(0, 0, 300_000, 0.0)]


def test_cross_check_keeps_only_mutual_nearest(client, as_train):
    query, train = np.uint8([[1, 1, 0], [1, 1, 1]]), np.uint8([[1, 1, 1], [0, 0, 0]])
    matches = client.match(query, as_train([train]), norm="hamming", cross_check=True)
    assert matches.tolist() == [(1, 0, 0, 0.0)]


def test_cross_check_with_a_mask(client, as_train):
    train = as_train([column(2)])
    assert client.match(column(0), train, cross_check=True, masks=[[[1]]]).tolist() == [
        (0, 0, 0, 2)
    ]
    hidden_rival = client.match(column(0, 2), train, cross_check=True, masks=[[[1], [0]]])
    assert hidden_rival.tolist() == [(0, 0, 0, 2)]


def test_far_from_the_origin(client, as_train):
    matches = client.match(column(*[10000] * 32), as_train([column(*[10002] * 5000, 10001)]), k=2)
    assert matches[["train", "distance"]].tolist() == [(5000, 1.0), (0, 2.0)] * 32


@pytest.mark.parametrize("nothing", [None, [], np.empty((0, 3), np.uint8), np.empty(0)])
def test_nothing_to_match_is_no_error(client, as_train, nothing):
    rows = np.ones((20, 8), np.float32)
    assert len(client.match(rows, nothing)) == 0
    assert len(client.match(rows, as_train([]), radius=9)) == 0
    assert client.top_images(rows, as_train([nothing])) == []
    assert client.distance_matrix(rows, as_train([nothing])).distances.shape == (20, 0)
    assert len(client.match(nothing, as_train([rows]), cross_check=True)) == 0
    assert set(client.match(rows, as_train([nothing, rows]))["image"]) == {1}


def test_a_radius_is_inclusive_and_complete(client, as_train):
    train = as_train([column(*[3] * 500), column(0, 3.5)])
    within = [(0, 1, 0, 0.0), *((0, 0, row, 3.0) for row in range(500))]
    assert client.match(column(0), train, radius=3).tolist() == within
    assert client.match(column(0), train, radius=3, k=4).tolist() == within[:4]
    assert client.match(column(0), train, radius=0).tolist() == within[:1]
    assert len(client.match(column(0), train, radius=np.inf)) == 502


def test_a_radius_too_large_for_a_reply_gives_the_count():
    query, train = column(*[0] * 100), column(*[1] * 777)
    with Server(max_message_bytes=100_000) as server, server.ready_client() as client:
        with pytest.raises(ocula.ResourceExhaustedError, match="77700"):
            client.match(query, train, radius=1)
        assert len(client.match(query, train, radius=1, k=5)) == 500


@pytest.mark.parametrize(
    ("norm", "dtype", "query", "row", "distance"),
    [
        ("l1", np.uint8, [0, 255], [3, 1], 257),
        ("l2", np.uint16, [0, 60000], [30000, 20000], 50000),
        ("l2_squared", np.int16, [-32768] * 4, [32767] * 4, 4 * 65535**2),
        ("l1", np.int32, [-(2**31)] * 2, [2**31 - 1] * 2, 2**33 - 2),
        ("hamming", np.uint8, [255] * 61, [1] * 61, 7 * 61),
        ("hamming2", np.int32, [0, -1], [7, 0], 18),
    ],
)
def test_norms_and_types(client, as_train, norm, dtype, query, row, distance):
    matches = client.match(dtype([query]), as_train([dtype([row])]), norm=norm)
    assert matches["distance"].tolist() == [np.float32(distance)]


def test_the_ratio_test(client, as_train):
    train = as_train([column(4, 5, 100), column(10)])
    query = column(0, 99)
    assert client.match(query, train, ratio=0.8).tolist() == [(1, 0, 2, 1.0)]
    assert client.match(query, train, ratio=0.81)["train"].tolist() == [0, 2]
    across = client.match(query, train, ratio=0.5, ratio_across_images=True)
    assert across["train"].tolist() == [0, 2]


@pytest.mark.parametrize(
    ("chosen", "images"),
    [
        ({"include": 2}, [2]),
        ({"include": range(1, 3)}, [1, 2]),
        ({"include": [4, slice(2), np.int64(1), range(90, 99)]}, [0, 1, 4]),
        ({"include": np.arange(6) % 2 == 1}, [1, 3, 5]),
        ({"include": []}, []),
        ({"exclude": []}, [0, 1, 2, 3, 4, 5]),
        ({"exclude": {0, 5}}, [1, 2, 3, 4]),
        ({"include": np.s_[2:], "exclude": range(3, 5)}, [2, 5]),
    ],
    ids=str,
)
def test_images_can_be_chosen(client, as_train, chosen, images):
    train = as_train([column(value) for value in range(6)])
    assert client.match(column(0), train, k=9, **chosen)["image"].tolist() == images


def test_the_distance_matrix(client, as_train, random):
    query, *images = (random.integers(0, 256, (rows, 7), np.uint8) for rows in (4, 3, 0, 2, 5))
    mask = random.random((4, 5)) < 0.5
    distances, columns = client.distance_matrix(
        query, as_train(images), norm="l1", masks={3: mask}, exclude=2
    )
    expected = abs(query[:, None].astype(np.float32) - np.vstack([images[0], images[3]])).sum(2)
    expected[:, 3:][~mask] = np.inf
    assert_same(distances, expected)
    assert columns.tolist() == [0] * 3 + [3] * 5


def test_top_images_count_the_matches(client, as_train, random):
    query, *images = (
        random.integers(0, 256, (rows, 8), np.uint8) for rows in (60, 9, 30, 0, 20, 9)
    )
    train = as_train(images)
    for options in ({}, {"k": 3}, {"ratio": 0.9}, {"cross_check": True}, {"radius": 190}):
        counts = np.bincount(client.match(query, train, **options)["image"])
        best = [(i, counts[i]) for i in np.argsort(-counts, kind="stable")[:3] if counts[i]]
        ranked = client.top_images(query, train, 3, **options)
        assert [(each.image, each.matches) for each in ranked] == best != []


@pytest.mark.parametrize(
    "arrange",
    [
        lambda a: a.astype(">f4"),
        lambda a: a.astype(np.float64),
        lambda a: a.astype(np.float16),
        lambda a: a.astype(">i8"),
        lambda a: a.astype(np.uint32),
        lambda a: a.astype(np.int8),
        lambda a: np.repeat(a, 2, 1)[:, ::2],
        np.asfortranarray,
        np.ndarray.tolist,
    ],
)
def test_descriptors_as_people_have_them(client, as_train, random, arrange):
    query, train = random.integers(0, 100, (2, 9, 5)).astype(np.float32)
    assert_same(
        client.match(arrange(query), as_train([arrange(train)]), k=2),
        client.match(query, train, k=2),
    )


def test_plain_meanings(client):
    train = np.float32([[0, 0], [3, 4]])
    assert client.match([3, 5], train).tolist() == [(0, 0, 1, 1.0)], "one row, of Python's integers"
    assert client.match(train[0], np.stack([train + 1, train])).tolist() == [(0, 1, 0, 0.0)]
    bits = np.array([[True, False, True], [False, False, False]])
    assert client.match(bits[:1], bits[1:], norm="hamming")["distance"].tolist() == [2]
    for mask in ([[False, True]], np.float64([[0, 0.5]]), [[[0, 256]]], {0: np.int64([[0, -1]])}):
        assert client.match(train[:1], train, masks=mask).tolist() == [(0, 0, 1, 5.0)]


@pytest.mark.parametrize(
    ("query", "norm", "words"),
    [
        (np.zeros((2, 64), np.float32), "l2", ["64", "128"]),
        (np.zeros((2, 128), np.uint8), "hamming", ["uint8", "float32"]),
        (np.zeros((2, 128), np.float32), "hamming", ["hamming", "float32"]),
    ],
)
def test_mismatches_name_both_sides(client, as_train, query, norm, words):
    train = as_train([np.zeros((3, 128), np.float32)])
    with pytest.raises(ocula.InvalidArgumentError) as raised:
        client.match(query, train, norm=norm)
    other_side = "train" if isinstance(train, list) else "collection"
    assert [w for w in [*words, "query", other_side] if w not in str(raised.value).lower()] == []


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"k": 0}, "k is 0"),
        ({"k": 1025}, "k is 1025.*1024"),
        ({"k": 2, "cross_check": True}, "k is 2"),
        ({"radius": -1}, "radius is -1"),
        ({"radius": np.nan}, "radius is nan"),
        ({"ratio": 75}, "ratio is 75"),
        ({"ratio_across_images": True}, "ratio_across_images"),
        ({"masks": np.ones((2, 3))}, "masks has 1 and train has 2"),
        ({"masks": [np.ones((3, 2)), None]}, r"mask.*\[3, 2\].*\[2, 3\]"),
        ({"masks": {7: np.ones((2, 3))}}, "mask.*7"),
        ({"include": -1}, "include has -1"),
        ({"include": [(0, 1)]}, r"include has \(0, 1\)"),
        ({"exclude": np.s_[::2]}, "exclude has slice"),
        ({"query": np.uint64([[2**63 + 1]])}, "query holds uint64.*view it as uint8"),
        ({"query": np.zeros((2, 2, 2))}, r"query has shape \(2, 2, 2\)"),
        ({"train": [[[1], [1, 2]]]}, r"train\[0\] is not an array"),
        ({"train": "gallery"}, r"client.collection\('gallery'\)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes_are_named(client, options, text):
    with pytest.raises(ocula.InvalidArgumentError, match=text):
        client.match(**{"query": column(0, 1), "train": [column(1, 2, 3)] * 2, **options})
