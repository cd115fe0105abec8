import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import cv2
import numpy as np
import pytest
from skimage import data

import ocula.cv
from harness import Server, run_command
from neighbours import Postgres


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="module")
def shared_client(server):
    """One for each module, so that it follows a module's own `server`."""
    with server.ready_client() as connected:
        yield connected


@pytest.fixture
def client(shared_client):
    """A client of the shared server. ocula.cv uses it too, and has not yet warned of anything."""
    ocula.cv._fallback._warned.clear()
    ocula.cv.set_client(shared_client)
    return shared_client


@pytest.fixture(scope="module")
def shm_path():
    """For --shm_socket. It is short, as a socket's path must be."""
    with tempfile.TemporaryDirectory() as folder:
        yield f"{folder}/shm"


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    """The flags for an empty store, of each kind."""
    if request.param == "sqlite":
        return {"data_dir": tmp_path}
    return {"database_url": request.getfixturevalue("postgres").new_database()}


@pytest.fixture(scope="session")
def postgres_server(postgres):
    """Like `server`, with the other store."""
    with Server(database_url=postgres.new_database()) as running:
        yield running


@pytest.fixture(scope="session")
def pocl_only(tmp_path_factory):
    """An environment that hides every other driver."""
    vendors = tmp_path_factory.mktemp("vendors")
    (vendors / "pocl.icd").write_text("libpocl.so.2\n")
    return {"OCL_ICD_VENDORS": f"{vendors}/", "OCL_ICD_FILENAMES": None}


@pytest.fixture
def pool():
    """Threads for calls that wait. Nobody waits for them, since a failed test may strand some."""
    threads = ThreadPoolExecutor(64)
    yield threads
    threads.shutdown(wait=False, cancel_futures=True)


@pytest.fixture
def random():
    return np.random.default_rng(20260101)


@pytest.fixture(scope="session")
def stereo():
    """Two BGR photographs of one scene."""
    return [np.ascontiguousarray(view[..., ::-1]) for view in data.stereo_motorcycle()[:2]]


@pytest.fixture(scope="session")
def small_pair(stereo):
    """The same in grey, shrunk so that the motion is a few pixels."""
    grey = (cv2.cvtColor(view, cv2.COLOR_BGR2GRAY) for view in stereo)
    return [cv2.resize(view, (185, 125), interpolation=cv2.INTER_AREA) for view in grey]


@pytest.fixture
def command(server, client, tmp_path, monkeypatch):
    """Runs `ocula` in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OCULA_SERVER", server.address)
    return run_command


@pytest.fixture(scope="session")
def video(stereo):
    """Six colour frames that pan across a photograph."""
    return [stereo[0][200 + i : 320 + i, 300 + 2 * i : 460 + 2 * i] for i in range(6)]


@pytest.fixture
def gallery(client):
    """An empty collection on the shared server."""
    collection = client.create_collection(f"gallery-{uuid.uuid4()}")
    yield collection
    with suppress(ocula.NotFoundError):
        collection.delete()


@pytest.fixture(params=["inline", "stored"])
def as_train(request, gallery):
    """Makes a list of images' descriptors into something to search, in each of the two ways."""

    def store(images):
        gallery.clear()
        gallery.add_many(images)
        return gallery

    return store if request.param == "stored" else list


@pytest.fixture
def without_ipp():
    """Intel's library, which some builds of cv2 filter and resize with, rounds in its own way."""
    was_used = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    yield
    cv2.ipp.setUseIPP(was_used)


@pytest.fixture
def step(client):
    """Runs a pipeline of one step."""

    def run_alone(name, *arguments, **options):
        p = ocula.Pipeline()
        p.output(result=getattr(p, name)(*arguments, **options))
        return client.run(p)["result"]

    return run_alone
