"""Tables of rectangles, points and pairs, as people and their programs write them."""

import json
from pathlib import Path

import numpy as np
import pytest

CLEAN = "x,y,width,height\n1,2,5,3\n0,0,2,2\n"
SPELLINGS = {
    "no header": "1,2,5,3\n0,0,2,2",
    "numpy's header": "# y,x,height,width\n2,1,3,5\n0,0,2,2\n",
    "numpy's defaults": "# y, x, height, width\n2.0e+00 1.0e+00 3.0e+00 5.0e+00\n0 0 2 2\n",
    "a name like a comment": "name,x,y,width,height\n# 1,1,2,5,3\nb,0,0,2,2\n",
    "a spreadsheet's error": "note,x,y,w,h\n#N/A,1,2,5,3\n,0,0,2,2\n",
    "quoted commas and lines": 'note,x,y,w,h\n"a, ""b""",1,2,5,3\n"c\n9,9,9,9,9",0,0,2,2\n',
    "a stray quote": 'note,x,y,w,h\n5" disk,1,2,5,3\n3" disk,0,0,2,2\n',
    "all quoted": '"x","y","w","h"\n"1","2","5","3"\n"0","0","2","2"\n',
    "excel's separator": "sep=,\r\nx,y,w,h\r\n1,2,5,3\r\n0,0,2,2\r\n",
    "semicolons and decimal commas": "\ufeffX;Y;Width;Height\n1,0;2,0;5,0;3,0\n0;0;2;2\n",
    "a title": "Zones of camera 2,,,\n,,,\nx,y,w,h\n1,2,5,3\n0,0,2,2\n",
    "left and top": "Top (px)\tLeft (px)\tWidth\tHeight\n2\t1\t5\t3\n0\t0\t2\t2\n",
    "pandas' index": ",x,y,width,height\n0,1.0,2.0,5.0,3.0\n1,0.0,0.0,2.0,2.0\n",
    "comments and blanks": "# Zones\n\n1, 2, 5, 3  # door\n\n0, 0, 2, 2\n# The end\n",
    "old line ends": "x,y,w,h\r1,2,5,3\r0,0,2,2\r",
    "two files joined": "x,y,w,h\n1,2,5,3\nw,h,x,y\n2,2,0,0\n",
}
REFUSED = {
    "x1,y1,x2,y2\n1,2,6,5\n": "no column for width",
    "# xmin,ymin,xmax,ymax\n1,2,6,5\n": "no column for width",
    "x,y,w,h,x\n1,2,5,3,4\n": "more than one column for x",
    "x,y,w,h\n1,2,5\n": "line 2",
    "x,y,w,h\n1,2,5,3\n#REF!,0,2,2\n": "line 3",
    "x,y,w,h\n1,2,5,3\n0,,2,2\n": "its y must be a whole number",
    "1,2,5,3\n0.5,0,2,2\n": "its x must be a whole number",
    "1,2,5,x\n0,0,2,2\n": "line 1",
    "7,1,2,5,3\n": "header",
    "x;y;w;h\n1.000;2;5;3\n": "thousands",
    "x\0,\0y\0": "UTF-16",
}


@pytest.fixture
def sums(command):
    np.save("image", np.arange(100, dtype=np.uint8).reshape(10, 10))

    def of(table, status=0):
        Path("table.csv").write_bytes(table.encode())
        return command("integral", "image.npy", "--rectangles=table.csv", status=status)

    return of


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_tables_result(sums, spelling):
    done = sums(SPELLINGS[spelling])
    assert [line.split(",")[2] for line in done.stdout.split()] == ["sum", "495", "22"]
    assert done.stdout == sums(CLEAN).stdout
    assert "table.csv" not in done.stderr


@pytest.mark.parametrize("table", REFUSED)
def test_what_is_unclear_is_refused_with_its_cause(sums, table):
    assert REFUSED[table] in sums(table, status=1).stderr


def test_a_row_that_is_commented_out_is_mentioned(sums):
    done = sums(CLEAN + "# 3,3,4,4\n")
    assert done.stdout == sums(CLEAN).stdout
    assert "table.csv" in done.stderr


@pytest.fixture
def frames(command, small_pair):
    for name, frame in zip("ab", small_pair, strict=True):
        np.save(name, frame)
    return "a.npy", "b.npy"


@pytest.mark.parametrize(
    ("flag", "table", "values"),
    [
        ("--region", SPELLINGS["numpy's header"], ["1,2,5,3", "0,0,2,2"]),
        ("--point", 'id;y;x\n"a;b";20,5;30\nc;7;8,25\n', ["30,20.5", "8.25,7"]),
    ],
)
def test_flows_points_and_regions(command, frames, flag, table, values):
    Path("table.csv").write_text(table)
    command("flow", *frames, f"{flag}s=table.csv", "-o", "file.csv")
    command("flow", *frames, *(f"{flag}={each}" for each in values), "-o", "flags.csv")
    assert len(Path("flags.csv").read_text().split()) == 3
    assert Path("file.csv").read_text() == Path("flags.csv").read_text()


@pytest.mark.parametrize("zones", [{"file": "zones.csv"}, {"file": "zones.npy"}])
def test_a_pipelines_rectangles_may_be_written_as_floats(command, sums, zones):
    Path("zones.csv").write_text(SPELLINGS["pandas' index"])
    np.save("zones", np.float64([[1, 2, 5, 3], [0, 0, 2, 2]]))
    steps = [{"name": "sums", "integral": {"image": "image", "rectangles": "zones"}}]
    pipeline = {"constants": {"zones": zones}, "steps": steps, "outputs": ["sums.sum"]}
    Path("job.json").write_text(json.dumps(pipeline))
    command("pipeline", "job.json", "image.npy", "-o", "sums.npy")
    assert np.load("sums.npy").ravel().tolist() == [495, 22]


def test_pairs_by_label(command, gallery, random):
    labels = ["a, b.jpg", "#2.jpg", "0", "twin", "twin"]
    gallery.add_many(random.integers(0, 256, (5, 3, 8), np.uint8), labels)

    def pairs(table, status=0):
        Path("pairs.csv").write_text(table)
        return command("collection", "pairs", gallery.name, "--pairs=pairs.csv", status=status)

    expected = pairs("0,1\n1,2\n").stdout
    assert len(expected.split()) > 2
    assert pairs('train,query\n#2.jpg,"a, b.jpg"\n2,#2.jpg\n').stdout == expected
    assert pairs('query_label,train_label\n"a, b.jpg",#2.jpg\n#2.jpg,0\n').stdout == expected
    for label in ("twin", "nobody.jpg"):
        assert "label of just one image" in pairs(f"query,train\n0,{label}\n", status=1).stderr
