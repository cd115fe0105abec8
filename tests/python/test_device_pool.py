"""Several devices in one server."""

import numpy as np
import pytest

import ocula
from faults import FaultyServer
from harness import PIXEL, SERVING, assert_same, eventually


@pytest.fixture(scope="module")
def server(pocl_only):
    env = {**pocl_only, "POCL_DEVICES": "pthread pthread"}
    with FaultyServer(env=env, devices="0,1", rebuild_attempts=20) as running:
        yield running


def busy_seconds(server):
    return np.array([server.metric("ocula_device_busy_seconds_total", device=i) for i in (0, 1)])


def test_work_goes_to_a_free_device(server, client, pool):
    assert [device.ready for device in client.info().devices] == [True, True]
    before = busy_seconds(server)
    with server.stalled(client, pool):
        pass
    assert all(busy_seconds(server) > before)


def test_searches_stay_with_the_device_that_holds_their_collection(server, client, gallery, random):
    rows = random.integers(0, 256, (20_000, 128), np.uint8)
    gallery.add(rows)
    client.match(rows[0], gallery)
    held = server.metric("ocula_collection_cache_bytes")
    assert held >= rows.nbytes
    before = busy_seconds(server)
    for row in range(20):
        assert client.match(rows[row], gallery)["train"].tolist() == [row]
    assert np.count_nonzero(busy_seconds(server) - before) == 1
    assert server.metric("ocula_collection_cache_bytes") == held


def test_one_device_serves_while_the_other_is_rebuilt(server, client, gallery, random):
    rows = random.integers(0, 256, (100, 128), np.uint8)
    gallery.add(rows)
    before = client.match(rows, gallery)
    with server.suffering("context"), server.ready_client(retries=0) as impatient:
        server.turn_on("launch.once")
        with pytest.raises(ocula.UnavailableError) as raised:
            impatient.match(rows, gallery)
        assert raised.value.reason == "DEVICE_LOST"
        eventually(lambda: server.metric("ocula_device_ready") == 1)
        assert server.health() == SERVING
        assert_same(impatient.match(rows, gallery), before)
        assert impatient.integral(PIXEL).sum[1, 1] == 7
    eventually(lambda: server.metric("ocula_device_ready") == 2)


def test_ever_wider_launches_of_one_kernel_may_overlap(client, pool):
    """PoCL aborts on that, unless launches are shaped round it."""
    frame = np.random.default_rng(0).integers(0, 256, (64, 600), np.uint8)

    def search(width):
        return client.block_flow(
            frame[:, :width], frame[:, :width], shift=1, accept_level=0, max_range=1
        )

    assert not any(vectors.any() for vectors in pool.map(search, range(400, 600, 4)))
