"""What earlier releases stored opens whole."""

import hashlib
import json
import shutil
import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest

from harness import ROOT, Server

FOLDER = ROOT / "tests/formats/1"
CONTENTS = json.loads((FOLDER / "contents.json").read_text())


def assert_whole(client, name):
    gallery, expected = client.collection(name), CONTENTS[name]
    assert gallery.describe().next_image == expected["next_image"]
    assert gallery.check() == []
    listed = [(each.image, each.label, each.rows) for each in gallery.images()]
    assert listed == [(each["image"], each["label"], each["rows"]) for each in expected["images"]]
    for each in expected["images"]:
        rows = gallery.get(each["image"]).descriptors
        assert hashlib.sha256(rows.tobytes()).hexdigest() == each["sha256"]
        if each["rows"]:
            assert rows.dtype == each["dtype"]
            found = client.match(rows, gallery, norm="l1")[["image", "train", "distance"]]
            assert found.tolist() == [(each["image"], i, 0) for i in range(each["rows"])]


def test_a_store_opens_and_takes_more(store, request):
    if "data_dir" in store:
        shutil.copy(FOLDER / "collections.sqlite3", store["data_dir"])
    else:
        request.getfixturevalue("postgres").restore(
            FOLDER / "postgresql.sql", store["database_url"]
        )
    with Server(**store) as server, server.ready_client() as client:
        assert sorted(each.name for each in client.collections()) == sorted(CONTENTS)
        for name in CONTENTS:
            assert_whole(client, name)
        assert client.collection("orb").add(np.ones((2, 32), np.uint8)) == 5
        assert client.create_collection("new").add(np.ones((2, 32), np.uint8)) == 0


def test_a_kill_during_the_migration_loses_nothing(shared_client, tmp_path):
    """Many more images make it long enough to interrupt."""
    file = shutil.copy(FOLDER / "collections.sqlite3", tmp_path)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(
            "INSERT INTO collections VALUES (1, 'many', 0, NULL, 1, 32, 5e4, 0, 5e4, 5e4)"
        )
        rows = [(i,) for i in range(50_000)]
        database.executemany("INSERT INTO images VALUES (1, ?, 1, 1, '')", rows)
        database.executemany("INSERT INTO parts VALUES (1, ?, 1, randomblob(32))", rows)
    versions = []
    for pause in (0, 0.01, 0.03, 0.1, 0.2):
        if 2 in versions:
            break
        with Server(data_dir=tmp_path) as server:
            server.wait_for_log("migrating")
            time.sleep(pause)
            server.kill()
        with closing(sqlite3.connect(file)) as database:
            versions += database.execute("PRAGMA user_version").fetchone()
    assert versions[0] == 1
    with Server(data_dir=tmp_path) as server, server.ready_client() as client:
        assert client.collection("many").check() == []
        for name in CONTENTS:
            assert_whole(client, name)


@pytest.mark.parametrize(("file", "name"), [("orb.ocula", "orb"), ("sift.ocula", "sift as floats")])
def test_an_export_is_imported(command, client, file, name):
    command("collection", "import", FOLDER / file)
    try:
        assert_whole(client, name)
    finally:
        client.collection(name).delete()
