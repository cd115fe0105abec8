"""`ocula match` and `ocula collection`."""

import csv
import io
import json
import os
import pty
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from harness import BIN, assert_same, data_path

HOSTILE_LABELS = ["=1+1", " @SUM(A1)", "-2", 'a,"b"\r\nc', "\x1b]0;x\x07\x9b2J\x7f", "名前\\"]


@pytest.fixture
def files(command, random):
    """q.npy, a.npy, b.npy and c.npy, in NumPy's default type."""
    made = [random.normal(size=(rows, 4)) for rows in (12, 40, 30, 9)]
    for name, rows in zip("qabc", made, strict=True):
        np.save(name, rows)
    return made


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def as_array(records, dtype):
    return np.array([tuple(record[name] for name in dtype.names) for record in records], dtype)


def write_vecs(path, rows):
    Path(path).write_bytes(b"".join(np.int32(len(row)).tobytes() + row.tobytes() for row in rows))


def test_each_output_format(command, client, files):
    expected = client.match(files[0], files[1:], k=2)
    search = ["match", "q.npy", "a.npy", "b.npy", "c.npy", "-k2"]
    for name in ("m.npy", "m.csv", "m.JSON"):
        command(*search, "-o", name)
    assert_same(np.load("m.npy"), expected)
    for records in (read_csv(Path("m.csv").read_text()), json.loads(Path("m.JSON").read_text())):
        assert_same(as_array(records, expected.dtype), expected)
    assert command(*search).stdout == Path("m.csv").read_text()
    assert command(*search, "--format=json").stdout == Path("m.JSON").read_text()
    assert json.loads(command(*search, "--radius=0", "--format=json").stdout) == []


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("--radius=1.5 --norm=l1", {"radius": 1.5, "norm": "l1"}),
        ("--ratio=0.8 --ratio_across_images", {"ratio": 0.8, "ratio_across_images": True}),
        ("--cross_check --include=0,2:", {"cross_check": True, "include": [0, 2]}),
        ("--include=:2 --exclude=0:1", {"include": 1}),
        ("--mask=eye.npy --mask 2=none.npy", {"masks": {0: np.eye(12, 40), 2: np.zeros((12, 9))}}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_mode(command, client, gallery, files, arguments, options):
    np.save("eye", np.eye(12, 40, dtype=bool))
    np.save("none", np.zeros((12, 9)))
    gallery.add_many(files[1:])
    expected = client.match(files[0], gallery, **options)
    assert expected.tolist() != client.match(files[0], gallery).tolist()
    for train in (["a.npy", "b.npy", "c.npy"], ["--collection", gallery.name]):
        command("match", *arguments.split(), "q.npy", *train, "-o", "m.npy")
        assert_same(np.load("m.npy"), expected)


def test_top_images_and_the_distance_matrix(command, client, files):
    search = ["match", "q.npy", "a.npy", "b.npy", "--format=json"]
    assert json.loads(command(*search, "--top_images=2").stdout) == [
        {"image": each.image, "matches": each.matches, "label": "ab"[each.image] + ".npy"}
        for each in client.top_images(files[0], files[1:3])
    ]
    np.save("mask", np.eye(12, 40))
    expected = client.distance_matrix(files[0], files[1:3], masks={0: np.eye(12, 40)}).distances
    command(*search[:-1], "--mask=mask.npy", "--distance_matrix", "-o", "d.npy")
    assert_same(np.load("d.npy"), expected)
    listed = np.zeros_like(expected)
    for cell in json.loads(command(*search, "--mask=mask.npy", "--distance_matrix").stdout):
        listed[cell["query"], 40 * cell["image"] + cell["train"]] = cell["distance"] or np.inf
    assert_same(listed, expected)


def test_sift5k_from_its_own_files(command):
    folder = data_path("sift5k")
    command("match", folder / "query.fvecs", folder / "base.fvecs", "-k100", "-o", "m.npy")
    truth = np.fromfile(folder / "groundtruth.ivecs", "<i4").reshape(-1, 101)[:, 1:]
    assert_same(np.load("m.npy")["train"].reshape(-1, 100), truth)


@pytest.mark.parametrize(
    ("name", "dtype"), [("t.fvecs", "<f4"), ("t.BVECS", "u1"), ("t.ivecs", "<i8"), ("t.npy", "i1")]
)
def test_descriptor_files(command, name, dtype):
    rows = np.array([[1, 2, 3], [9, 9, 9], [4, 5, 7]], dtype)
    if name.endswith("npy"):
        np.save(name, rows)
    else:
        write_vecs(name, rows.astype("<i4") if dtype == "<i8" else rows)
    np.save("row", np.array([4, 5, 6], dtype))
    Path("empty.fvecs").touch()
    assert command("match", "row.npy", "empty.fvecs", name).stdout.split() == [
        "query,image,train,distance",
        "0,1,2,1",
    ]


def test_a_collections_life(command, client, files):
    def run(action, *arguments, **options):
        # The name is also a subcommand's.
        return command("collection", action, "list", *arguments, **options)

    run("create", "--ttl=12h")
    assert "list" in run("create", status=1).stderr
    for _ in range(2):
        assert read_csv(run("add", "a.npy", "b.npy", "--request_id=life").stdout) == [
            {"image": "0", "rows": "40", "label": "a.npy"},
            {"image": "1", "rows": "30", "label": "b.npy"},
        ]
    run("add", "--label", "third", "c.npy")
    run("remove", "1")
    assert run("images").stdout.split() == ["image,rows,label", '0,40,"a.npy"', '2,9,"third"']
    run("get", "2", "-o", "back.npy")
    assert_same(np.load("back.npy"), np.float32(files[3]))

    info = client.collection("list").describe()
    assert (info.expire_time - info.create_time).total_seconds() == 12 * 3600
    (described,) = json.loads(run("describe", "--format=json").stdout)
    assert described == {
        **{"name": "list", "type": "float32", "length": 4, "images": 2, "rows": 49},
        "next_image": 3,
        "create_time": f"{info.create_time:%FT%TZ}",
        "expire_time": f"{info.expire_time:%FT%TZ}",
    }
    assert described in json.loads(command("collection", "list", "--format=json").stdout)

    run("clear")
    assert json.loads(run("describe", "--format=json").stdout)[0]["type"] is None
    run("delete")
    assert "list" in run("describe", status=1).stderr


def test_a_folder_stands_for_its_descriptors_in_natural_order(command, gallery, files):
    Path("in").mkdir()
    np.save("in/10", files[1])
    write_vecs("in/9.fvecs", np.float32(files[2]))
    Path("in/9.jpg").touch()
    added = command("collection", "add", gallery.name, "in")
    assert "not named like descriptors: 9.jpg" in added.stderr
    assert [(i.label, i.rows) for i in gallery.images()] == [("in/9.fvecs", 30), ("in/10.npy", 40)]
    ranked = read_csv(command("match", "a.npy", "in", "--top_images=2").stdout)
    assert ranked == [{"image": "1", "matches": "40", "label": "in/10.npy"}]


def test_many_files_go_in_parts_and_can_be_retried(command, gallery):
    np.save("large", np.zeros((2500, 4096), np.uint8))
    add = ["collection", "add", gallery.name, "large.npy", "large.npy", "large.npy", "late.npy"]
    done = command(*add, "--request_id=parts", status=1)
    assert "only the first 2 files were added: cannot read late.npy" in done.stderr
    np.save("late", np.zeros((1, 4096), np.uint8))
    assert len(read_csv(command(*add, "--request_id=parts").stdout)) == 4
    assert gallery.describe().images == 4


def printed_on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    with subprocess.Popen([BIN / "ocula", *arguments], stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # That is how a terminal ends.
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    return shown.decode()


def test_labels_stay_text(command, gallery, files):
    labels = [f"--label={label}" for label in HOSTILE_LABELS]
    command("collection", "add", gallery.name, *labels, *["c.npy"] * len(labels))
    images = ["collection", "images", gallery.name]
    listed = json.loads(command(*images, "--format=json").stdout)
    assert [each["label"] for each in listed] == HOSTILE_LABELS

    command(*images, "-o", "images.csv")
    cells = [each["label"] for each in read_csv(Path("images.csv").read_bytes().decode())]
    assert cells == ["'" + label for label in HOSTILE_LABELS[:3]] + HOSTILE_LABELS[3:]

    for arguments in (images, [*images, "--format=json"], ["collection", "images", labels[4][8:]]):
        shown = printed_on_a_terminal(*arguments)
        assert "]0;x" in shown
        assert all(line.isprintable() for line in shown.split("\r\n"))


def test_pairs_equal_the_librarys(command, gallery, files):
    gallery.add_many(files)

    def expect(arguments, *pairs, **options):
        command("collection", "pairs", gallery.name, *arguments.split(), "-o", "pairs.npy")
        assert np.load("pairs.npy").tolist() == [
            (pair.position, pair.query_image, pair.train_image, query, row, distance)
            for pair in gallery.match_pairs(*pairs, **options)
            for query, _, row, distance in pair.matches.tolist()
        ]
        Path("pairs.npy").unlink()

    expect("--ratio=0.9 --cross_check --min_matches=7", ratio=0.9, cross_check=True, min_matches=7)
    expect("--start=4 -k2 --norm=l1", start=4, k=2, norm="l1")
    listed = [(3, 0), (1, 2)]
    expect("--pair=3,0 --pair 1,2", listed)
    np.save("listed", listed)
    expect("--pairs=listed.npy", listed)
    for text in (
        "3 0\n1   2",
        '\ufeff"Train";Note;"Query"\r\n0;a b;3\r\n;;\r\n2;; 1\r\n',
        "# From np.savetxt\n3.0e+00\t0.0e+00\n\n1.0e+00\t2.0e+00\n",
    ):
        Path("listed.txt").write_bytes(text.encode())
        expect("--pairs=listed.txt", listed)


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("match q.npy", 1, "give train files, or --collection"),
        ("match q.npy a.npy -c NAME", 2, "excludes"),
        ("match q.npy -c nowhere", 1, "nowhere"),
        ("match q.npy a.npy -o out.txt", 1, ".csv, .json or .npy"),
        ("match q.npy a.npy -o nowhere/out.csv", 1, "no such folder"),
        ("match q.npy a.npy --include=1-3", 2, "FIRST:END"),
        ("match q.npy a.npy --mask=q.npy --mask=0=q.npy", 2, "once for an image"),
        ("match q.npy a.npy --distance_matrix -k2", 1, "takes no -k"),
        ("match q.npy cut.fvecs", 1, "cut.fvecs: the file ends inside row 1"),
        ("match q.npy ragged.fvecs", 1, "ragged.fvecs: row 1 has length 5 and row 0 has 4"),
        ("match q.npy huge.npy", 1, "huge.npy has 4294967296"),
        ("match q.npy a.npy -o a.npy", 1, "a.npy is an input, and would be replaced"),
        ("match q.npy -c NAME -o ./q.npy", 1, "q.npy is an input"),
        ("collection add NAME a.npy -o a.npy", 1, "a.npy is an input"),
        ("collection pairs NAME --pairs=sheet.csv -o sheet.csv", 1, "sheet.csv is an input"),
        ("collection", 2, "The subcommands are create, add, get,"),
        ("collection create x --ttl=-1", 2, "SECONDS"),
        ("collection add NAME a.npy b.npy --label=x", 1, "1 labels for 2 files"),
        ("collection add NAME a.npy missing.npy -o out.csv", 1, "missing.npy: No such file"),
        ("collection add NAME a.npy --label=caf\udce9", 1, r'label is "caf\xe9"; it must be UTF-8'),
        ("collection get NAME 7 -o out.npy", 1, "7"),
        ("collection pairs NAME --pairs=sheet.csv", 1, 'line 2 is "#N/A,1"'),
        ("collection pairs NAME --pair=0,1 -o out.csv", 1, "image"),
        ("collection pairs NAME --start=3 -o sheet.csv", 1, "name a new file"),
    ],
    ids=ascii,
)
def test_failures_name_the_cause(command, gallery, files, tmp_path, arguments, status, text):
    write_vecs("ragged.fvecs", [np.ones(4, "f4"), np.ones(5, "f4")])
    Path("cut.fvecs").write_bytes(Path("ragged.fvecs").read_bytes()[:30])
    np.save("huge", [[2**32]])
    Path("sheet.csv").write_text("0,1\n#N/A,1\n")
    done = command(*arguments.replace("NAME", gallery.name).split(), status=status)
    assert text in done.stderr
    assert (done.stdout, list(tmp_path.glob("out.*")), gallery.describe().images) == ("", [], 0)
