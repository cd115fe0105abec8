import asyncio
import itertools

import cv2
import numpy as np
import pytest

import ocula
import ocula.cv
from cascades import (
    astronaut,
    cascade_file,
    crowd,
    in_old_format,
    in_order,
    opencv_detections,
    photographs,
)
from harness import NO_FALLBACK, SERVICE, Server, assert_same
from ocula.v1 import cascade_pb2

pytestmark = NO_FALLBACK

SERIAL_NUMBERS = itertools.count()
OPTIONS = [
    {},
    {"minNeighbors": 0},
    {"scaleFactor": 1.05, "minNeighbors": 1, "minSize": (31, 27), "maxSize": (200, 150)},
]


@pytest.fixture(scope="module")
def face():
    return ocula.Cascade.load(cascade_file("frontalface_default"))


def unseen(cascade):
    """One that finds the same, under a hash that no server knows."""
    message = cascade_pb2.Cascade()
    message.CopyFrom(cascade.message)
    message.features.add().rectangles.add(width=1, height=1, weight=next(SERIAL_NUMBERS))
    return ocula.Cascade(message)


def detections(server, code):
    return server.metric("grpc_server_handled_total", grpc_method="Detect", grpc_code=code)


# The promise is that 95% of boxes pair up at an overlap of 0.8. On these, all are identical.
@pytest.mark.parametrize(
    "name",
    ["frontalface_default", "frontalface_alt2", "eye", "upperbody", "lbp_frontalface"],
)
def test_finds_what_opencv_does_in_photographs(client, name):
    cases = [(photograph, options) for photograph in photographs() for options in OPTIONS]
    expected = opencv_detections(cascade_file(name), cases)
    classifier = ocula.cv.CascadeClassifier(cascade_file(name))
    for (photograph, options), wanted in zip(cases, expected, strict=True):
        assert in_order(*classifier.detectMultiScale2(photograph, **options)) == wanted, options
    assert sum(neighbors > 1 for found in expected for *_, neighbors in found) >= 10


@pytest.mark.parametrize(
    "name", ["eye_tree_eyeglasses", "smile", "lbp_silverware", "lbp_frontalface_improved"]
)
def test_deep_trees_and_wide_or_tall_windows(client, name):
    image = astronaut()[:300, :400]
    (wanted,) = opencv_detections(cascade_file(name), [(image, {"minNeighbors": 0})])
    cascade = ocula.Cascade.load(cascade_file(name))
    assert wanted
    assert in_order(*client.detect(image, cascade, min_neighbors=0, neighbors=True)) == wanted


@pytest.mark.parametrize("name", ["frontalface_alt2", "upperbody", "licence_plate_rus_16stages"])
def test_the_old_format_finds_what_opencv_does(client, tmp_path, name):
    path = cascade_file(name)
    if "opencv-haar-classifier" not in path.read_text():
        path = tmp_path / "old.xml"
        path.write_text(in_old_format(cascade_file(name)))
    plate = np.full((120, 360), 90, np.uint8)
    cv2.rectangle(plate, (50, 40, 230, 48), 240, cv2.FILLED)
    cv2.putText(plate, "A123BC 77", (58, 77), cv2.FONT_HERSHEY_SIMPLEX, 1.2, 20, 3)
    cases = [(image, {"minNeighbors": 0}) for image in (*photographs(), plate)]
    classifier = ocula.cv.CascadeClassifier(path)
    found = [in_order(*classifier.detectMultiScale2(image, **options)) for image, options in cases]
    assert found == opencv_detections(path, cases)
    assert any(found)


def test_boxes_at_the_edges_are_clipped_as_opencv_does(client):
    cases = [(astronaut()[:bottom, 150 : bottom + 108], {}) for bottom in range(150, 166)]
    classifier = ocula.cv.CascadeClassifier(cascade_file("frontalface_default"))
    found = [in_order(*classifier.detectMultiScale2(image)) for image, _ in cases]
    assert found == opencv_detections(cascade_file("frontalface_default"), cases)
    assert any(found)


def test_the_surest_box_comes_first(client, face):
    boxes, neighbors = client.detect(crowd(), face, neighbors=True)
    assert (boxes.dtype, neighbors.dtype, boxes.shape) == ("int32", "int32", (len(neighbors), 4))
    assert len(boxes) > 30
    assert np.column_stack([boxes, neighbors]).tolist() == list(
        map(list, in_order(boxes, neighbors))
    )
    assert_same(client.detect(crowd(), face), boxes)


def test_every_form_of_an_image(client, face):
    image = astronaut()[:256, 100:356]
    expected = client.detect(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), face, min_neighbors=0)
    assert len(expected) > 10
    for form, options in [
        (image, {}),
        (image[..., ::-1], {"channel_order": "rgb"}),
        (cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), {}),
        (ocula.Encoded(cv2.imencode(".png", image)[1].tobytes()), {}),
    ]:
        assert_same(client.detect(form, face, min_neighbors=0, **options), expected)


def test_nothing_found(client, face):
    nothing = np.empty((0, 4), np.int32)
    assert_same(client.detect(np.zeros((50, 50), np.uint8), face), nothing)
    with pytest.warns(ocula.RequestWarning, match="smaller than the cascade's window"):
        assert_same(client.detect(np.zeros((23, 500), np.uint8), face), nothing)


def test_concurrent_calls_equal_lone_ones(client, face, pool):
    eye = ocula.Cascade.load(cascade_file("eye"))
    calls = [(crowd()[: 80 + 9 * i, : 200 - 7 * i], (face, eye)[i % 2]) for i in range(12)]
    alone = [client.detect(*call, min_neighbors=0) for call in calls]
    together = pool.map(lambda call: client.detect(*call, min_neighbors=0), calls)
    for boxes, expected in zip(together, alone, strict=True):
        assert_same(boxes, expected)


def test_as_a_step_of_a_call_and_of_a_stream(client, face):
    p = ocula.Pipeline()
    half = p.resize(p.input("frame"), scale=0.5, interpolation="area")
    p.output(half=half, faces=p.detect(half, unseen(face), neighbors=True))
    frames = [crowd()[top : top + 140] for top in (0, 66, 132)]
    replies = [client.run(p, frame=frames[0]), *client.stream(p, frames)]
    assert len(replies) == 4
    for outputs in replies:
        expected = in_order(*client.detect(outputs["half"], face, neighbors=True))
        assert in_order(*outputs["faces"]) == expected != []


def test_a_cascade_is_sent_once(server, client, face):
    cascade, image = unseen(face), crowd()[:70, :70]
    client.detect(image, face)
    misses = detections(server, "NotFound")
    for _ in range(3):
        assert len(client.detect(image, cascade)) == 1
    assert detections(server, "NotFound") == misses + 1


def test_pipelines_do_not_count_as_servers_that_lack_it(face):
    cascade, p = ocula.Cascade(face.message), ocula.Pipeline()
    image = p.input("image")
    for _ in range(2):
        p.detect(image, cascade)
    assert not cascade.resends.take_one()


def test_a_new_server_is_sent_the_cascade(client, face):
    image = crowd()[:70, :140]
    expected = client.detect(image, face)

    async def detect(address):
        async with ocula.AsyncClient(address, retries=0) as other:
            return await other.detect(image, ocula.Cascade(face.message))

    with Server() as fresh, fresh.ready_client():
        assert_same(asyncio.run(detect(fresh.address)), expected)
        assert detections(fresh, "NotFound") == 1


@pytest.mark.parametrize("count", [2, 3, 8])
def test_replicas_that_take_turns_all_come_to_have_it(face, count):
    resends, has_it, turn = ocula.Cascade(face.message).resends, [False] * count, 0
    for _ in range(100):
        sends = resends.take_one()
        if not sends and not has_it[turn % count]:
            resends.note_miss()
            sends, turn = True, turn + 1
        has_it[turn % count] |= sends
        turn += 1
    assert all(has_it)
    assert not resends.take_one()


def test_a_hash_that_is_unknown_or_missing(server):
    def failure(**fields):
        request = cascade_pb2.DetectRequest(**fields)
        request.image.encoded = cv2.imencode(".png", crowd())[1].tobytes()
        with server.channel() as channel:
            call = channel.unary_unary(SERVICE + "Detect").future(request.SerializeToString(), 60)
            reason = dict(call.trailing_metadata()).get("ocula-error-reason")
            return call.code().name, reason, call.details()

    assert failure(cascade_hash=bytes(32))[:2] == ("NOT_FOUND", "UNKNOWN_CASCADE")
    assert "cascade_hash has 3 bytes" in failure(cascade_hash=b"abc")[2]
    assert "one is required" in failure()[2]


def test_bad_arguments(client, face):
    image = crowd()
    for arguments, options, text in [
        ((image.astype(np.float32), face), {}, "image.element_type is float32"),
        ((None, face), {}, "image is None"),
        ((image, "face.xml"), {}, "ocula.Cascade.load"),
        ((image, face), {"scale_factor": 1}, "options.scale_factor is 1"),
        ((image, face), {"min_size": 50, "max_size": (60, 40)}, "options.max_size.height is 40"),
    ]:
        with pytest.raises(ocula.InvalidArgumentError, match=text):
            client.detect(*arguments, **options)


def test_cv_classifier_keeps_cv2s_habits(client, tmp_path):
    classifier = ocula.cv.CascadeClassifier(tmp_path / "missing.xml")
    assert classifier.empty()
    with pytest.raises(ocula.cv.error, match=r"empty.*missing\.xml"):
        classifier.detectMultiScale(crowd())
    assert classifier.load(str(cascade_file("upperbody")))
    assert classifier.getOriginalWindowSize() == (22, 18)
    assert classifier.detectMultiScale(np.zeros((40, 40), np.uint8)) == ()

    classifier.load(cascade_file("frontalface_alt2"))
    flags = ocula.cv.CASCADE_SCALE_IMAGE
    assert_same(
        classifier.detectMultiScale(crowd(), 1.1, 3, flags, (30, 30), (30, 0)),
        classifier.detectMultiScale(crowd(), minSize=(30, 30)),
    )
    (tmp_path / "page.xml").write_text("<html/>")
    with pytest.raises(ocula.cv.error, match="not one of OpenCV's cascades"):
        classifier.load(tmp_path / "page.xml")
    assert classifier.empty()
