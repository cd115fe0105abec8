"""Three real servers that share a database: balancing, restarts, crashes and a proxy."""

import asyncio
import itertools
import json
import signal
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest

import ocula
from faults import FaultyServer
from harness import BIN, PIXEL, Server, assert_same, eventually, live_feed, run_command
from neighbours import free_port, name_server, nginx

HOSTS = ["127.0.0.1", "127.0.0.2", "127.0.0.3"]
FLOW = {"levels": 1, "iterations": 1}


class Fleet(ExitStack):
    """Servers on one port of each host."""

    def __init__(self, **flags):
        super().__init__()
        self._flags = flags
        self.port = free_port()
        self.addresses = [f"{host}:{self.port}" for host in HOSTS]
        self.list = ",".join(self.addresses)
        self.servers = [None] * len(HOSTS)

    def start(self, *which):
        for i in which:
            self.servers[i] = self.enter_context(Server(listen=self.addresses[i], **self._flags))
        for i in which:
            self.servers[i].ready_client().close()

    def stop(self, i):
        self.servers[i].process.terminate()
        assert self.servers[i].exit_status() == 0

    def kill(self, i):
        self.servers[i].kill()
        self.servers[i].exit_status()

    def started(self, method):
        """How many such calls each has had, or None if it is not running."""
        return [
            each.metric("grpc_server_started_total", grpc_method=method)
            if each.process.poll() is None
            else None
            for each in self.servers
        ]

    def share_of(self, method, work):
        before = self.started(method)
        work()
        return [a and a - b for a, b in zip(self.started(method), before, strict=True)]

    def streaming(self):
        """The one that has a stream open."""
        live = (i for i, each in enumerate(self.servers) if each.process.poll() is None)
        (i,) = (i for i in live if self.servers[i].metric("ocula_open_streams") > 0)
        return i


@pytest.fixture(scope="module")
def shared_fleet(postgres):
    with Fleet(database_url=postgres.new_database(), max_connection_age="1s") as fleet:
        fleet.start(0, 1, 2)
        yield fleet


@pytest.fixture
def fleet(shared_fleet):
    shared_fleet.start(*(i for i, n in enumerate(shared_fleet.started("Flow")) if n is None))
    return shared_fleet


@pytest.fixture(scope="module")
def frames(stereo):
    grey = cv2.cvtColor(stereo[0], cv2.COLOR_BGR2GRAY)
    return [grey[200 + i : 232 + i, 300 + 2 * i : 348 + 2 * i] for i in range(7)]


@pytest.fixture(scope="module")
def flows(frames, shared_client):
    """From each frame to the next, going round."""
    return [shared_client.flow(a, b, **FLOW) for a, b in itertools.pairwise([*frames, frames[0]])]


def integrals(client, count=30):
    return lambda: [client.integral(PIXEL) for _ in range(count)]


def load(address, *options):
    """From the C++ client, which does not retry here. No call may fail."""
    work = ["integral", "--size=16x16"]
    done = run_command("--server", address, "load", "--json", "--warm_up=0", *options, *work)
    assert json.loads(done.stdout)["errors"] == []


class Traffic:
    """Calls, writes and a stream, each on a thread that checks every answer."""

    def __init__(self, client, folder, frames, flows):
        name, self._file = folder.name, folder / "pixel.npy"
        self._client, self._frames, self._flows = client, frames, flows
        self.gallery = client.create_collection(name)
        self.counts = dict.fromkeys([self._compute, self._write, self._stream, self._command], 0)
        self._other = client.create_collection(f"{name} by the command")
        self.written = 0
        self._done = threading.Event()

    def _steps(self, work):
        """At most 50 a second, for two minutes."""
        for self.counts[work] in range(6000):
            if self._done.wait(0.02):
                return
            yield self.counts[work]

    def _compute(self):
        for i in self._steps(self._compute):
            assert (
                self._client.integral(np.full((8, 8), i % 256, np.uint8)).sum[8, 8] == i % 256 * 64
            )

    def _write(self):
        for i in self._steps(self._write):
            assert self.gallery.add([[float(i)]], str(i)) == i
            self.written = i + 1
            assert self._client.match([[float(i)]], self.gallery).tolist() == [(0, i, 0, 0)]

    def _command(self):
        np.save(self._file, PIXEL)
        for i in self._steps(self._command):
            add = ["collection", "add", self._other.name, self._file]
            assert f"\n{i},1," in run_command("--server", self._client.address, *add).stdout

    def _stream(self):
        video = (self._frames[i % 7] for i in self._steps(self._stream))
        for i, reply in enumerate(self._client.flow_replies(video, **FLOW)):
            assert (reply.frame_id, reply.previous_frame_id) == (i, i - 1 if i else None)
            if i > 0:
                assert_same(reply.result, self._flows[(i - 1) % 7])
        assert i == self.counts[self._stream] - 1

    def advance(self):
        """Returns once each thread has got further, or one has failed."""
        before = dict(self.counts)
        eventually(
            lambda: (
                any(each.done() for each in self._threads)
                or all(self.counts[work] > count + 3 for work, count in before.items())
            )
        )

    @contextmanager
    def running(self, pool):
        self._threads = [pool.submit(work) for work in self.counts]
        try:
            self.advance()
            yield self
            self.advance()
        finally:
            self._done.set()
        for thread in self._threads:
            thread.result(60)
        assert [each.label for each in self.gallery.images()] == list(map(str, range(self.written)))


def test_calls_take_turns_and_pass_over_absent_replicas(fleet):
    with ocula.Client(f"127.0.0.1:{free_port()}, {fleet.list}") as client:
        eventually(lambda: min(fleet.share_of("Integral", integrals(client))) >= 8)

    async def awaited():
        async with ocula.AsyncClient(fleet.list) as other:
            for _ in range(30):
                await other.integral(PIXEL)

    assert min(fleet.share_of("Integral", lambda: asyncio.run(awaited()))) > 0


def test_the_cpp_client_takes_turns_and_loses_nothing_to_aged_connections(fleet):
    def work():
        load(f"127.0.0.1:{free_port()},{fleet.list}", "--rate=100", "--calls=300", "--callers=4")

    assert min(fleet.share_of("Integral", work)) > 70


def test_a_replica_that_is_not_ready_gets_no_calls(fleet):
    with FaultyServer("hold") as warming:
        address = f"{warming.address},{fleet.addresses[0]}"
        load(address, "--calls=20")
        with ocula.Client(address, retries=0) as client:
            integrals(client)()
            assert warming.metric("grpc_server_started_total", grpc_method="Integral") == 0

            # When none is ready, they still get the calls that they can answer.
            with ocula.Client(f"{warming.address},127.0.0.1:{free_port()}") as waiting:
                assert waiting.info().version
            warming.turn_off("hold")
            eventually(
                lambda: (
                    integrals(client)()
                    and warming.metric("grpc_server_started_total", grpc_method="Integral") > 0
                )
            )


@pytest.mark.parametrize("language", ["python", "c++"])
def test_a_replica_that_joins_a_name_gets_traffic(fleet, language):
    hosts = HOSTS[:2]
    with name_server(hosts) as resolver:
        address = f"dns://{resolver}/ocula.test:{fleet.port}"

        def is_used(*which):
            return all(fleet.started("Integral")[i] > before[i] + 5 for i in which)

        before = fleet.started("Integral")
        with ExitStack() as stack:
            if language == "python":
                work = integrals(stack.enter_context(ocula.Client(address, retries=0)))
            else:
                program = [BIN / "ocula", "--server", address, "load", "--rate=50", "--callers=2"]
                process = subprocess.Popen([*program, "--duration=60", "integral", "--size=16x16"])
                stack.callback(process.wait)
                stack.callback(process.kill)

                def work():
                    return process.poll() is None

            eventually(lambda: work() and is_used(0, 1))
            assert fleet.started("Integral")[2] == before[2]
            hosts.append(HOSTS[2])
            eventually(lambda: work() and is_used(2))


def test_a_rolling_restart_and_a_kill_lose_nothing(fleet, pool, frames, flows, tmp_path):
    with (
        ocula.Client(fleet.list) as client,
        Traffic(client, tmp_path, frames, flows).running(pool) as traffic,
    ):
        for i in range(3):
            fleet.stop(i)
            fleet.start(i)
            traffic.advance()
        fleet.kill(fleet.streaming())


def interrupted_command(fleet, frames, *arguments, status=0):
    """Runs it on 500 frames, and kills its server on the way. Returns what it complains of."""
    Path("frames").mkdir()
    for i in range(500):
        np.save(f"frames/{i}", frames[i % 7])
    program = [BIN / "ocula", "--server", fleet.list, *arguments]
    with subprocess.Popen(program, stderr=subprocess.PIPE, text=True) as command:
        eventually(lambda: any(Path().glob("out/5.*")) or command.poll() is not None)
        command.send_signal(signal.SIGSTOP)
        try:
            assert not any(Path().glob("out/499.*"))
            fleet.kill(fleet.streaming())
        finally:
            command.send_signal(signal.SIGCONT)
        complaints = command.stderr.read()
    assert command.returncode == status, complaints
    return complaints


def test_the_commands_stream_survives_a_kill(fleet, frames, flows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = [f"--{name}={value}" for name, value in FLOW.items()]
    interrupted_command(fleet, frames, "flow", "frames", "-o", "out", *options)
    for i in range(1, 500):
        assert_same(cv2.readOpticalFlow(f"out/{i}.flo"), flows[(i - 1) % 7])


def peaks_of(accumulates):
    """The brightest of the last three frames, or of all."""
    p = ocula.Pipeline()
    frame = p.input("frame")
    of_two = p.maximum(frame, p.previous("peak" if accumulates else frame, initial=frame))
    p.output(p.maximum(frame, p.previous(of_two, initial=frame), name="peak"))
    return p


def interrupted_replies(fleet, frames, pipeline, **options):
    """Those to seven frames, whose server is killed after the fifth."""
    with ocula.Client(fleet.list) as client, live_feed(*frames[:5]) as (feed, add):
        stream = client.stream_replies(pipeline, feed, **options)
        replies = [next(stream) for _ in range(5)]
        fleet.kill(fleet.streaming())
        for each in (*frames[5:], None):
            add(each)
        return [*replies, *stream]


@pytest.fixture
def interrupted_pipeline(fleet, frames, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(pipeline, *flags, status=0):
        Path("peak.json").write_text(pipeline.to_json())
        arguments = "pipeline", "peak.json", "frames", "-oout/{}.npy", *flags
        return interrupted_command(fleet, frames, *arguments, status=status)

    return run


@pytest.mark.parametrize("language", ["python", "c++"])
def test_a_pipeline_resumes_with_what_it_remembers(fleet, frames, interrupted_pipeline, language):
    if language == "c++":
        assert "started again" not in interrupted_pipeline(peaks_of(False))
        peaks = [np.load(f"out/{i}.npy") for i in range(500)]
    else:
        peaks = [
            each.result["peak"] for each in interrupted_replies(fleet, frames, peaks_of(False))
        ]
        assert len(peaks) == 7
    for i, peak in enumerate(peaks):
        assert_same(peak, np.max([frames[j % 7] for j in range(max(i - 2, 0), i + 1)], axis=0))


def test_what_has_accumulated_is_not_reset_unasked(fleet, frames, interrupted_pipeline):
    with pytest.raises(ocula.FailedPreconditionError, match="allow_restart"):
        interrupted_replies(fleet, frames, peaks_of(True))
    assert "allow_restart" in interrupted_pipeline(peaks_of(True), status=1)


def test_the_reply_at_which_it_starts_again_says_so(fleet, frames, interrupted_pipeline):
    with pytest.warns(ocula.RequestWarning, match="has started again"):
        replies = interrupted_replies(fleet, frames, peaks_of(True), allow_restart=True)
    assert [each.restarted for each in replies] == [False] * 5 + [True, False]
    assert interrupted_pipeline(peaks_of(True), "--allow_restart").count("has started again") == 1


def test_a_resumed_stream_keeps_its_scale(fleet, frames):
    """Alone, the later frames would choose another."""
    fading = [frame / (255 if i < 4 else 25500) for i, frame in enumerate(frames)]
    p = ocula.Pipeline()
    frame = p.input("frame")
    p.output(flow=p.flow(frame.previous, frame, levels=0, iterations=1))
    replies = interrupted_replies(fleet, fading, p)
    assert [each.report.scales[0].value for each in replies[1:]] == [255] * 6


def test_nothing_is_lost_through_nginx(fleet, pool, frames, flows, tmp_path):
    with nginx(fleet.addresses, tmp_path) as address, ocula.Client(address) as client:
        assert fleet.share_of("Integral", integrals(client)) == [10, 10, 10]
        assert client.integral(np.ones((2000, 2000), np.uint8)).sum[-1, -1] == 4_000_000
        with Traffic(client, tmp_path, frames, flows).running(pool) as traffic:
            fleet.stop(fleet.streaming())
            traffic.advance()
            fleet.kill(fleet.streaming())


def test_a_stream_in_shared_memory_survives_its_servers_crash(shared_client, stereo, tmp_path):
    video = [stereo[0][i : 300 + i, 2 * i : 300 + 2 * i, 0] for i in range(8)]
    buffer = np.empty_like(video[0])
    is_back = threading.Event()

    def camera():
        for n, frame in enumerate(video):
            # Or a quick device would have answered them all before the crash.
            assert n < 3 or is_back.wait(300)
            np.copyto(buffer, frame)
            yield buffer

    flags = {"listen": f"unix:{tmp_path}/grpc", "shm_socket": tmp_path / "shm"}
    with Server(**flags) as first, first.ready_client(shm_socket=flags["shm_socket"]) as client:
        stream = client.flow_stream(camera(), **FLOW)
        flows = [next(stream), next(stream)]
        first.kill()
        first.exit_status()
        with Server(**flags) as second:
            second.ready_client().close()
            is_back.set()
            flows += stream
            assert second.metric("ocula_shm_regions") > 0
    for flow, (a, b) in zip(flows, itertools.pairwise(video), strict=True):
        assert_same(flow, shared_client.flow(a, b, **FLOW))
