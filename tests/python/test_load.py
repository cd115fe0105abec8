"""`ocula load`, against the real server, and against one that fails and stalls on cue."""

import itertools
import json
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import cv2
import grpc
import numpy as np
import pytest
from skimage import data

import ocula
from cascades import cascade_file
from ocula.v1.morphology_pb2 import MorphologyRequest, MorphologyResponse

ERODE = ("morph", "erode", "--size=8")
SERVING = b"\x08\x01"


@pytest.fixture
def load(command):
    def run(*arguments, warm_up=0):
        return json.loads(command("load", "--json", f"--warm_up={warm_up}", *arguments).stdout)

    return run


@contextmanager
def scripted(behave=lambda number, context, response: None):
    """Echoes images, and gives the flag that reaches it. Call 0 is the unmeasured first one."""
    numbers = itertools.count()

    def morphology(request, context):
        response = MorphologyResponse(image=MorphologyRequest.FromString(request).image)
        behave(next(numbers), context, response)
        return response.SerializeToString()

    def service(name, method, handler):
        methods = {method: grpc.unary_unary_rpc_method_handler(handler)}
        return grpc.method_handlers_generic_handler(name, methods)

    handlers = [
        service("ocula.v1.OculaService", "Morphology", morphology),
        service("grpc.health.v1.Health", "Check", lambda *_: SERVING),
    ]
    server = grpc.server(ThreadPoolExecutor(16), handlers)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"--server=127.0.0.1:{port}"
    finally:
        server.stop(0).wait()


def crc(*arrays):
    return zlib.crc32(b"".join(array.tobytes() for array in arrays))


def assert_all_served(report, calls):
    assert (report["succeeded"], report["errors"], report["differing_results"]) == (calls, [], 0)


def test_each_operation_runs_on_files_with_its_options(load, client, small_pair, random, gallery):
    first, second = small_pair
    query, train = random.integers(0, 256, (2, 20, 32), np.uint8)
    gallery.add(train)
    for name, array in {"a": first, "b": second, "q": query, "t": train}.items():
        np.save(name, array)
    cases = {
        "morph dilate a.npy -e rect:5x3": crc(cv2.dilate(first, np.ones((3, 5), np.uint8))),
        "integral a.npy --squared": crc(*cv2.integral2(first)),
        "flow a.npy b.npy --levels=1 --grid=4": crc(client.flow(first, second, levels=1, grid=4)),
        "flow a.npy b.npy --method=block --shift=4": crc(client.block_flow(first, second, shift=4)),
        "match q.npy t.npy --norm=hamming -k2": crc(
            client.match(query, train, norm="hamming", k=2)
        ),
        f"match q.npy -c {gallery.name} --norm=hamming": crc(
            client.match(query, train, norm="hamming")
        ),
    }
    for arguments, expected in cases.items():
        report = load("--calls=5", "--callers=3", *arguments.split())
        assert_all_served(report, 5)
        assert report["result_crc32"] == expected, arguments


def test_templates_and_cascades_run_on_files_with_their_options(load, client):
    image, cascade = data.astronaut()[40:200, 140:300, 1], cascade_file("frontalface_default")
    part = image[60:76, 50:66]
    np.save("image", image)
    np.save("part", part)
    peaks = client.find_template(image, part, max_count=3)
    faces = client.detect(image, ocula.Cascade.load(cascade), min_size=40, neighbors=True)
    assert len(faces[0]) == 1
    cases = {
        "template part.npy image.npy --max_count=3": (peaks.boxes, peaks.positions, peaks.scores),
        "template part.npy image.npy --scores --method=sqdiff": (
            client.match_template(image, part, "sqdiff"),
        ),
        f"detect {cascade} image.npy --min_size=40": faces,
    }
    for arguments, expected in cases.items():
        report = load("--calls=5", "--callers=3", *arguments.split())
        assert_all_served(report, 5)
        assert report["result_crc32"] == crc(*expected), arguments


@pytest.mark.parametrize(
    "arguments",
    [
        "morph open --size=33x20",
        "integral --size=20",
        "flow --size=64x48",
        "template --size=64x48 --template_side=16",
        "match --queries=3 --rows=50",
        "match --rows=50 --norm=hamming",
    ],
)
def test_synthetic_inputs_need_no_files(load, client, arguments):
    report = load(*arguments.split(), "--calls=4")
    assert_all_served(report, 4)
    assert report["calls_by_device"].keys() <= {device.name for device in client.info().devices}
    assert report["calls_by_batch_size"] == {"1": 4}
    assert 0 < report["server_ms"]["compute"]["max"] < report["latency_ms"]["max"]


def test_synthetic_images_have_the_size_and_type_asked_for(load):
    seen = []
    with scripted(lambda _, context, response: seen.append(response.image)) as server:
        load(server, "--calls=1", "morph", "erode", "--size=5x3", "--channels=4", "--type=uint16")
    assert [(image.shape, len(image.data)) for image in seen] == [([3, 5, 4], 120)] * 2


def test_synthetic_queries_suit_the_collection(load, gallery, random):
    gallery.add(random.integers(0, 256, (10, 61), np.uint8))
    assert_all_served(load("--calls=2", "match", "-c", gallery.name), 2)


def test_a_closed_loop_keeps_its_callers_in_flight_on_their_own_connections(load):
    together, peers = threading.Barrier(4, timeout=60), set()

    def behave(number, context, response):
        peers.add(context.peer())
        if number > 0:
            together.wait()

    with scripted(behave) as server:
        assert_all_served(load(server, "--callers=4", "--connections=3", "--calls=12", *ERODE), 12)
    assert len(peers) == 3


def test_the_warm_up_is_not_counted(load):
    seen = []
    with scripted(lambda number, *_: seen.append(number)) as server:
        report = load(server, "--rate=100", "--callers=4", "--duration=0.2", *ERODE, warm_up=0.1)
    assert_all_served(report, 20)
    assert len(seen) == 1 + 10 + 20
    assert report["seconds"] >= 0.2
    assert report["calls_per_second"] == pytest.approx(20 / report["seconds"])


def test_only_an_open_loop_charges_a_stall_to_the_calls_behind_it(load):
    def median(*pace):
        with scripted(lambda number, *_: time.sleep(0.6 if number == 1 else 0)) as server:
            return load(server, "--callers=1", "--calls=20", *pace, *ERODE)["latency_ms"]["p50"]

    assert median() < 400 < median("--rate=100")


def test_an_open_loop_that_falls_behind_still_ends(load):
    with scripted(lambda number, *_: time.sleep(1.2 if number == 1 else 0)) as server:
        report = load(server, "--rate=1000", "--callers=1", "--duration=0.1", *ERODE)
    assert (report["succeeded"], report["unsent"]) == (1, 99)


def test_errors_are_counted_by_code_and_reason_and_never_retried(load, command):
    def behave(number, context, response):
        if number in (2, 3, 4):
            reason = "DEVICE_LOST" if number == 4 else "OVERLOADED"
            context.set_trailing_metadata([("ocula-error-reason", reason)])
            context.abort(grpc.StatusCode.UNAVAILABLE, f"call {number}")
        if number == 5:
            time.sleep(0.1)
            context.abort(grpc.StatusCode.INTERNAL, "\x1b[2J")

    with scripted(behave) as server:
        report = load(server, "--calls=10", *ERODE)
    assert (report["succeeded"], report["failed"]) == (6, 4)
    assert [(e["code"], e["reason"], e["calls"], e["first_message"]) for e in report["errors"]] == [
        ("INTERNAL", "", 1, "\x1b[2J"),
        ("UNAVAILABLE", "DEVICE_LOST", 1, "call 4"),
        ("UNAVAILABLE", "OVERLOADED", 2, "call 2"),
    ]
    assert report["errors"][0]["latency_ms"]["p50"] >= 100

    with scripted(behave) as server:
        table = command("load", server, "--warm_up=0", "--calls=10", *ERODE).stdout
    assert "6 succeeded and 4 failed" in table
    assert ["UNAVAILABLE", "OVERLOADED", "2"] in [line.split()[:3] for line in table.splitlines()]
    assert "first INTERNAL: \\x1b[2J" in table


def test_the_reports_are_summed_up_and_a_changed_result_is_noticed(load):
    def behave(number, context, response):
        response.report.compute_time.FromMilliseconds(number)
        response.report.batch_size = 4 if number <= 80 else 1
        if number == 7:
            response.image.data = bytes(64)

    with scripted(behave) as server:
        report = load(server, "--calls=100", *ERODE)
    expected = {"mean": 50.5, "p50": 50, "p90": 90, "p99": 99, "p99.9": 100, "max": 100}
    assert report["server_ms"]["compute"] == pytest.approx(expected, rel=0.005)
    assert report["calls_by_batch_size"] == {"1": 20, "4": 80}
    assert report["mean_batch_size"] == 100 / 40
    assert report["differing_results"] == 1


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        ("--callers=0 integral", 2, '--callers: "0" must be'),
        ("--rate=0 integral", 1, "--rate is 0"),
        ("--rate=nan integral", 1, "--rate is nan"),
        ("--rate=1 --jitter=2 integral", 1, "--jitter is 2"),
        ("--duration=inf integral", 1, "--duration is inf"),
        ("--connections=2 integral", 1, "--connections is 2"),
        ("integral --size=-3", 2, '--size: "-3" must be'),
        ("integral --size=100000", 1, "uint8 [100000, 100000] is too large"),
        ("integral a.png --size=3", 2, "excludes"),
        ("integral a.png", 1, "a.png"),
        ("flow a.png", 2, "requires second"),
        ("flow --size=32 --levels=-1", 1, "levels is -1"),
        ("flow --block=8", 1, "need --method=block"),
        ("template --scores --max_count=2", 1, "do not apply to --scores"),
        ("detect missing.xml", 1, "missing.xml"),
        ("match -c missing", 1, "missing"),
    ],
)
def test_a_bad_load_is_refused_before_it_starts(command, arguments, status, complaint):
    done = command("load", *arguments.split(), status=status)
    assert complaint in done.stderr
    assert done.stdout == ""
