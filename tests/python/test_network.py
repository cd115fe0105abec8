"""What crosses the wire to a server on another host, and how much of it at once."""

import socket
import threading
import time
import uuid
from contextlib import contextmanager, suppress

import numpy as np
import pytest

import ocula
from bench.relay import relay
from harness import assert_same, run_command
from ocula._operations.descriptors import as_bytes
from ocula._operations.match import match
from ocula._splicing import serialize

MIB = 1 << 20


class Tap:
    """Counts what callers send, and can keep the server's answers from them."""

    def __init__(self):
        self.sent = 0
        self.is_answering = threading.Event()
        self.is_answering.set()

    def carry(self, source, target, is_upload):
        with suppress(OSError), source:
            while data := source.recv(MIB):
                self.sent += len(data) * is_upload
                is_upload or self.is_answering.wait()
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


@contextmanager
def tapped(address):
    host, port = address.split(":")
    tap = Tap()

    def accept():
        with suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.create_connection((host, port))
                for ends in ((near, far, True), (far, near, False)):
                    threading.Thread(target=tap.carry, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        tap.address = f"127.0.0.1:{listener.getsockname()[1]}"
        threading.Thread(target=accept, daemon=True).start()
        yield tap
        listener.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def sift(random):
    return random.integers(0, 256, (2, 1500, 128)).astype(np.float32)


def test_an_upload_soon_has_megabytes_under_way(server, client, random, pool):
    """The server's answers, and so its leave to send more, are held back while it is measured."""
    rows = random.integers(0, 256, (62_500, 128), np.uint8)
    with (
        relay(server.address, 0.02) as far,
        tapped(far) as tap,
        ocula.Client(tap.address, timeout=60) as remote,
    ):
        for _ in range(50):
            assert remote.match(rows[7], rows)["train"] == 7
            tap.is_answering.clear()
            before, call = tap.sent, pool.submit(remote.match, rows[9], rows)
            time.sleep(0.1)
            under_way = tap.sent - before
            tap.is_answering.set()
            assert call.result()["train"] == 9
            if under_way > 3 * MIB:
                return
    pytest.fail(f"only {under_way} bytes were sent without waiting")


def test_floats_that_are_bytes_cross_as_bytes(server, client, sift, tmp_path):
    expected = client.match(*(sift + 0.5), k=2)  # The same differences, which must go as floats.
    for side, rows in zip("ab", sift, strict=True):
        np.save(tmp_path / side, rows)
    a, b, out = (tmp_path / name for name in ("a.npy", "b.npy", "matches.npy"))
    with tapped(server.address) as tap, ocula.Client(tap.address) as remote:
        gallery = remote.create_collection(str(uuid.uuid4()))
        assert_same(remote.match(*sift, k=2), expected)
        gallery.add(sift[1])
        assert_same(remote.match(sift[0], gallery, k=2), expected)
        run_command("--server", tap.address, "match", a, b, "-k", "2", "-o", out)
        run_command("--server", tap.address, "collection", "add", gallery.name, a)
        assert 7 * sift[0].size < tap.sent < 7.2 * sift[0].size
        assert_same(np.load(out)["distance"], expected["distance"])
        for image, rows in enumerate(sift[::-1]):
            assert_same(gallery.get(image).descriptors, rows)
        gallery.delete()


@pytest.mark.parametrize("odd", [0.5, -1, 256, 511, 2**32, 1e-30, np.nan, np.inf])
def test_one_other_value_keeps_them_floats(sift, odd):
    rows = np.asfortranarray(sift[0])[::-1]
    rows[3, 3] = -0.0
    assert_same(as_bytes([rows])[0], rows.astype(np.uint8))
    rows[-1, -1] = odd
    assert as_bytes([sift[1], rows]) is None


def test_narrowing_changes_no_answer(client, sift):
    with pytest.raises(ocula.InvalidArgumentError, match="float32"):
        client.match(*sift, norm="hamming")
    mixed = client.match(sift[0], [sift[1], sift[1] + 0.5], k=3)
    assert_same(mixed, client.match(sift[0] + 0.25, [sift[1] + 0.25, sift[1] + 0.75], k=3))


def test_a_request_is_what_protocol_buffers_would_make_of_it(client, random):
    images = [random.integers(0, 9, (rows, 128), np.int16) for rows in (3, 300, 0, 20_000, 257)]
    images[1] = images[1].astype(">i2")[::-1]
    masks = {3: random.integers(0, 2, (20_000, 9), np.uint8).T}
    arguments, options = (images[1][:9], images), {"masks": masks, "radius": 2.5, "ratio": 0.5}
    call = client._describe(match, *arguments, **options, include=[1, 3])
    expected = match(*arguments, **options, include=[1, 3]).request.SerializeToString()
    assert len(call.deferred) == 4
    assert serialize(call.request, call.deferred) == expected
