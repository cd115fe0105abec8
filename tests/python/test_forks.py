"""Clients in processes that fork, as multiprocessing and data loaders do."""

import subprocess
import sys
from pathlib import Path

import pytest

import forking
from harness import Server, environment, eventually

SCENARIOS = [name for name in vars(forking) if name.startswith("check_")]


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        running.ready_client().close()
        yield running


@pytest.mark.parametrize("shares_memory", [True, False], ids=["shared memory", "plain"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_in_a_process_of_its_own(server, scenario, shares_memory):
    """This one has other tests' channels and threads, which a fork would have to wait for."""
    settings = {"OCULA_SERVER": server.address, "OCULA_SHM_SOCKET": "" if shares_memory else "off"}
    done = subprocess.run(
        [sys.executable, Path(forking.__file__), scenario],
        env=environment(settings),
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    eventually(lambda: server.metric("ocula_shm_regions") == 0)
    with server.ready_client() as client:
        assert list(client.collections()) == []
