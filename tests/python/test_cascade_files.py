"""Both clients' readers of cascade files, the C++ one through the command."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import ocula
from cascades import astronaut, cascade_file, crowd, in_old_format, lbp_file
from harness import Server

# Finds windows whose left half is the brighter.
XML = """<?xml version="1.0"?>
<opencv_storage>
<cascade>
  <featureType>HAAR</featureType>
  <height>6</height>
  <width>8</width>
  <stages>
    <_>
      <stageThreshold>5.e-01</stageThreshold>
      <weakClassifiers>
        <_><internalNodes>0 -1 0 1.5e+00</internalNodes><leafValues>0. 1.</leafValues></_>
      </weakClassifiers></_></stages>
  <features>
    <_><rects><_>0 0 8 6 -1.</_><_>0 0 4 6 2.</_></rects><tilted>0</tilted></_></features>
</cascade>
</opencv_storage>
"""
OLD_XML = """<?xml version="1.0"?>
<opencv_storage>
<edges type_id="opencv-haar-classifier">
  <size>8 6</size>
  <stages>
    <_>
      <trees>
        <_>
          <_>
            <feature><rects><_>0 0 8 6 -1.</_><_>0 0 4 6 2.</_></rects><tilted>0</tilted></feature>
            <threshold>1.5</threshold><left_val>0.</left_val><right_val>1.</right_val></_></_>
      </trees>
      <stage_threshold>0.5</stage_threshold><parent>-1</parent><next>-1</next></_></stages></edges>
</opencv_storage>
"""
EDGE = np.repeat(np.uint8([[200, 0]] * 6), 4, axis=1)
HEADER = "x,y,width,height,neighbors"


@pytest.mark.parametrize(
    "data",
    [
        XML.encode(),
        XML.encode("utf-8-sig"),
        XML.encode("utf-16"),
        XML.replace("\n", "\r\n").replace(" -1 ", "\r\n\t-1\n").encode(),
        XML.replace("<cascade>", "<!-- © --><cascade>").replace(" -1 ", " <!-- -->-1 ").encode(),
        XML.replace("<opencv_s", "<!------\n  A licence -- or two\n------->\n<opencv_s").encode(),
        OLD_XML.encode(),
        XML.replace("0 -1 0", "0<!-- --> <!-- -->-1 0").encode(),
        XML.replace("cascade>", "edges>").replace("<tilted>0</tilted>", "").encode(),
        XML.replace("?>", ' encoding="ISO-8859-1"?><!-- é -->').encode("latin-1"),
    ],
    ids=[
        "plain",
        "bom",
        "utf-16",
        "crlf",
        "comments",
        "dashes",
        "old",
        "gap",
        "renamed",
        "latin-1",
    ],
)
def test_forms_of_one_file(command, data):
    Path("edge.xml").write_bytes(data)
    np.save("edge.npy", EDGE)
    assert ocula.Cascade.load("edge.xml").hash == ocula.Cascade.parse(XML).hash
    printed = command("detect", "edge.xml", "edge.npy", "--min_neighbors=0").stdout
    assert printed.split() == [HEADER, "0,0,8,6,1"]


def assert_both_refuse(command, client, path, text):
    np.save("edge.npy", EDGE)
    with pytest.raises(ocula.InvalidArgumentError) as refusal:
        client.detect(EDGE, ocula.Cascade.load(path))
    assert text in str(refusal.value)
    assert text in command("detect", path, "edge.npy", status=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        (XML, "", "bad.xml is not well-formed XML"),
        (XML, "%YAML:1.0", "bad.xml is not well-formed XML"),
        (XML, "<html/>", "bad.xml is XML, but not one of OpenCV's cascades"),
        ("</cascade>", "", "bad.xml is not well-formed XML"),
        ("<featureType>HAAR</featureType>", "<size>8 6</size>", "has no <stage_threshold>"),
        ("HAAR", "LBP", "internalNodes has 4 numbers; it must have a multiple of 11"),
        ("HAAR", "HOG", "bad.xml is a cascade of 'HOG' features"),
        ("<width>8</width>", "", "bad.xml is a malformed cascade: cascade has no <width>"),
        (">8<", ">8.5<", "cascade.width has '8.5' in place of a 32-bit integer"),
        (">8<", ">4294967304<", "cascade.width has '4294967304' in place of a 32-bit integer"),
        ("5.e-01", "0,5", "cascade.stages[0].stageThreshold has '0,5' in place of a number"),
        (" 1.5e+00", "", "weakClassifiers[0].internalNodes has 3 numbers; it must have a multiple"),
        ("4 6 2.", "4 6", "cascade.features[0].rects[1] has 4 numbers; it must have 5"),
        # The server finds these.
        ("0 -1 0", "0 -1 7", "cascade.stages[0].trees[0].nodes[0].feature is 7"),
        ("0 -1 0", "1 -1 0", "no cycle"),
        ("0. 1.", "0. 1e99", "cascade.stages[0].trees[0].leaves[1] is inf"),
        ("<tilted>0", "<tilted>1", "cascade.features[0].rectangles[0] is 8x6 at (0, 0), tilted"),
    ],
    ids=lambda value: value[:20],
)
def test_malformed_files(command, client, old, new, text):
    Path("bad.xml").write_text(XML.replace(old, new))
    assert_both_refuse(command, client, "bad.xml", text)


@pytest.mark.parametrize("form", ["lbp", "old"])
def test_the_command_reads_other_forms_as_python_does(command, client, form):
    path = lbp_file() if form == "lbp" else "old.xml"
    Path("old.xml").write_text(in_old_format(cascade_file("eye_tree_eyeglasses")))
    image = astronaut()[:256, 100:356]
    np.save("image", image)
    boxes = client.detect(image, ocula.Cascade.load(path), min_neighbors=0)
    printed = command("detect", path, "image.npy", "--min_neighbors=0").stdout.split()
    assert len(boxes) > 3
    assert np.loadtxt(printed[1:], int, delimiter=",")[:, :4].tolist() == boxes.tolist()


def test_both_clients_give_a_file_one_hash(command):
    path, token = cascade_file("frontalface_alt2"), "a" * 32
    Path("tokens").write_text(token)
    cv2.imwrite("a.png", crowd()[:70, :70])
    with Server(token_file="tokens") as server:
        with server.ready_client(token=token, is_warm=False) as client:
            client.detect(crowd()[:70, :70], ocula.Cascade.load(path))
        command("detect", path, "a.png", env={"OCULA_SERVER": server.address, "OCULA_TOKEN": token})
        assert server.metric("grpc_server_handled_total", grpc_code="NotFound") == 1


def test_the_command_lists_and_draws_boxes(command, client):
    path = cascade_file("frontalface_alt2")
    images = {"a.png": astronaut()[:256, 100:356], "b.png": crowd()[:70]}
    Path("in").mkdir()
    for name, image in images.items():
        cv2.imwrite(f"in/{name}", image)
    face = ocula.Cascade.load(path)
    expected = [
        client.detect(image, face, scale_factor=1.2, min_size=30) for image in images.values()
    ]

    options = ["--scale_factor=1.2", "--min_size=30", "--picture=out/", "-o", "boxes.npy"]
    command("detect", path, "in", *options)
    table = np.load("boxes.npy")
    assert [len(boxes) for boxes in expected] == [1, 5]
    assert table[["x", "y", "width", "height"]].tolist() == list(map(tuple, np.vstack(expected)))

    x, y, width, height = expected[0][0]
    drawn = (cv2.imread("out/a.png") != images["a.png"]).any(axis=2)
    assert drawn[y, x : x + width].all()
    assert not drawn[y + height // 2, x + width // 2]
