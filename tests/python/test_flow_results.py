"""Compact results against the same arithmetic on the whole flow, and block matching's client."""

import numpy as np
import pytest
from scipy.ndimage import map_coordinates

import ocula
from harness import assert_same

HEIGHT, WIDTH = 131, 203


@pytest.fixture
def field(random):
    return random.normal(0, 3, (HEIGHT, WIDTH, 2)).astype(np.float32)


@pytest.fixture
def reduce(client):
    """With no iterations, the initial flow is the field that gets reduced."""

    def run(vectors, **options):
        frame = np.zeros(vectors.shape[:2], np.uint8)
        return client.flow(frame, frame, levels=0, iterations=0, initial_flow=vectors, **options)

    return run


def cell_means(values, side):
    rows, columns = (range(0, extent, side) for extent in values.shape[:2])
    return np.array(
        [[values[y : y + side, x : x + side].mean((0, 1), float) for x in columns] for y in rows]
    )


def statistics(vectors, threshold):
    speeds = np.linalg.norm(vectors, axis=2)
    return (
        *vectors.mean((0, 1), float),
        speeds.mean(dtype=float),
        speeds.max(),
        (speeds > threshold).mean(),
    )


def test_narrow_types_round_to_even_and_saturate(reduce, field):
    assert_same(reduce(field, dtype=np.float16), field.astype(np.float16))
    assert_same(reduce(field, dtype="int16"), np.rint(32 * field).astype(np.int16))
    extremes = np.float32([[(0.5 / 32, 1.5 / 32), (5000, -5000)]])
    assert reduce(extremes, dtype=np.int16).tolist() == [[[0, 2], [32767, -32768]]]
    assert reduce(np.float32([[(np.nan, 1)]]), dtype=np.int16).tolist() == [[[0, 32]]]


@pytest.mark.parametrize("side", [1, 2, 4, 7, 131, 256])
def test_cells_average_what_they_hold(reduce, field, side):
    np.testing.assert_allclose(reduce(field, grid=side), cell_means(field, side), atol=1e-5)


def test_points_are_sampled_bilinearly_and_clamped(reduce, field, random):
    points = random.uniform(-20, 220, (300, 2)).astype(np.float32)
    points[:3] = (0, 0), (WIDTH - 1, HEIGHT - 1), (1e30, -1e30)
    places = points.clip(0, (WIDTH - 1, HEIGHT - 1)).T[::-1]
    expected = np.stack([map_coordinates(field[..., axis], places, order=1) for axis in (0, 1)], 1)
    np.testing.assert_allclose(reduce(field, points=points), expected, atol=1e-5)
    assert_same(
        reduce(field, points=points[:, None], dtype="f2"), reduce(field, points=points).astype("f2")
    )


def test_regions_are_clipped_and_summarised(reduce, field):
    regions = [(0, 0, WIDTH, HEIGHT), (7, 9, 1, 1), (-5, 100, 60, 999), (150, 3, 2**31 - 1, 64)]
    expected = [statistics(field[y : y + h, max(x, 0) : x + w], 2.5) for x, y, w, h in regions]
    np.testing.assert_allclose(
        reduce(field, regions=regions, speed_threshold=2.5).tolist(), expected, atol=1e-5
    )


def test_no_points_or_regions_give_empty_results(reduce, field):
    assert reduce(field, points=[]).shape == (0, 2)
    assert_same(reduce(field, regions=[]), np.empty(0, ocula.REGION_DTYPE))
    with pytest.raises(ocula.InvalidArgumentError, match="only one of"):
        reduce(field, grid=2, points=[])


def test_confidence_is_reduced_with_the_flow(client, small_pair):
    def confidence(**options):
        return client.flow(*small_pair, intensity_scale=0.05, confidence=True, **options)[1]

    whole = confidence()
    assert whole.std() > 20
    np.testing.assert_allclose(confidence(grid=8), cell_means(whole, 8), atol=1)
    assert_same(confidence(points=[(9, 70), (100, 3)]), whole[[70, 3], [9, 100]])
    np.testing.assert_allclose(
        confidence(regions=[(0, 0, 9, 9), (50, 20, 80, 70)]),
        [whole[:9, :9].mean(), whole[20:90, 50:130].mean()],
        atol=1,
    )


def test_block_matching_finds_a_shift_in_a_photograph(client, stereo):
    first, second = stereo[0][100:300, 200:500], stereo[0][103:303, 195:495]
    flow, cost = client.block_flow(
        first, second, block=(16, 12), shift=(8, 6), accept_level=0, cost=True
    )
    assert flow.shape == (32, 36, 2)
    assert (flow[1:, :-1] == (5, -3)).all()
    assert not cost[1:, :-1].any()


def test_an_accepted_block_is_not_discarded(client):
    flow = client.block_flow(
        np.uint8([[0, 0]]), np.uint8([[255, 0]]), block=1, shift=1, max_range=(1, 0)
    )
    assert flow[0, 0].tolist() == [1, 0]


def test_block_results_are_placed_in_the_frames_pixels(client, small_pair):
    flow = client.block_flow(*small_pair)
    assert_same(client.block_flow(*small_pair, points=[(7.5 + 8 * 3, 7.5 + 8 * 2)]), flow[2:3, 3])
    inside = client.block_flow(*small_pair, regions=[(16, 9, 25, 31)])
    np.testing.assert_allclose(inside.tolist(), [statistics(flow[1:4, 1:5], 1)], atol=1e-5)
    np.testing.assert_allclose(
        client.block_flow(*small_pair, grid=3), cell_means(flow, 3), atol=1e-5
    )
