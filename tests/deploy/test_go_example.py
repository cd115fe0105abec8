"""examples/go, built from the .proto files alone against Debian's Go libraries."""

import shutil
import subprocess

import numpy as np
import pytest
from skimage import data

from harness import BIN, ROOT, Server, environment, tool
from shipped import run

WIDTH, HEIGHT = 160, 120
FRAMES = [data.camera()[100 : 100 + HEIGHT, x : x + WIDTH] for x in np.cumsum(np.arange(90) % 4)]


@pytest.fixture(scope="module")
def zones(tmp_path_factory):
    gopath = tmp_path_factory.mktemp("go")
    protos = shutil.copytree(ROOT / "proto", gopath / "proto")
    source = shutil.copytree(ROOT / "examples/go", gopath / "src/zones")
    tool("protoc-gen-go-grpc")
    run(
        "protoc",
        "-I",
        protos,
        "--go_out=.",
        "--go-grpc_out=.",
        *protos.rglob("*.proto"),
        cwd=source,
    )
    settings = {"GO111MODULE": "off", "GOPATH": f"{gopath}:/usr/share/gocode", "CGO_ENABLED": "0"}
    run(tool("go"), "build", cwd=source, env=settings | {"GOCACHE": str(BIN.parent / "go-cache")})

    def start(address, *flags, env=None):
        command = [source / "zones", f"-server={address}", f"-width={WIDTH}", f"-height={HEIGHT}"]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen([*command, *flags], env=environment(env), bufsize=0, **pipes)

    return start


def video(frames):
    return b"".join(frame.tobytes() for frame in frames)


def test_restarts_and_crashes_lose_no_pair(zones, server, tmp_path):
    address = f"unix:{tmp_path}/socket"
    with zones(address, "-patience=100s") as program:
        lines = []

        def feed(first, end):
            """Returns with the last few frames still on their way."""
            for frame in FRAMES[first:end]:
                program.stdin.write(frame.tobytes())
            while len(lines) < end - 5:
                lines.append(program.stdout.readline())
                assert lines[-1], program.stderr.read()

        with Server(listen=address):
            feed(0, 20)
        with Server(listen=address) as second:
            feed(20, 40)
            second.kill()
        with Server(listen=address):
            feed(40, 60)
            rest, errors = program.communicate(video(FRAMES[60:]), timeout=60)
    assert program.returncode == 0, errors

    table = np.loadtxt([*lines, *rest.splitlines()], delimiter=",", skiprows=1, dtype=np.float32)
    assert table[:, :2].tolist() == [[i - 1, i] for i in range(1, len(FRAMES))]
    with server.ready_client() as client:
        whole = client.flow_stream(FRAMES, regions=[(0, 0, WIDTH, HEIGHT)])
        assert list(table[:, 4]) == [zone["mean_speed"][0] for zone in whole]


def test_it_gives_up_when_no_server_comes(zones, tmp_path):
    with zones(f"unix:{tmp_path}/socket", "-patience=200ms") as program:
        _, errors = program.communicate(video(FRAMES[:1]), timeout=60)
    assert program.returncode == 1
    assert b"giving up after 200ms" in errors


def test_it_sends_its_token_and_does_not_retry_a_wrong_one(zones, tmp_path):
    (tmp_path / "tokens").write_text("right-5d1e\n")
    with Server(token_file=tmp_path / "tokens") as guarded:
        with zones(guarded.address, env={"OCULA_TOKEN": "right-5d1e"}) as program:
            table, _ = program.communicate(video(FRAMES[:2]), timeout=120)
        assert table.splitlines()[1].startswith(b"0,1,")
        with zones(guarded.address, env={"OCULA_TOKEN": "wrong-5d1e"}) as program:
            _, errors = program.communicate(video(FRAMES[:1]), timeout=60)
    assert program.returncode == 1
    assert b"Unauthenticated" in errors
    assert b"reconnecting" not in errors


def test_it_reports_a_video_that_ends_within_a_frame(zones, server):
    with zones(server.address) as program:
        table, errors = program.communicate(video(FRAMES[:3])[:-1], timeout=60)
    assert program.returncode == 1
    assert len(table.splitlines()) == 2
    assert b"frame 2: unexpected EOF" in errors
