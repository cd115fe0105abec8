"""A host that runs short, or stops listening, costs no more than it must."""

import re
import shutil
import socket
import subprocess
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path

import grpc
import numpy as np

import ocula
from harness import (
    CACHE,
    NOT_SERVING,
    PIXEL,
    SERVING,
    WITHOUT_PRIVILEGE,
    Server,
    eventually,
    health,
    server_command,
)
from neighbours import free_port


def connections(stack, address, count):
    host, port = address.rsplit(":", 1)
    return [stack.enter_context(socket.create_connection((host, port))) for _ in range(count)]


def liveness(server):
    address = server.wait_for_log(r"health at (\S+)")[1]
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        return health(channel.unary_unary, "Check", "liveness").value


def test_running_out_of_files_refuses_connections_only_while_it_lasts():
    launcher = ["prlimit", "--nofile=128:256"]
    flags = {"health_listen": "127.0.0.1:0", "hang_timeout": "3s"}
    with Server(launcher=launcher, **flags) as server, server.ready_client() as earlier:
        earlier.integral(PIXEL)
        assert server.metric("process_max_fds") == 256
        with ExitStack() as stack:
            connections(stack, server.address, 300)
            eventually(lambda: server.metric("ocula_refused_connections_total") > 100)
            earlier.create_collection("still works").add(PIXEL)
            connections(stack, server.address, 20)  # For the descriptors that scrapes gave back.
            eventually(lambda: liveness(server) == NOT_SERVING)
        eventually(lambda: liveness(server) == SERVING)
        with server.ready_client() as later:
            assert later.integral(PIXEL).sum[1, 1] == 7


def test_liveness_fails_once_the_socket_has_been_removed(shared_client, tmp_path):
    flags = {"listen": f"unix:{tmp_path}/s", "health_listen": "127.0.0.1:0", "hang_timeout": "3s"}
    with Server(**flags) as server:
        assert liveness(server) == SERVING
        (tmp_path / "s").unlink()
        eventually(lambda: liveness(server) == NOT_SERVING)
        server.wait_for_log("error liveness fails.*has been removed")


def scrape(port, timeout=60):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}/metrics", timeout=timeout) as reply:
        return reply.read().decode()


def test_a_log_that_nobody_reads_holds_no_call_up(shared_client, tmp_path):
    address, port = f"unix:{tmp_path}/s", free_port()
    command = server_command(
        listen=address, metrics_listen=f"127.0.0.1:{port}", data_dir=tmp_path, slow_request=0
    )
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            with ocula.Client(address, timeout=60) as client:
                client.wait_until_ready()
                assert all(client.integral(PIXEL).sum[1, 1] == 7 for _ in range(600))
            dropped = float(
                re.search(r"^ocula_dropped_log_lines_total (\S+)", scrape(port), re.M)[1]
            )
            assert dropped > 100
        finally:
            server.terminate()
        assert server.wait(60) == 0
        assert all(re.match(r"\d{4}-.*\n", line) for line in server.stderr)


def test_idle_connections_do_not_block_metrics(server):
    address = server.wait_for_log(r"metrics at http://([^/]+)")[1]
    with ExitStack() as stack:
        connections(stack, address, 40)
        assert "ocula_build_info" in scrape(address.split(":")[1], timeout=20)


def test_a_cache_that_turns_read_only_costs_only_time(shared_client, tmp_path):
    cache = shutil.copytree(CACHE, tmp_path / "cache", ignore=shutil.ignore_patterns("pocl"))
    with Server(launcher=WITHOUT_PRIVILEGE, cache_dir=cache) as server:
        with server.ready_client() as client:
            for entry in cache.iterdir():
                if entry.is_file():
                    entry.unlink()
            subprocess.run(["chmod", "-R", "a-w", cache], check=True)
            try:
                image = np.arange(9.0).reshape(3, 3)
                assert client.morphology(image, "dilate")[1, 1] == 8
            finally:
                subprocess.run(["chmod", "-R", "u+w", cache], check=True)
        assert "not being kept" in server.log


def open_sockets():
    links = []
    for each in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):
            links.append(str(each.readlink()))
    return {link for link in links if link.startswith("socket:")}


def test_closing_after_a_missed_deadline_closes_the_connection(server, client, random):
    image, errors = np.ones((1500, 1500), np.uint8), []
    client.integral(PIXEL)
    before = open_sockets()
    for _ in range(200):
        with ocula.Client(server.address) as hasty:
            try:
                hasty.integral(image, timeout=random.uniform(0.0002, 0.004))
            except ocula.DeadlineExceededError as error:
                errors.append(error)  # Its traceback keeps whatever the call had.
    assert len(errors) > 50
    eventually(lambda: open_sockets() <= before)
