"""The Python clients: arrays as people have them, errors, and asyncio."""

import asyncio
import inspect
import socket
import subprocess
import sys

import numpy as np
import pytest

import ocula
from harness import assert_same


def test_numpy_scalars_are_options(client, small_pair):
    options = {"levels": np.int64(1), "pyr_scale": np.float32(0.5), "fast_pyramids": np.True_}
    assert_same(
        client.flow(*small_pair, **options), client.flow(*small_pair, levels=1, fast_pyramids=True)
    )


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda c, a: c.flow(None, a), "first is None"),
        (lambda c, a: c.flow(a, "frame.png"), "second is of type str; .* ocula.Encoded"),
        (lambda c, a: c.flow(a, b"\x89PNG"), "second is of type bytes; .* ocula.Encoded"),
        (lambda c, a: c.flow(a, [["a"]]), "second holds"),
        (lambda c, a: c.flow(a, a, win_size=2**40), "win_size is"),
        (lambda c, a: c.flow(a, a, levels="many"), "levels is 'many'"),
        (lambda c, a: c.flow(a, a, regions=[(1e12, 0, 1, 1)]), "regions holds 1000000000000"),
        (lambda c, a: c.block_flow(a.astype(np.int64), a), "first.element_type is int64"),
        (lambda c, a: c.morphology(a, "open", (5, 5)), "a 2-D mask, such as"),
        (lambda c, a: ocula.Client(("127.0.0.1", 50051)), "it must be HOST:PORT"),
        (lambda c, a: c.match(a, a, norm="angle"), "l2, l2_squared, hamming, hamming2, l1"),
        (lambda c, a: c.morphology(a, "erode", anchor=(1.5, 1)), "anchor is"),
        (lambda c, a: c.morphology(a.astype(np.uint32), "erode"), "the type of image is 'uint32'"),
        (lambda c, a: c.morphology(a.astype(np.int64), "erode"), "image.element_type is int64"),
        (lambda c, a: c.integral([[1], [1, 2]]), "image is not an array"),
        (lambda c, a: c.integral(a, sum_type="wide"), "sum_type is 'wide'"),
    ],
)
def test_mistakes_are_named(client, call, text):
    with pytest.raises(ocula.InvalidArgumentError, match=text):
        call(client, np.zeros((4, 4), np.uint8))


def test_the_report_describes_the_last_call(client):
    client.integral(np.ones((300, 300), np.uint8))
    report = client.last_report
    assert report.device == client.info().devices[0].name
    assert report.batch_size == 1
    assert min(report.upload_time, report.compute_time, report.download_time) > 0


def test_a_silent_server_times_out(tmp_path):
    with socket.socket(socket.AF_UNIX) as silent, ocula.Client(f"unix:{tmp_path}/s") as client:
        silent.bind(f"{tmp_path}/s")
        silent.listen()
        with pytest.raises(ocula.DeadlineExceededError):
            client.info(timeout=0.1)


@pytest.mark.parametrize("timeout", [float("inf"), 1e12])
def test_an_endless_timeout_never_passes(client, timeout):
    assert client.info(timeout=timeout).devices


def test_a_closed_client_says_so(server, client):
    with ocula.Client(server.address) as other:
        other.wait_until_ready()
    with pytest.raises(ocula.CancelledError, match="closed"):
        other.info()


def test_an_absent_server_is_named(tmp_path):
    with (
        ocula.Client(f"unix:{tmp_path}/nobody") as client,
        pytest.raises(ocula.UnavailableError, match="nobody; is ocula-server running"),
    ):
        client.wait_until_ready(0.1)


def test_asyncio_gives_the_same_results(server, client, small_pair):
    async def run():
        async with ocula.AsyncClient(server.address) as other:
            await other.wait_until_ready()
            with pytest.raises(ocula.InvalidArgumentError, match="poly_n"):
                await other.flow(*small_pair, poly_n=0)
            return await asyncio.gather(
                other.flow(*small_pair), other.morphology(small_pair[0], "open")
            )

    flow, opened = asyncio.run(run())
    assert_same(flow, client.flow(*small_pair))
    assert_same(opened, client.morphology(small_pair[0], "open"))


def test_methods_show_their_arguments(client):
    assert list(inspect.signature(client.match).parameters)[:3] == ["query", "train", "norm"]


def test_cv_finds_the_server_by_itself_and_needs_no_opencv(server, client, monkeypatch):
    monkeypatch.setenv("OCULA_SERVER", server.address)
    program = (
        "import sys, numpy, ocula.cv as cv\n"
        "print(cv.integral(numpy.ones((16, 16), 'u1'))[3, 5], 'cv2' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "15 False\n"
