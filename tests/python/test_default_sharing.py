"""Shared memory that nobody has set up: who gets it, and that it goes unnoticed."""

import asyncio
import copy
import gc
import os
import pickle
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import cv2
import grpc
import numpy as np
import pytest

import ocula
import ocula.cv
from bench.relay import relay
from harness import (
    BIN,
    SERVICE,
    Server,
    assert_same,
    environment,
    eventually,
    live_feed,
    run_command,
)
from neighbours import free_port
from ocula import _limits
from ocula.v1.shm_call_pb2 import OfferSharedMemoryRequest, OfferSharedMemoryResponse
from regions import MIB, is_shared, memfd, offer

IMAGE = np.random.default_rng(0).integers(0, 256, (700, 901), np.uint8)
SUMS = cv2.integral(IMAGE)
TOKEN = "secret-4f1c9a"


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    return {"port": free_port(), "path": tmp_path_factory.mktemp("default") / "grpc"}


@pytest.fixture(scope="module")
def server(places):
    listen = "127.0.0.1:{port},unix:{path}".format(**places)
    with Server(listen=listen, max_shm_bytes=256 * MIB, stream_idle_timeout="2s") as running:
        running.ready_client().close()
        yield running


@pytest.fixture
def client(server):
    with server.ready_client() as connected:
        yield connected


@pytest.fixture(autouse=True)
def nothing_is_left(server):
    yield
    eventually(lambda: server.metric("ocula_shm_regions") == 0)


def shares(client):
    sums = client.integral(IMAGE).sum
    assert_same(sums, SUMS)
    return is_shared(sums)


def offers_made(server):
    return server.metric("grpc_server_started_total", grpc_method="OfferSharedMemory")


def ask(server, *addresses, metadata=()):
    with server.channel() as channel:
        call = channel.unary_unary(SERVICE + "OfferSharedMemory")
        request = OfferSharedMemoryRequest(addresses=addresses).SerializeToString()
        return OfferSharedMemoryResponse.FromString(call(request, 60, metadata))


def own_regions():
    """The memory that each of this process's regions holds."""
    held = {}
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if "memfd:ocula" in str(link.readlink()):
                held[link.stat().st_ino] = link.stat().st_blocks * 512
    return held


def new_regions(before):
    return [size for inode, size in own_regions().items() if inode not in before]


@pytest.mark.parametrize(
    "address", ["127.0.0.1:{port}", "localhost:{port}", "dns:///localhost:{port}", "unix:{path}"]
)
def test_any_name_of_the_server_will_do(server, places, address, tmp_path):
    with ocula.Client(address.format(**places)) as client:
        assert shares(client)
    eventually(lambda: server.metric("ocula_shm_regions") == 0)
    np.save(tmp_path / "image.npy", IMAGE)
    words = ["load", "--duration=300", "morph", "erode", tmp_path / "image.npy"]
    with ExitStack() as stack:
        command = [BIN / "ocula", "--server", client.address, *words]
        stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        eventually(lambda: server.metric("ocula_shm_call_connections") == 1)


def test_a_server_on_every_interface_offers_it_too(tmp_path):
    (tokens := tmp_path / "tokens").write_text(TOKEN)
    with Server(listen="0.0.0.0:0", token_file=tokens) as server:
        for host in ("127.0.0.1", "localhost"):
            with ocula.Client(server.address.replace("0.0.0.0", host), token=TOKEN) as client:
                client.wait_until_ready(300)
                assert shares(client)


def test_asyncio_and_the_opencv_names_use_it(server, client):
    async def run():
        async with ocula.AsyncClient(server.address) as other:
            await other.integral(IMAGE)
            return await asyncio.gather(*(other.integral(IMAGE) for _ in range(12)))

    results = asyncio.run(run())
    assert any(is_shared(each.sum) for each in results)
    for each in results:
        assert_same(each.sum, SUMS)
    ocula.cv.set_client(client)
    assert is_shared(ocula.cv.integral(IMAGE))


def test_either_side_can_turn_it_off(server, monkeypatch, tmp_path):
    before = offers_made(server)
    with server.ready_client(shm_socket="off") as client:
        assert not shares(client)
    monkeypatch.setenv("OCULA_SHM_SOCKET", "off")
    np.save(image := tmp_path / "image.npy", IMAGE)
    run_command("--server", server.address, "morph", "erode", image, "-o", tmp_path / "out.npy")
    assert offers_made(server) == before
    with Server() as closed, monkeypatch.context() as patch:
        patch.delenv("OCULA_SHM_SOCKET")
        with closed.ready_client() as client:
            assert not any(shares(client) for _ in range(3))
            assert client.info().limits.max_shm_bytes == 0
        assert offers_made(closed) == 1
        assert "shared memory" not in closed.log


def test_a_proxy_or_a_list_is_not_bypassed(server):
    before = offers_made(server)
    with relay(server.address, 0) as proxy, ocula.Client(proxy) as client:
        assert not any(shares(client) for _ in range(3))
    with ocula.Client(f"{server.address},{server.address}") as client:
        assert not shares(client)
    assert offers_made(server) == before + 1


@pytest.mark.parametrize(
    ("addresses", "is_offered"),
    [
        (["127.0.0.1:{port}"], True),
        (["[::1]:{port}", "127.0.0.1:{port}"], True),
        (["127.0.0.2:{port}"], False),
        (["127.0.0.1:{port}", "127.0.0.2:{port}"], False),
        (["127.0.0.1:{port}", "[2001:db8::1]:{port}"], False),
        (["127.0.0.1:1"], False),
        (["localhost:{port}"], False),
        (["unix:{path}.other"], False),
        (["", ":", "unix:"], False),
        ([], False),
    ],
)
def test_only_its_own_addresses_get_an_offer(server, places, addresses, is_offered):
    answer = ask(server, *(each.format(**places) for each in addresses))
    assert bool(answer.ListFields()) == is_offered


def test_the_socket_takes_only_a_ticket_from_a_caller_that_was_let_in(tmp_path):
    (tokens := tmp_path / "tokens").write_text(TOKEN)
    with Server(token_file=tokens) as server, ExitStack() as stack:
        with pytest.raises(grpc.RpcError) as raised:
            ask(server, server.address)
        assert raised.value.code() is grpc.StatusCode.UNAUTHENTICATED
        bearer = [("authorization", f"Bearer {TOKEN}")]
        good, stale = (ask(server, server.address, metadata=bearer) for _ in range(2))

        def hand_over(ticket):
            greeting = f"ocula/1 {ticket}".strip().encode()
            return offer(stack, "\0" + good.socket[1:], [memfd(MIB)], greeting)[1]

        for wrong in ("", good.handle, good.ticket[:-1]):
            assert hand_over(wrong).startswith("error the ticket is unknown")
        assert hand_over(good.ticket) == f"ok {good.handle}"
        assert hand_over(good.ticket).startswith("error")
        tokens.write_text("another-5d1e")
        eventually(lambda: server.metric("ocula_shm_regions") == 0)
        assert hand_over(stale.ticket).startswith("error")


@pytest.mark.parametrize("answer", [None, b"ok 0123"], ids=["nothing", "an impostor"])
def test_an_offer_from_another_host_leads_nowhere(server, client, monkeypatch, answer):
    """As through a port-forward that keeps the port's number, where the socket is not to be had."""
    name = f"ocula-test-{os.getpid()}"
    elsewhere = OfferSharedMemoryResponse(socket=f"@{name}", ticket="t", handle="h")
    monkeypatch.setattr(client._shared_memory.regions, "_ask", lambda _: elsewhere)
    heard = []

    def pretend():
        with listener.accept()[0] as connection:
            heard.append(connection.recv(100))
            connection.send(answer)
            heard.append(connection.recv(100))

    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        impostor = threading.Thread(target=pretend)
        if answer:
            listener.bind(f"\0{name}")
            listener.listen()
            impostor.start()
        assert not any(shares(client) for _ in range(3))
        if answer:
            impostor.join(60)
            assert heard == [b"ocula/1 t", b""]


def test_silent_connections_keep_nobody_out(server, client):
    name = "\0" + ask(server, server.address).socket[1:]
    with ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)).connect(name)
        assert shares(client)


def test_setting_up_heeds_the_deadline(server, client):
    server.process.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(ocula.DeadlineExceededError):
            client.integral(IMAGE, timeout=0.2)
    finally:
        server.process.send_signal(signal.SIGCONT)
    eventually(lambda: shares(client))


def test_a_result_is_an_ordinary_array(client):
    sums = client.integral(IMAGE).sum
    assert is_shared(sums)
    assert type(sums) is np.ndarray
    sums.flags.writeable = False
    sums.flags.writeable = True
    copies = [pickle.loads(pickle.dumps(sums, p)) for p in (2, 5)] + [copy.deepcopy(sums)]
    client.close()
    sums += 1
    assert_same(sums, SUMS + 1)
    for each in copies:
        assert_same(each, SUMS)


def test_a_client_that_is_never_closed_leaves_only_its_results(server, recwarn):
    before = own_regions()
    client = server.ready_client()
    sums = [client.integral(IMAGE).sum for _ in range(3)].pop()
    del client
    gc.collect()
    assert sum(new_regions(before)) < 1.05 * SUMS.nbytes
    assert_same(sums, SUMS)
    assert not recwarn


def test_it_comes_back_after_a_restart(tmp_path):
    address, kept = f"unix:{tmp_path}/grpc", []
    with ocula.Client(address) as client:
        for _ in range(2):
            with Server(listen=address):
                client.wait_until_ready(300)
                kept.append(client.integral(IMAGE).sum)
                assert is_shared(kept[-1])
                as_bytes = kept[0].view(np.uint8)
                assert_same(client.morphology(as_bytes, "erode", iterations=0), SUMS.view(np.uint8))


@pytest.mark.parametrize("side", [40, 300], ids=["small", "large"])
def test_results_that_are_kept_hold_little_more_than_their_size(client, side):
    before = own_regions()
    region = (0, 0, side, side)
    kept = [client.integral(IMAGE, region=region).sum for _ in range(300)]
    in_place = sum(each.nbytes for each in kept if is_shared(each))
    assert len(new_regions(before)) <= 8
    assert sum(new_regions(before)) <= in_place + 16 * MIB
    assert in_place <= 32 * kept[0].nbytes
    client.close()
    assert sum(new_regions(before)) <= 1.05 * in_place
    for each in kept:
        assert_same(each, SUMS[: side + 1, : side + 1])
    del kept[1:], each
    assert sum(new_regions(before)) < 2 * kept[0].nbytes


def test_a_loop_settles_in_one_region(server, client):
    for _ in range(20):
        sums = client.integral(IMAGE).sum
    before = offers_made(server)
    for _ in range(20):
        sums = client.integral(IMAGE).sum
        assert is_shared(sums)
    assert offers_made(server) == before
    assert server.metric("ocula_shm_bytes") < 4 * (IMAGE.nbytes + SUMS.nbytes)


def test_an_idle_clients_region_is_given_back_but_not_a_streams(server, client):
    frames = [IMAGE[n : n + 300] for n in range(4)]
    options = {"levels": 1, "iterations": 1, "warm_start": True}
    with server.ready_client(shm_socket="off") as plain:
        expected = list(plain.flow_stream(frames, **options))
    with server.ready_client() as streaming, live_feed(*frames[:3]) as (feed, add):
        flows = streaming.flow_stream(feed, **options)
        got = [next(flows), next(flows)]
        streams_regions = server.metric("ocula_shm_regions")
        assert shares(client)
        eventually(lambda: server.metric("ocula_shm_regions") == streams_regions)
        add(frames[3])
        assert_same(np.array([*got, next(flows)]), np.array(expected))
        flows.close()
    assert shares(client)


def test_a_stream_that_is_not_read_does_not_fill_memory(server, client):
    drawn = []
    frames = (drawn.append(n) or IMAGE for n in range(1000))
    pipeline = ocula.Pipeline()
    pipeline.output(sums=pipeline.integral(pipeline.input("image"))["sum"])
    outputs = client.stream(pipeline, frames)
    assert_same(next(outputs)["sums"], SUMS)

    def has_stopped():
        count = len(drawn)
        time.sleep(0.5)
        return len(drawn) == count

    eventually(has_stopped)
    assert len(drawn) < 150
    assert server.metric("ocula_shm_bytes") < 30 * (IMAGE.nbytes + SUMS.nbytes)
    for _ in range(len(drawn) + 3):
        assert_same(next(outputs)["sums"], SUMS)
    outputs.close()


WORKERS = """
import multiprocessing, numpy as np, ocula
client = ocula.Client(retries=0)
def work(number):
    everyone.wait(100)
    for _ in range(4):
        eroded = client.morphology(np.full((1000, 1500), number, np.uint8), "erode")
        assert eroded.min() == eroded.max() == number
    everyone.wait(100)
everyone = multiprocessing.Barrier(100)
with multiprocessing.get_context("fork").Pool(100) as pool:
    pool.map(work, range(100), 1)
"""


def test_a_hundred_workers_stay_within_the_budget_and_all_succeed():
    # So many can starve one another for longer than the other server's idle timeout.
    with Server(max_shm_bytes=256 * MIB) as server:
        server.ready_client().close()
        most, settings = 0, environment({"OCULA_SERVER": server.address})
        with subprocess.Popen([sys.executable, "-c", WORKERS], env=settings) as workers:
            while workers.poll() is None:
                most = max(most, server.metric("ocula_shm_bytes"))
                time.sleep(0.1)
        eventually(lambda: server.metric("ocula_shm_regions") == 0)
    assert workers.returncode == 0
    assert 100 * MIB < most <= 256 * MIB


def test_the_default_budget_is_a_small_part_of_memory():
    with Server() as server, ocula.Client(server.address) as client:
        budget = client.info().limits.max_shm_bytes
    memory = int(re.search(r"MemTotal: *(\d+)", Path("/proc/meminfo").read_text())[1]) << 10
    assert 0 < budget <= min(memory / 16, 2 << 30)


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/box", "memory/memory.limit_in_bytes")],
)
def test_a_tight_memory_limit_means_grpc(client, monkeypatch, tmp_path, line, file):
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text(f"{16 * MIB}\n")
    (tmp_path / "memory.max").write_text("max\n")
    (tmp_path / "own").write_text(f"5:cpu:/other\n{line}\n")
    monkeypatch.setattr(_limits, "_CGROUPS", tmp_path)
    monkeypatch.setattr(_limits, "_OWN_CGROUPS", tmp_path / "own")
    assert not shares(client)


@pytest.mark.parametrize("how", ["forbidden", "absent"])
def test_no_memfd_means_grpc(server, monkeypatch, how):
    def forbid(*_):
        raise PermissionError

    monkeypatch.setattr(os, "memfd_create", forbid)
    if how == "absent":
        monkeypatch.delattr(os, "memfd_create")
    with server.ready_client() as client:
        assert not shares(client)
        assert not is_shared(client.empty(IMAGE.shape))


def test_a_limit_on_files_size_means_grpc(server, tmp_path):
    np.save(tmp_path / "image.npy", IMAGE)
    words = ["--server", server.address, "load", "--calls=3", "integral", tmp_path / "image.npy"]
    command = [BIN / "ocula", *words]
    python = f"import numpy, ocula; ocula.Client('{server.address}').integral(numpy.eye(999) > 0)"
    for program in (command, [sys.executable, "-c", python]):
        subprocess.run(["prlimit", "--fsize=100000", *program], check=True, capture_output=True)
