"""Starting real servers, and finding the programs and data that tests use."""

import os
import queue
import re
import shutil
import signal
import subprocess
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import grpc
import numpy as np
import pytest
from google.protobuf.wrappers_pb2 import Int32Value, StringValue

import ocula

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("OCULA_TEST_BIN", ROOT / "build/bin"))
CACHE = BIN.parent / "kernel-cache"
DEFAULT_FLAGS = {
    "listen": "127.0.0.1:0",
    "metrics_listen": "127.0.0.1:0",
    "cache_dir": CACHE,
    "devices": os.environ.get("OCULA_TEST_DEVICES", "auto"),
}
SERVICE = "/ocula.v1.OculaService/"
SERVING, NOT_SERVING = 1, 2
BAD_USAGE = 2
# Even root then heeds files' permissions.
WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
PIXEL = np.uint8([[7]])
# For tests that reach the server through ocula.cv, which would otherwise compare cv2 with itself.
NO_FALLBACK = pytest.mark.filterwarnings("error::ocula.cv.FallbackWarning")


def server_command(**flags):
    """A flag that is None is left to its default."""
    # A test that chooses its own device expects that device's own kernels.
    kernels = None if "devices" in flags else os.environ.get("OCULA_TEST_KERNELS")
    merged = {**DEFAULT_FLAGS, "kernels": kernels, **flags}
    return [BIN / "ocula-server", *(f"--{k}={v}" for k, v in merged.items() if v is not None)]


def environment(changes):
    """A variable that is None is removed."""
    return {k: v for k, v in {**os.environ, **(changes or {})}.items() if v is not None}


def refusal(*arguments, status=1, env=None, **flags):
    """What a server that cannot start says."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [*server_command(**{"data_dir": folder, **flags}), *arguments],
            capture_output=True,
            text=True,
            timeout=30,
            env=environment(env),
        )
    assert done.returncode == status, done.stderr
    return done.stderr


def run_command(*arguments, status=0, env=None):
    """Runs `ocula`, and checks its exit status."""
    done = subprocess.run(
        [BIN / "ocula", *arguments], capture_output=True, text=True, env=environment(env)
    )
    assert done.returncode == status, done.stderr
    return done


def eventually(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


@contextmanager
def live_feed(*first):
    """Frames that go on until the block ends, and a function that adds one."""
    waiting = queue.SimpleQueue()
    for frame in first:
        waiting.put(frame)

    def frames():
        while (frame := waiting.get()) is not None:
            yield frame

    try:
        yield frames(), waiting.put
    finally:
        waiting.put(None)


def health(make_call, method, service=""):
    call = make_call(
        f"/grpc.health.v1.Health/{method}", StringValue.SerializeToString, Int32Value.FromString
    )
    return call(StringValue(value=service), timeout=300)


class Server:
    """An ocula-server on free ports, which is listening but may not be ready yet."""

    def __init__(self, env=None, launcher=(), **flags):
        """`launcher` is a command that becomes the server, such as `prlimit`."""
        self._folder = tempfile.TemporaryDirectory()
        self._expected_status = 0
        self._log = Path(self._folder.name, "log")
        flags.setdefault("data_dir", Path(self._folder.name, "data"))
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*launcher, *server_command(**flags)], stderr=log, env=environment(env)
            )
        self.address = self.wait_for_log(r'listening on ([^\s"]+)')[1]

    @property
    def log(self):
        return self._log.read_text()

    def wait_for_log(self, pattern):
        give_up = time.monotonic() + 300
        while not (found := re.search(pattern, self.log)):
            if self.process.poll() is not None or time.monotonic() > give_up:
                self.process.kill()
                pytest.fail(f"the server never logged {pattern}:\n{self.log}")
            time.sleep(0.01)
        return found

    def ready_client(self, *, is_warm=True, **options):
        """It waits for the warm-up too, whose checks would meet a test's faults and counts."""
        self.wait_for_log(r'info ready|"ready"')
        for device in re.findall(r"using device (\d+)", self.log) * is_warm:
            self.wait_for_log(rf"device {device} (has warmed up|is out of service(?s:.*)ready)")
        return ocula.Client(self.address, **{"timeout": 300, **options})

    def channel(self, **http2):
        """A stock gRPC client's, with a connection of its own."""
        options = {"enable_http_proxy": 0, "use_local_subchannel_pool": 1}
        options["max_receive_message_length"] = -1
        options |= {f"http2.{name}": value for name, value in http2.items()}
        return grpc.insecure_channel(self.address, [(f"grpc.{k}", v) for k, v in options.items()])

    def health(self, service=""):
        with self.channel() as channel:
            return health(channel.unary_unary, "Check", service).value

    def scrape(self):
        url = self.wait_for_log(r'metrics at ([^\s"]+)')[1]
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
            return reply.read().decode()

    def metric(self, name, **labels):
        """The sum of the series that have these labels. There must be one."""
        values = [
            float(line.rpartition(" ")[2])
            for line in self.scrape().splitlines()
            if re.match(rf"{name}[{{ ]", line)
            and all(f'{k}="{v}"' in line for k, v in labels.items())
        ]
        assert values, f"no series of {name} has {labels}"
        return sum(values)

    def open_calls(self):
        """How many have started and not been answered, by one scrape."""
        series = re.findall(r"^grpc_server_(started|handled)_total\S* (\S+)$", self.scrape(), re.M)
        return sum(float(value) * (1 if kind == "started" else -1) for kind, value in series)

    def memory(self, field="VmRSS"):
        """In bytes, as the kernel counts it."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) << 10

    def exit_status(self):
        """Waits for it to end by itself."""
        self._expected_status = self.process.wait(60)
        return self._expected_status

    def kill(self):
        """Ends it as a crash would."""
        self.process.kill()
        self._expected_status = -signal.SIGKILL

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        try:
            assert self.process.wait(120) == self._expected_status, self.log
        finally:
            self.process.kill()
            self._folder.cleanup()


def data_path(name):
    if "OCULA_TEST_DATA" not in os.environ:
        pytest.skip("OCULA_TEST_DATA is not set")
    return Path(os.environ["OCULA_TEST_DATA"], name)


def tool(name):
    """A program that CI must have, and that others may lack."""
    if (path := shutil.which(name)) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def endpoint_distance(a, b):
    return np.linalg.norm(a - b, axis=-1)


def random_image(random, shape, dtype):
    if np.issubdtype(dtype, np.floating):
        return random.normal(0, 100, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
