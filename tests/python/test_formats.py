"""What earlier releases stored opens whole."""

import hashlib
import json
import shutil

import numpy as np
import pytest

from harness import ROOT, Server

FOLDER = ROOT / "tests/formats/1"
CONTENTS = json.loads((FOLDER / "contents.json").read_text())


def assert_whole(client, name):
    gallery, expected = client.collection(name), CONTENTS[name]
    assert gallery.describe().next_image == expected["next_image"]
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


@pytest.mark.parametrize(("file", "name"), [("orb.ocula", "orb"), ("sift.ocula", "sift as floats")])
def test_an_export_is_imported(command, client, file, name):
    command("collection", "import", FOLDER / file)
    try:
        assert_whole(client, name)
    finally:
        client.collection(name).delete()
