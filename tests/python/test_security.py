"""TLS, mutual TLS and tokens, from every client."""

import asyncio
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import ocula
import ocula.cv
from harness import BAD_USAGE, PIXEL, Server, eventually, live_feed, refusal, run_command, tool

READER, WRITER = "reader-8f3a1c", "writer-77b2e0"
ROWS = np.uint8([[0, 0], [9, 9]])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """An authority, a server and a caller that it vouches for, a stranger, and the tokens."""
    folder = tmp_path_factory.mktemp("secrets")

    def certify(name, *options):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        names = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        program = [tool("openssl"), "req", "-x509", *key, *names, *options]
        subprocess.run(program, cwd=folder, check=True, capture_output=True)

    vouched = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    certify("ca")
    certify("server", *vouched, "-addext", "subjectAltName=IP:127.0.0.1")
    certify("caller", *vouched)
    certify("stranger")
    # As a Windows editor saves it.
    tokens = f"\ufeff{READER}\r\n\r\n# The indexer\r\n  {WRITER}\twrite \r\nanother-5d1e read"
    (folder / "tokens").write_bytes(tokens.encode())
    return folder


def tls_flags(files):
    return {"tls_cert": files / "server.pem", "tls_key": files / "server.key"}


def identity(files, name):
    return {"client_cert": files / f"{name}.pem", "client_key": files / f"{name}.key"}


def as_flags(options):
    return [f"--{name}={value}" for name, value in options.items()]


@pytest.fixture(scope="module")
def guarded(files):
    """A server with TLS and tokens, which has the collection "shelf"."""
    with Server(**tls_flags(files), token_file=files / "tokens") as server:
        with server.ready_client(server_ca=files / "ca.pem", token=WRITER) as client:
            client.create_collection("shelf").add_many([ROWS, ROWS])
        yield server
        assert not any(token in server.log + server.scrape() for token in (READER, WRITER))


@pytest.fixture
def connect(guarded, files):
    return lambda token: guarded.ready_client(server_ca=files / "ca.pem", token=token)


def test_every_kind_of_call_takes_tls_and_a_token(connect):
    with connect(READER) as client:
        assert client.integral(PIXEL).sum[1, 1] == 7
        assert len(list(client.flow_stream([ROWS] * 3))) == 2
        assert len(list(client.collection("shelf").match_pairs())) == 1
        assert READER not in repr(client) + repr(vars(client))


def test_asyncio_takes_them_from_the_environment(guarded, files, monkeypatch):
    monkeypatch.setenv("OCULA_SERVER_CA", str(files / "ca.pem"))
    monkeypatch.setenv("OCULA_TOKEN", READER)

    async def run():
        async with ocula.AsyncClient(guarded.address) as client:
            shelf = await client.collection("shelf")
            flows = [flow async for flow in client.flow_stream([ROWS] * 3)]
            return len(flows), len([pair async for pair in shelf.match_pairs()])

    assert asyncio.run(run()) == (2, 1)


def test_the_command_takes_flags_or_variables(guarded, files):
    flags = as_flags({"server": guarded.address, "server_ca": files / "ca.pem"})
    assert "shelf" in run_command(*flags, f"--token={READER}", "collection", "list").stdout
    variables = {"OCULA_SERVER": guarded.address, "OCULA_SERVER_CA": files / "ca.pem"}
    pairs = run_command("collection", "pairs", "shelf", env={**variables, "OCULA_TOKEN": READER})
    assert len(pairs.stdout.splitlines()) == 3
    denied = run_command(*flags, f"--token={READER}", "collection", "clear", "shelf", status=1)
    assert "token" in denied.stderr
    assert READER not in denied.stderr
    assert "token" in run_command(*flags, "info", status=1).stderr


@pytest.mark.parametrize("token", [None, READER[:-1], READER + "0", READER.upper(), "write"])
def test_only_health_answers_without_a_known_token(connect, token):
    with connect(token) as client:
        client.wait_until_ready(0)
        for call in (
            client.info,
            lambda: client.integral(PIXEL),
            lambda: list(client.flow_stream([ROWS] * 2)),
            lambda: list(ocula.Collection(client, "shelf").match_pairs()),
            lambda: client.create_collection("other"),
        ):
            with pytest.raises(ocula.UnauthenticatedError, match="token") as raised:
                call()
            assert READER[:-1] not in str(raised.value)


@pytest.mark.parametrize("token", [READER, "another-5d1e"])
def test_a_reader_changes_nothing(connect, token):
    with connect(token) as client:
        shelf = client.collection("shelf")
        for write in (
            lambda: client.create_collection("other"),
            lambda: shelf.add(ROWS),
            lambda: shelf.remove(0),
            shelf.clear,
            shelf.delete,
        ):
            with pytest.raises(ocula.PermissionDeniedError):
                write()
        assert [each.name for each in client.collections()] == ["shelf"]
        assert len(list(shelf.images())) == 2
        assert client.match(ROWS, shelf)["train"].tolist() == [0, 1]


@pytest.mark.parametrize("images", [[ROWS[:1], None, ROWS[1:]], [ROWS[0], ROWS[0], ROWS[1]]])
def test_a_matcher_needs_no_right_to_write(guarded, connect, images):
    def denials():
        return guarded.metric("grpc_server_handled_total", grpc_code="PermissionDenied")

    before = denials()
    with connect(READER) as client:
        ocula.cv.set_client(client)
        matcher = ocula.cv.BFMatcher()
        matcher.add(images)
        matcher.train()
        assert [(each.imgIdx, each.trainIdx) for each in matcher.match(ROWS)] == [(0, 0), (2, 0)]
    ocula.cv.set_client(None)
    assert denials() == before + 1


def assert_unreachable(server, text, **options):
    with (
        ocula.Client(server.address, **options) as client,
        pytest.raises(ocula.UnavailableError, match=text),
    ):
        client.info()
    flags = as_flags({"server": server.address, **options})
    assert text in run_command(*flags, "info", status=1).stderr


def test_both_ends_must_agree_on_tls(guarded, server, files):
    assert_unreachable(guarded, "without TLS")
    assert_unreachable(guarded, "with TLS", tls=True)
    assert_unreachable(guarded, "with TLS", server_ca=files / "stranger.pem")
    assert_unreachable(server, "with TLS", server_ca=files / "ca.pem")


def test_mutual_tls_admits_only_callers_that_the_authority_vouches_for(files):
    trust = {"server_ca": files / "ca.pem"}
    with Server(**tls_flags(files), tls_client_ca=files / "ca.pem") as server:
        options = {**trust, **identity(files, "caller")}
        with ocula.Client(server.address, **options) as client:
            assert client.info().version == ocula.__version__
        assert (
            "max_pixels"
            in run_command("--server", server.address, *as_flags(options), "info").stdout
        )
        assert_unreachable(server, "with TLS", **trust)
        assert_unreachable(server, "with TLS", **trust, **identity(files, "stranger"))


def test_a_certificate_needs_its_key(files):
    text = "client_cert and client_key must be given together"
    with pytest.raises(ocula.InvalidArgumentError, match=text):
        ocula.Client(f"unix:{files}/nobody", client_cert=files / "caller.pem")
    flags = as_flags({"server": f"unix:{files}/nobody", "client_key": files / "caller.key"})
    assert text in run_command(*flags, "info", status=1).stderr


@pytest.mark.parametrize(
    ("names", "text"),
    [
        ({"tls_cert": "server.pem"}, "tls_key"),
        ({"tls_client_ca": "ca.pem"}, "tls_cert"),
        ({"tls_cert": "absent.pem", "tls_key": "server.key"}, "absent.pem"),
        ({"tls_cert": "tokens", "tls_key": "server.key"}, "tls_cert"),
        ({"tls_cert": "server.pem", "tls_key": "caller.key"}, "tls_key"),
        ({"token_file": "absent"}, "absent"),
    ],
)
def test_the_server_does_not_start_half_secured(files, names, text):
    flags = {flag: files / name for flag, name in names.items()}
    assert text in refusal(**flags, status=BAD_USAGE)


@pytest.mark.parametrize(
    ("contents", "text"),
    [("# Nobody yet\n", "no token"), (f"{READER}\n{WRITER} admin\n", "line 2")],
)
def test_a_bad_token_file_is_refused_without_showing_a_token(tmp_path, contents, text):
    (tmp_path / "tokens").write_text(contents)
    complaint = refusal(token_file=tmp_path / "tokens", status=BAD_USAGE)
    assert text in complaint
    assert WRITER not in complaint


def test_listening_beyond_loopback_unguarded_is_warned_of(server, files):
    def warns(**flags):
        with Server(listen="0.0.0.0:0", **flags) as exposed:  # It is stopped before it is ready.
            return "beyond loopback" in exposed.log

    assert warns()
    assert not warns(token_file=files / "tokens")
    assert not warns(**tls_flags(files))
    assert "beyond loopback" not in server.log


def test_probes_need_no_certificate_and_reach_nothing_else(files):
    flags = {**tls_flags(files), "tls_client_ca": files / "ca.pem"}
    with Server(**flags, health_listen="127.0.0.1:0") as server:
        probes = "--server=" + server.wait_for_log(r"health at (\S+)")[1]
        assert run_command(probes, "health", "--wait=300").stdout == "SERVING\n"
        run_command(probes, "info", status=1)
        run_command(f"--server={server.address}", "health", status=1)


def test_a_prefix_confines_a_token(tmp_path):
    (tmp_path / "tokens").write_text("all write\nteam write name=blue weight=2 prefix=blue/\n")
    with (
        Server(token_file=tmp_path / "tokens", slow_request=0) as server,
        server.ready_client(token="all") as owner,
        server.ready_client(token="team") as team,
    ):
        for name in ("a", "blue", "red/x"):
            owner.create_collection(name, request_id=name).add(ROWS)
        own = team.create_collection("blue/x", request_id="a")
        own.add(ROWS)
        assert [each.name for each in team.collections()] == ["blue/x"]
        assert len(team.match(ocula.Stored("blue/x", 0), own)) == 2

        theirs, p = ocula.Collection(team, "red/x"), ocula.Pipeline()
        p.output(found=p.match(ROWS, theirs))
        for trespass in (
            *(theirs.describe, theirs.clear, theirs.delete, theirs.check),
            *(lambda: list(theirs.images()), lambda: list(theirs.match_pairs())),
            *(lambda: theirs.add(ROWS), lambda: theirs.get(0), lambda: theirs.remove(0)),
            *(lambda: team.match(ROWS, theirs), lambda: team.run(p)),
            lambda: team.integral(ocula.Stored("red/x", 0)),
            lambda: team.create_collection("red/absent"),
        ):
            with pytest.raises(ocula.PermissionDeniedError, match="blue/"):
                trespass()
        command, file = (f"--server={server.address}", "--token=team", "collection"), tmp_path / "e"
        run_command(*command, "export", "red/x", "-o", file, status=1)
        run_command(*command, "export", "blue/x", "-o", file)
        run_command(*command, "import", file, "--name=red/x", "--replace", status=1)
        run_command(*command, "import", file, "--name=blue/y")
        assert server.metric("ocula_caller_calls_total", caller="blue", grpc_code="OK") > 3
        assert "caller=blue" in server.log


def test_tokens_follow_their_file(tmp_path, shm_path):
    tokens, image = tmp_path / "tokens", np.ones((700, 900), np.uint8)
    tokens.write_text("leaver\nstayer\n")
    with (
        Server(token_file=tokens, shm_socket=shm_path) as server,
        server.ready_client(token="leaver", shm_socket=shm_path) as leaver,
        server.ready_client(token="stayer") as stayer,
        live_feed(ROWS, ROWS) as (feed, _),
        live_feed(ROWS, ROWS) as (other_feed, add),
    ):
        leaver.morphology(image, "erode")
        ended, kept = leaver.flow_stream(feed), stayer.flow_stream(other_feed)
        next(ended), next(kept)

        tokens.write_text("stayer, write\n")
        server.wait_for_log("error the earlier tokens stay in force.*line 1")
        assert server.metric("ocula_credentials_stale") == 1
        assert leaver.integral(PIXEL).sum[1, 1] == 7

        tokens.write_text("stayer write\n")
        server.process.send_signal(signal.SIGHUP)
        for call in (lambda: next(ended), lambda: leaver.integral(PIXEL)):
            with pytest.raises(ocula.UnauthenticatedError):
                call()
        eventually(lambda: server.metric("ocula_shm_regions") == 0)
        assert server.metric("ocula_credentials_stale") == 0
        add(ROWS), next(kept)
        stayer.create_collection("now allowed")


def test_tls_follows_its_files(files, tmp_path):
    def connects(authority):
        try:
            with ocula.Client(server.address, server_ca=authority, retries=0) as client:
                return bool(client.info())
        except ocula.UnavailableError:
            return False

    flags = {name: Path(shutil.copy(path, tmp_path)) for name, path in tls_flags(files).items()}
    with Server(**flags) as server:
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=new"]
        names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "new.key", "-out", "new.pem"]
        program = [tool("openssl"), "req", "-x509", *key, *names]
        subprocess.run(program, cwd=tmp_path, check=True, capture_output=True)
        shutil.copy(tmp_path / "new.pem", flags["tls_cert"])
        server.wait_for_log("error the earlier TLS files stay in force.*is not the key")
        assert connects(files / "ca.pem")
        shutil.copy(tmp_path / "new.key", flags["tls_key"])
        server.wait_for_log("read the TLS files again")
        assert connects(tmp_path / "new.pem")
        assert not connects(files / "ca.pem")
