"""Matching within pairs of stored images."""

import asyncio
from itertools import combinations, islice

import numpy as np
import pytest

import ocula

SIZES = (30, 1, 45, 0, 20, 33)


@pytest.fixture
def images(gallery, random):
    """They are in the gallery, and have many ties."""
    made = [random.integers(0, 4, (rows, 6), np.uint8) for rows in SIZES]
    gallery.add_many(made)
    return made


def plain(pairs):
    return [(p.position, p.query_image, p.train_image, p.matches.tolist()) for p in pairs]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 3, "norm": "l1"},
        {"ratio": 0.9, "cross_check": True},
        {"radius": 3, "k": 1, "norm": "hamming"},
    ],
    ids=str,
)
def test_pairs_equal_single_calls(client, gallery, images, options):
    def single(i, j):
        return client.match(images[i], gallery, include=j, **options).tolist()

    every = sorted((j * (j - 1) // 2 + i, i, j, single(i, j)) for i, j in combinations(range(6), 2))
    assert plain(gallery.match_pairs(**options)) == every
    assert client.last_report.device

    listed = [(5, 0), (2, 2), (0, 3), (5, 0)]
    assert plain(gallery.match_pairs(listed, **options)) == [
        (position, i, j, single(i, j)) for position, (i, j) in enumerate(listed)
    ]

    least = sorted(len(pair[3]) for pair in every)[-4]
    good = gallery.match_pairs(min_matches=least, **options)
    assert plain(good) == [pair for pair in every if len(pair[3]) >= least] != every
    assert good.position == 15


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (combinations(range(3), 2), [(0, 1), (0, 2), (1, 2)]),
        (np.float64([[4, 2], [0, 1]]).T, [(4, 0), (2, 1)]),
        ((2, 0), [(2, 0)]),
        ([], []),
    ],
)
def test_lists_of_pairs_as_people_have_them(gallery, images, pairs, expected):
    assert [pair[1:3] for pair in plain(gallery.match_pairs(pairs))] == expected


def test_resuming_loses_and_repeats_nothing(gallery, images):
    every = plain(gallery.match_pairs(min_matches=2))
    for count in (0, 1, 4, len(every)):
        pairs = gallery.match_pairs(min_matches=2)
        head = plain(islice(pairs, count))
        assert head + plain(gallery.match_pairs(min_matches=2, start=pairs.position)) == every
        pairs.close()
        assert head + plain(pairs) == every


def test_positions_survive_changes(gallery, images):
    pairs = gallery.match_pairs()
    before = plain(pairs)
    gallery.remove(2)
    gallery.add(images[0])
    assert plain(gallery.match_pairs())[:10] == [pair for pair in before if 2 not in pair[1:3]]
    added = plain(gallery.match_pairs(start=pairs.position))
    assert [pair[:3] for pair in added] == [(15 + i, i, 6) for i in (0, 1, 3, 4, 5)]


def test_a_stream_sees_the_collection_as_it_was(gallery):
    gallery.add_many([[[float(index)]] for index in range(70)])
    pairs = gallery.match_pairs()
    next(pairs)
    gallery.clear()
    rest = list(pairs)
    assert [pair.position for pair in rest] == list(range(1, 70 * 69 // 2))
    assert all(p.matches["distance"].tolist() == [p.train_image - p.query_image] for p in rest)


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"pairs": [(0, 1), (0, 9)]}, ocula.NotFoundError, "9"),
        ({"pairs": [(0, 1.5)]}, ocula.InvalidArgumentError, "pairs has 1.5"),
        ({"pairs": [0, 1, 2]}, ocula.InvalidArgumentError, r"pairs has shape \(3,\)"),
        ({"start": -1}, ocula.InvalidArgumentError, "start is -1"),
        ({"min_matches": -1}, ocula.InvalidArgumentError, "min_matches is -1"),
        ({"ratio": 2}, ocula.InvalidArgumentError, "ratio is 2"),
    ],
)
def test_mistakes_are_named(gallery, images, options, error, text):
    with pytest.raises(error, match=text):
        next(gallery.match_pairs(**options))


def test_asyncio_carries_on_after_an_error(server, gallery, images):
    async def run():
        async with ocula.AsyncClient(server.address) as other:
            pairs = ocula.AsyncCollection(other, gallery.name).match_pairs([(0, 2), (4, 6)], k=2)
            with pytest.raises(ocula.NotFoundError):
                await anext(pairs)
            gallery.add(images[0])
            return [pair async for pair in pairs]

    assert plain(asyncio.run(run())) == plain(gallery.match_pairs([(0, 2), (4, 6)], k=2))
