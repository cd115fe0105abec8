"""The server as an operator meets it: starting, flags, health, metrics and stopping."""

import base64
import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import ocula
from faults import FaultyServer
from harness import (
    BAD_USAGE,
    CACHE,
    NOT_SERVING,
    PIXEL,
    SERVING,
    Server,
    assert_same,
    health,
    refusal,
    tool,
)


@pytest.fixture
def no_drivers(tmp_path_factory):
    return {"OCL_ICD_VENDORS": str(tmp_path_factory.mktemp("vendors")), "OCL_ICD_FILENAMES": None}


@pytest.mark.parametrize(
    ("argument", "text"),
    [
        ("--lisen=1", "lisen"),
        ("--listen=50051", "HOST:PORT"),
        ("--listen=127.0.0.1:99999", "HOST:PORT"),
        ("--listen=unix:/" + "x" * 107, "--listen's path has 108 bytes"),
        ("--listen=unix:///" + "x" * 107, "--listen's path has 108 bytes"),
        ("--shm_socket=/" + "x" * 107, "--shm_socket has 108 bytes"),
        ("--metrics_listen=9464", "HOST:PORT"),
        ("--devices=fast", "auto, gpu, cpu"),
        ("--devices=0,first", "auto, gpu, cpu"),
        ("--kernels=tpu", "auto, gpu or cpu"),
        ("--max_batch_size=0", "from 1 to"),
        ("--max_pixels=lots", "max_pixels"),
        ("--max_host_bytes=8G", "such as 512MiB"),
        ("--max_host_bytes=1.5GiB", "a whole number"),
        ("--max_host_bytes=99999999TiB", "a whole number"),
        ("--max_message_bytes=2GiB", "is 2GiB; it must be from 1024 to 2GB"),
        ("--shutdown_grace=soon", "such as 250ms"),
        ("--max_pixels", "max_pixels"),
        ("serve", "--help"),
    ],
)
def test_a_bad_flag_says_what_to_do(argument, text):
    assert text in refusal(argument, status=BAD_USAGE)


@pytest.mark.parametrize("variable", ["OCULA_MAX_PIXELS", "OCULA_SLOW_REQUEST"])
def test_a_bad_variable_is_named_with_its_value(variable):
    complaint = refusal(env={variable: "lots"}, status=BAD_USAGE)
    assert variable in complaint
    assert "lots" in complaint


def test_no_device_says_what_to_install(no_drivers, pocl_only):
    assert "pocl-opencl-icd" in refusal(devices="auto", env=no_drivers)
    assert "pass the GPU through" in refusal(devices="gpu", env=pocl_only)
    assert "--list_devices" in refusal(devices=99)


def test_a_port_in_use_is_not_shared(server):
    assert f"cannot listen on {server.address}" in refusal(listen=f"127.0.0.1:0,{server.address}")
    metrics = server.wait_for_log(r"metrics at http://(\S+)/")[1]
    assert "--metrics_listen" in refusal(metrics_listen=metrics)


def test_a_live_unix_socket_is_not_taken_over(tmp_path):
    address = f"unix:{tmp_path}/socket"
    with Server(listen=f"{address},127.0.0.1:0") as server, server.ready_client() as client:
        assert f"cannot listen on {address}" in refusal(listen=address)
        assert client.integral(PIXEL).sum[1, 1] == 7


def test_a_flag_wins_over_its_variable():
    variables = {"OCULA_MAX_PIXELS": "100", "OCULA_MAX_BATCH_SIZE": "9"}
    with Server(variables, max_batch_size=1) as server, ocula.Client(server.address) as client:
        limits = client.info().limits
    assert (limits.max_pixels, limits.max_batch_size) == (100, 1)


def test_sizes_and_times_may_have_units():
    flags = {"max_host_bytes": "3Gi", "max_reply_bytes": "2 MB", "max_batch_bytes": 77}
    flags |= {"max_compute_time": 1.5, "stream_idle_timeout": "2m"}
    with (
        Server({"OCULA_MAX_MESSAGE_BYTES": "5mib"}, **flags) as server,
        ocula.Client(server.address) as client,
    ):
        limits = client.info().limits
    assert [getattr(limits, name) for name in flags] == [3 << 30, 2_000_000, 77, 1.5, 120]
    assert limits.max_message_bytes == 5 << 20


def test_health_follows_warm_up_and_shutdown(shared_client, tmp_path, pocl_only):
    # Compiling two operations on PoCL leaves seconds in which to see the warm-up. All take minutes.
    for program in CACHE.glob("*.bin"):
        if not re.search(b"integral_|flow_iterate", program.read_bytes()):
            shutil.copy(program, tmp_path)
    with (
        FaultyServer(
            "hold", env={**pocl_only, "TMPDIR": str(tmp_path)}, cache_dir=tmp_path, devices="auto"
        ) as server,
        server.channel() as channel,
    ):
        watch = health(channel.unary_stream, "Watch")
        assert next(watch).value == NOT_SERVING
        assert health(channel.unary_unary, "Check", "liveness").value == SERVING
        with (
            ocula.Client(server.address, retries=0) as client,
            pytest.raises(ocula.UnavailableError) as raised,
        ):
            client.integral(PIXEL)
        assert raised.value.reason == "NOT_READY"
        assert "no GPU was found" in server.log

        server.turn_off("hold")  # Its first check can now end.
        assert next(watch).value == SERVING
        assert health(channel.unary_unary, "Check", "ocula.v1.OculaService").value == SERVING
        with ocula.Client(server.address, retries=0) as client:
            assert client.integral(PIXEL).sum[1, 1] == 7
        assert "has warmed up" not in server.log
        server.wait_for_log("has warmed up")
        assert server.metric("ocula_kernel_builds_total", origin="compiler") > 0
        assert re.search(r"has built (\d+) of \1 programs", server.log)
        # A child made each kernel's general and special code, and no launch made a third.
        kernels = {code.parents[1] for code in tmp_path.glob("ocula-pocl-*/*/*/*/*/*.so")}
        assert {len(list(kernel.glob("*/*.so"))) for kernel in kernels} == {2}
        server.process.terminate()
        assert next(watch).value == NOT_SERVING
        assert server.process.wait(60) == 0

    with Server(pocl_only, cache_dir=tmp_path, devices="auto") as server, server.ready_client():
        assert server.metric("ocula_kernel_builds_total", origin="compiler") == 0
        assert server.metric("ocula_kernel_builds_total", origin="disk_cache") > 0


@pytest.mark.parametrize("is_confined", [False, True])
def test_pocl_has_a_thread_on_each_core_unless_it_is_confined(pocl_only, is_confined):
    usual = os.sched_getaffinity(0)
    cores = {max(usual)} if is_confined else usual
    os.sched_setaffinity(0, cores)
    try:
        server = Server(pocl_only, devices="cpu")
    finally:
        os.sched_setaffinity(0, usual)
    expected = {frozenset(cores)}
    if len(cores) == os.cpu_count():
        expected |= {frozenset([core]) for core in cores}
    found = set()
    with server, server.ready_client():
        for thread in Path(f"/proc/{server.process.pid}/task").iterdir():
            with suppress(ProcessLookupError):
                found.add(frozenset(os.sched_getaffinity(int(thread.name))))
    assert found == expected


def test_busy_devices_batch_requests_of_different_sizes(client, random):
    images = [random.integers(0, 256, (100 + i, 200 - i), np.uint8) for i in range(32)]

    def run(image):
        result = client.morphology(image, "close", ocula.cross(3), iterations=100)
        return result, client.last_report.batch_size

    with ThreadPoolExecutor(len(images)) as pool:
        results, batch_sizes = zip(*pool.map(run, images * 2), strict=True)
    assert max(batch_sizes) > 1
    for image, result in zip(images[::8], results[::8], strict=False):
        assert_same(result, run(image)[0])


def test_metrics_count_calls_and_time_their_phases(server, client):
    def read():
        method = {"grpc_method": "Integral"}
        return np.array(
            [
                server.metric("grpc_server_started_total", **method),
                server.metric("grpc_server_handled_total", **method, grpc_code="OK"),
                server.metric("grpc_server_handled_total", **method, grpc_code="InvalidArgument"),
                server.metric("grpc_server_handling_seconds_count", **method),
                server.metric("ocula_batch_size_sum", operation="integral"),
                server.metric("ocula_phase_seconds_sum", operation="integral", phase="compute"),
            ]
        )

    before = read()
    client.integral(PIXEL)
    with pytest.raises(ocula.InvalidArgumentError):
        client.integral(PIXEL, sum=False)
    assert read() - before == pytest.approx(
        [2, 1, 1, 2, 1, client.last_report.compute_time], abs=1e-8
    )
    assert server.metric("ocula_device_ready") == len(client.info().devices)


def test_promtool_accepts_a_scrape(server, client):
    done = subprocess.run(
        [tool("promtool"), "check", "metrics"],
        input=server.scrape(),
        text=True,
        capture_output=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_grpcurl_lists_the_service_and_calls_it(server, client):
    def grpcurl(*arguments, body="{}"):
        command = [tool("grpcurl"), "-plaintext", "-d", body, server.address, *arguments]
        return subprocess.run(command, text=True, capture_output=True, check=True).stdout

    assert "ocula.v1.OculaService" in grpcurl("list").split()
    assert json.loads(grpcurl("grpc.health.v1.Health/Check")) == {"status": "SERVING"}
    image = {"element_type": "ELEMENT_TYPE_UINT8", "shape": [1, 2], "data": "AwQ="}
    reply = json.loads(grpcurl("ocula.v1.OculaService/Integral", body=json.dumps({"image": image})))
    assert np.frombuffer(base64.b64decode(reply["sum"]["data"]), "<i4").tolist() == [
        0,
        0,
        0,
        0,
        3,
        7,
    ]


def test_versions_agree(client):
    assert client.info().version == ocula.__version__
