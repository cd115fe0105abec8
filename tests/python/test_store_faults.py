"""A disk that is full, read-only, damaged or taken away loses nothing in silence."""

import csv
import resource
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest

import ocula
from harness import WITHOUT_PRIVILEGE, Server, assert_same, run_command

FILE = "collections.sqlite3"
ROW = np.ones((1, 32), np.uint8)


@contextmanager
def serving(folder, **flags):
    with Server(data_dir=folder, **flags) as server, server.ready_client(retries=2) as client:
        yield server, client


@pytest.mark.parametrize("gone", ["folder", "file"])
def test_no_write_to_a_deleted_database_is_acknowledged(shared_client, tmp_path, gone):
    folder = tmp_path / "data"
    with serving(folder) as (_, client):
        client.create_collection("c").add(ROW, "kept")
    shutil.copy(folder / FILE, tmp_path)
    with serving(folder) as (server, client):
        gallery = client.collection("c")
        gallery.add(2 * ROW)
        assert len(client.match(ROW, gallery, k=9)) == 2
        shutil.rmtree(folder) if gone == "folder" else (folder / FILE).unlink()
        for _ in range(3):
            with pytest.raises(ocula.DataLossError, match="deleted while in use"):
                gallery.add(ROW)
        assert not (folder / FILE).exists()
        server.wait_for_log("error.*deleted while in use")

        folder.mkdir(exist_ok=True)
        shutil.copy(tmp_path / FILE, folder)
        assert gallery.add(5 * ROW, "new") == 1
        assert client.match(5 * ROW, gallery).tolist() == [(0, 1, 0, 0)]
        server.wait_for_log("warning.*replaced while in use")
        server.kill()
    with serving(folder) as (_, client):
        assert [each.label for each in client.collection("c").images()] == ["kept", "new"]


def test_a_deleted_log_loses_nothing(shared_client, tmp_path):
    with serving(tmp_path) as (server, client):
        gallery = client.create_collection("c")
        gallery.add(ROW)
        (tmp_path / f"{FILE}-wal").unlink()
        gallery.add(ROW)
        server.kill()
    with serving(tmp_path) as (_, client):
        assert client.collection("c").describe().images == 2


@pytest.mark.parametrize("damage", ["some bytes", "pages", "label"])
def test_damage_is_named_and_can_be_removed(shared_client, tmp_path, random, damage):
    images = random.integers(1, 256, (4, 5000, 32), np.uint8)
    with serving(tmp_path) as (_, client):
        client.create_collection("c").add_many(images, [f"picture {i}" for i in range(4)])
    file = bytearray((tmp_path / FILE).read_bytes())
    at = file.index(b"picture 2" if damage == "label" else images[2, 2000].tobytes())
    count = {"some bytes": 8, "pages": 40_000, "label": 3}[damage]
    file[at : at + count] = bytes(count)
    (tmp_path / FILE).write_bytes(file)

    with serving(tmp_path) as (server, client):
        gallery, command = client.collection("c"), ("--server", server.address, "collection")
        for needs_it in (lambda: client.match(ROW, gallery), lambda: gallery.get(2)):
            with pytest.raises(ocula.DataLossError, match='image 2 of collection "c"'):
                needs_it()
        assert (
            "image 2" in run_command(*command, "export", "c", "-o", tmp_path / "e", status=1).stderr
        )
        assert [each.image for each in gallery.check()] == [2]
        (row,) = csv.DictReader(run_command(*command, "check", status=1).stdout.splitlines())
        assert (row["collection"], row["image"]) == ("c", "2")

        gallery.remove(2)
        run_command(*command, "check", "c")
        assert_same(gallery.get(3).descriptors, images[3])
        assert client.match(images[3, :1], gallery).tolist() == [(0, 3, 0, 0)]
        assert gallery.add(ROW) == 4
        gallery.delete()


def fill(client, random):
    """Small images, whose deletion changes the most pages."""
    for name in "abc":
        client.create_collection(name).add_many(random.integers(0, 256, (2000, 40, 32), np.uint8))
    with pytest.raises(ocula.ResourceExhaustedError, match="full"):  # noqa: PT012
        while True:
            client.collection("a").add(random.integers(0, 256, (9000, 32), np.uint8))


def delete_and_add_again(client):
    client.collection("a").remove(0)
    client.collection("b").clear()
    client.collection("c").delete()
    assert client.collection("b").add(np.ones((30_000, 32), np.uint8)) == 0
    assert client.collection("a").check() == []


def test_deleting_works_at_a_limit_on_file_size(shared_client, tmp_path, random):
    with serving(tmp_path) as (server, client):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (16 << 20, 16 << 20))
        fill(client, random)
        delete_and_add_again(client)


@pytest.mark.parametrize("restarts", [False, True])
def test_deleting_works_on_a_full_disk(shared_client, tmp_path, random, restarts):
    script = f"mount -t tmpfs -o size=24m none {tmp_path} && echo && cat"
    holder = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as disk:
        if not disk.stdout.readline():
            pytest.skip("this user may not mount a small disk")
        inside = ["nsenter", f"--target={disk.pid}", "--user", "--mount", "--preserve-credentials"]
        take_the_rest = [*inside, "sh", "-c", f"cat /dev/zero >>{tmp_path}/other 2>/dev/null"]
        with serving(tmp_path, launcher=inside) as (_, client):
            fill(client, random)
            subprocess.run(take_the_rest)
            if not restarts:
                return delete_and_add_again(client)
        subprocess.run(take_the_rest)
        with serving(tmp_path, launcher=inside) as (_, client):
            return delete_and_add_again(client)


def test_writes_work_again_once_the_folder_is_writable(shared_client, tmp_path):
    with serving(tmp_path) as (server, client):
        client.create_collection("c")
        server.kill()
    subprocess.run(["chmod", "-R", "a-w", tmp_path], check=True)
    with serving(tmp_path, launcher=WITHOUT_PRIVILEGE) as (_, client):
        try:
            with pytest.raises(ocula.FailedPreconditionError):
                client.collection("c").add(ROW)
            client.collection("c").describe()
        finally:
            subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)
        assert client.collection("c").add(ROW) == 0
