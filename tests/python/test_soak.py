"""A seeded mixed load, with rude callers and a failing device, for $OCULA_SOAK_SECONDS."""

import itertools
import os
import threading
import time
from collections import Counter
from contextlib import closing, suppress

import cv2
import grpc
import numpy as np
import pytest

import ocula
from faults import FaultyServer
from greed import silent_calls, unread_streams
from harness import SERVICE, assert_same, endpoint_distance, eventually
from ocula.v1.integral_pb2 import IntegralRequest

SECONDS = float(os.environ.get("OCULA_SOAK_SECONDS", "10"))
CALLERS = 8
FLOW = {"levels": 1, "win_size": 9, "iterations": 2}


def nearest(query, train):
    """Each query's nearest row by Hamming distance, the first if several tie, and that distance."""
    distances = np.unpackbits(query[:, None] ^ train[None], axis=-1).sum(axis=-1)
    return list(zip(distances.argmin(1).tolist(), distances.min(1).tolist(), strict=True))


def found(matches):
    return matches[["train", "distance"]].tolist()


def assert_is_flow(flow, first, second):
    expected = cv2.calcOpticalFlowFarneback(first, second, None, 0.5, 1, 9, 2, 5, 1.1, 0)
    assert endpoint_distance(flow, expected).mean() <= 0.002


class Caller:
    """Each of `ACTS` checks what it gets back. Any may be refused, unless it says otherwise."""

    def __init__(self, seed, server, client, scene):
        self.random = np.random.default_rng(seed)
        self.server, self.client, self.scene = server, client, scene
        self.names = (f"soak-{seed}-{n}" for n in itertools.count())

    def image(self):
        return self.random.integers(0, 256, self.random.integers(1, 300, 2), np.uint8)

    def rows(self):
        return self.random.integers(0, 256, (self.random.integers(1, 80), 32), np.uint8)

    def frames(self, count):
        height, width = self.random.integers(40, 100, 2)
        return [self.scene[i : i + height, i : i + width] for i in range(count)]

    def morphology(self):
        image, element = self.image(), np.ones(self.random.integers(1, 9, 2), np.uint8)
        assert_same(self.client.morphology(image, "erode", element), cv2.erode(image, element))

    def integral(self):
        image = self.image()
        assert_same(self.client.integral(image).sum, cv2.integral(image))

    def flow(self):
        frames = self.frames(2)
        assert_is_flow(self.client.flow(*frames, **FLOW), *frames)

    def block_flow(self):
        noise = self.random.integers(0, 256, (70, 90), np.uint8)
        x, y = self.random.integers(0, 4, 2)
        vectors = self.client.block_flow(noise, np.roll(noise, (y, x), (0, 1)), max_range=3)
        assert (vectors[:-1, :-1] == (x, y)).all()

    def match(self):
        query, train = self.rows(), self.rows()
        assert found(self.client.match(query, train, norm="hamming")) == nearest(query, train)

    def stream(self):
        frames = self.frames(4)
        flows = self.client.flow_stream(frames, **FLOW)
        for flow, pair in zip(flows, itertools.pairwise(frames), strict=True):
            assert_is_flow(flow, *pair)

    def collection(self):
        images, query = [self.rows() for _ in range(3)], self.rows()
        shelf = self.client.create_collection(next(self.names))
        try:
            assert shelf.add_many(images) == range(3)
            matches = self.client.match(query, shelf, norm="hamming", include=1)
            assert found(matches) == nearest(query, images[1])
            pairs = shelf.match_pairs(norm="hamming")
            for pair, sides in zip(pairs, itertools.combinations(images, 2), strict=True):
                assert found(pair.matches) == nearest(*sides)
        finally:
            shelf.delete()

    def leave_a_stream(self):
        frames = self.frames(2)
        with closing(self.client.flow_stream(itertools.cycle(frames), **FLOW)) as flows:
            assert_is_flow(next(flows), *frames)

    def give_up_early(self):
        image = self.image()
        with suppress(ocula.DeadlineExceededError):
            result = self.client.integral(image, timeout=self.random.uniform(0, 0.005))
            assert_same(result.sum, cv2.integral(image))

    def disconnect(self):
        image = {"element_type": 1, "shape": [500, 500], "data": bytes(500 * 500)}
        request = IntegralRequest(image=image).SerializeToString()
        with self.server.channel() as channel:
            calls = [channel.unary_unary(SERVICE + "Integral").future(request) for _ in range(3)]
            time.sleep(self.random.uniform(0, 0.01))
            calls[0].cancel()

    def ask_wrongly(self):
        with pytest.raises(ocula.InvalidArgumentError, match="win_size"):
            self.client.flow(*self.frames(2), win_size=0)

    def send_rubbish(self):
        with self.server.channel() as channel:
            call = channel.unary_unary(SERVICE + "Match").future(b"\xff" * 99, timeout=60)
            assert call.code() in (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.UNAVAILABLE)

    def hoard(self):
        """Memory, turns to read or places for streams, in silence."""
        method, declared = [("Integral", 16 << 20), ("Integral", None), ("FlowStream", None)][
            self.random.integers(3)
        ]
        with silent_calls(self.server, method, 6, declared):
            time.sleep(self.random.uniform(0, 0.05))

    def leave_streams_unread(self):
        with unread_streams(self.server, 4, 300):
            time.sleep(self.random.uniform(0, 0.05))

    ACTS = (
        *(morphology, integral, flow, block_flow, match, stream, collection),
        *(leave_a_stream, give_up_early, disconnect, ask_wrongly, send_rubbish),
        *(hoard, leave_streams_unread),
    )

    def run(self, stopping):
        outcomes = Counter()
        while not stopping.is_set():
            act = self.ACTS[self.random.integers(len(self.ACTS))]
            try:
                act(self)
            except ocula.UnavailableError as error:
                if not error.reason:
                    raise
                outcomes[error.reason] += 1
                time.sleep(0.05)
            else:
                outcomes[act.__name__] += 1
        return outcomes


def test_every_call_is_answered_once_and_correctly_in_flat_memory(small_pair, pool):
    stopping = threading.Event()
    with (
        # With a larger budget, threads' heaps keep freed memory, which at first looks like a leak.
        FaultyServer(max_queue_size=4, max_host_bytes=64 << 20, max_streams=16) as server,
        server.ready_client(timeout=60) as patient,
        server.ready_client(timeout=60, retries=0) as impatient,
    ):
        # Compiling kernels takes memory once, so it comes before the measuring.
        rehearsal = Caller(CALLERS, server, patient, small_pair[0])
        for act in Caller.ACTS * 8:
            act(rehearsal)

        callers = [
            Caller(seed, server, (patient, impatient)[seed % 2], small_pair[0])
            for seed in range(CALLERS)
        ]
        runs = [pool.submit(caller.run, stopping) for caller in callers]
        memory, end = [], time.monotonic() + SECONDS
        try:
            for fault in itertools.cycle(["launch", "wait"]):
                server.turn_on("allocate.once")
                time.sleep(1)
                memory.append(server.memory())
                is_late = time.monotonic() > end and len(memory) > 2
                if is_late or any(run.done() for run in runs):
                    break
                server.turn_off("allocate.once")
                server.turn_on(f"{fault}.once")
                eventually(lambda: server.metric("ocula_device_failures_total") >= len(memory))
                patient.wait_until_ready()
        finally:
            stopping.set()
        outcomes = sum((run.result(120) for run in runs), Counter())
        print(f"{dict(outcomes)}\nMiB before each fault: {[size >> 20 for size in memory]}")

        assert {act.__name__ for act in Caller.ACTS} <= outcomes.keys()
        eventually(lambda: server.open_calls() == 0)
        for gauge in ("open_streams", "queue_depth", "host_bytes", "collections"):
            eventually(lambda gauge=gauge: server.metric(f"ocula_{gauge}") == 0)
        for code in ("Unknown", "Internal"):
            assert server.metric("grpc_server_handled_total", grpc_code=code) == 0
        # The first rebuild still settles the allocator.
        early, late = np.array_split(memory[1:], 2)
        assert np.median(late) - np.median(early) < 32 << 20
