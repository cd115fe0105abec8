"""Template matching against cv2, and its peaks."""

import asyncio
import csv
from pathlib import Path

import cv2
import numpy as np
import pytest

import ocula
import ocula.cv
from harness import NO_FALLBACK, SERVICE, assert_same
from ocula.v1 import pipeline_pb2

pytestmark = NO_FALLBACK

METHODS = ["SQDIFF", "SQDIFF_NORMED", "CCORR", "CCORR_NORMED", "CCOEFF", "CCOEFF_NORMED"]
PLACES = [(10, 5), (61, 8), (30, 50)]


@pytest.fixture
def scene(random):
    """Noise, with a 12x9 patch at each of PLACES, less and less faithfully."""
    image = random.integers(0, 256, (70, 90, 3), np.uint8)
    patch = random.integers(50, 200, (9, 12, 3), np.uint8)
    for noise, (x, y) in enumerate(PLACES):
        image[y : y + 9, x : x + 12] = patch + random.integers(0, 1 + 20 * noise, patch.shape)
    return image, patch


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("mask_type", [None, np.uint8, np.float32])
@pytest.mark.parametrize(("dtype", "channels"), [(np.uint8, 1), (np.uint8, 3), (np.float32, 4)])
def test_a_photograph_equals_opencv(client, stereo, random, name, mask_type, dtype, channels):
    image = np.dstack(stereo)[150:250, 300:430, :channels].astype(dtype)
    template = image[40:63, 50:81]
    mask = None if mask_type is None else (3 * random.random((23, 31))).astype(mask_type)
    method = getattr(cv2, f"TM_{name}")
    assert getattr(ocula.cv, f"TM_{name}") == method
    ours = ocula.cv.matchTemplate(image, template, method, mask=mask)
    theirs = cv2.matchTemplate(image, template, method, mask=mask)
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    assert abs(ours - theirs).max() <= 1e-4 * abs(theirs).max()
    if name == "SQDIFF_NORMED":  # The client's own scores are at most 1, even with a mask.
        own = client.match_template(image, template, name, mask=mask, keep_channels=True)
        assert abs(own - np.minimum(theirs, 1)).max() <= 1e-4 * min(theirs.max(), 1)


def test_an_exact_match_differs_by_nothing(client, stereo):
    scores = client.match_template(stereo[0], stereo[0][200:264, 300:364], "sqdiff")
    assert np.argwhere(scores == 0).tolist() == [[200, 300]]


def test_masks_may_have_any_type(client, scene, random):
    cells = random.random((9, 12)) > 0.3
    expected = client.match_template(*scene, mask=255 * cells.astype(np.uint8))
    assert_same(client.match_template(*scene, mask=cells), expected)
    assert_same(client.match_template(*scene, mask=256 * cells.astype(int)), expected)
    assert np.allclose(client.match_template(*scene, mask=cells / 2), expected, 0, 1e-5)


def test_float64_goes_as_float32(client, scene):
    scores = client.match_template(*(array / 255 for array in scene))
    assert np.allclose(scores, client.match_template(*scene), 0, 1e-5)


def test_files_and_a_result_array(client, scene):
    files = (ocula.Encoded(cv2.imencode(".png", array)[1].tobytes()) for array in scene)
    result = np.empty((62, 79), np.float32)
    assert ocula.cv.matchTemplate(*scene, cv2.TM_CCOEFF_NORMED, result) is result
    assert_same(client.match_template(*files), result)


def test_peaks_come_best_first(client, scene):
    scores = client.match_template(*scene)
    peaks = client.find_template(*scene, threshold=0.7)
    assert_same(peaks.boxes, np.int32([(x, y, 12, 9) for x, y in PLACES]))
    assert_same(peaks.scores, np.float32([scores[y, x] for x, y in PLACES]))
    assert abs(peaks.positions - PLACES).max() < 0.1
    assert len(client.find_template(*scene)) == 1
    assert_same(client.find_template(*scene, "sqdiff", max_count=2).boxes, peaks.boxes[:2])
    assert_same(client.find_template(*scene, threshold=0.7, radius=(60, 5)).boxes, peaks.boxes[::2])
    assert len(client.find_template(*scene, max_count=9999, radius=0)) == scores.size
    assert client.find_template(*scene, threshold=2).boxes.shape == (0, 4)


def test_the_default_count_does_not_cut_silently(client, scene):
    with pytest.warns(ocula.RequestWarning, match="4898 peaks pass the threshold"):
        assert len(client.find_template(*scene, threshold=-1, radius=0)) == 1000


def test_the_asyncio_client(server, client, scene):
    async def find():
        async with ocula.AsyncClient(server.address) as connected:
            return await connected.match_template(*scene), await connected.find_template(*scene)

    scores, peaks = asyncio.run(find())
    assert peaks.scores[0] == scores.max()


def test_a_pipeline_keeps_the_map_on_the_device(client, scene):
    p = ocula.Pipeline()
    image = p.input("image")
    patch = p.crop(image, (*PLACES[0], 12, 9))
    p.output(marks=p.threshold(p.match_template(image, patch), 0.7))
    p.output(peaks=p.find_template(image, patch, threshold=0.7))
    outputs = client.run(p, image=scene[0])
    assert np.argwhere(outputs["marks"])[:, ::-1].tolist() == [list(place) for place in PLACES]
    assert_same(outputs["peaks"].boxes, client.find_template(*scene, threshold=0.7).boxes)
    with pytest.raises(ocula.InvalidArgumentError, match=r"match_template.*template is flat"):
        client.run(p, image=0 * scene[0])


def test_a_step_for_peaks_also_has_the_map(server, client, scene):
    p = ocula.Pipeline()
    p.output(p.find_template(*scene, name="found"))
    request = pipeline_pb2.RunPipelineRequest(pipeline=p.build().message)
    request.pipeline.outputs[:] = ["found.map"]
    with server.channel() as channel:
        reply = channel.unary_unary(SERVICE + "RunPipeline")(request.SerializeToString())
    (output,) = pipeline_pb2.RunPipelineResponse.FromString(reply).outputs
    assert output.tensor.data == client.match_template(*scene).tobytes()


def test_a_stream_follows_a_patch_of_each_frame_into_the_next(client, video):
    p = ocula.Pipeline()
    frame = p.input("frame")
    p.output(found=p.find_template(frame, p.crop(frame, (60, 40, 24, 24)).previous))
    boxes = [outputs["found"].boxes.tolist() for outputs in client.stream(p, video)]
    assert boxes == [[[58, 39, 24, 24]]] * 5


def test_errors_name_what_is_wrong(client, scene):
    image, patch = scene
    for arguments, options, message in [
        ((patch, image), {}, "template is 90x70; it must fit inside image, which is 12x9"),
        ((image, patch[..., 0]), {"keep_channels": True}, "the type and channels of image"),
        ((image, patch[..., :2]), {}, "the type and channels of image"),
        ((image.astype(np.int16), patch), {}, "the type and channels of image"),
        ((image.astype(np.int32), patch), {}, "image.element_type is int32"),
        ((image, 0 * patch), {}, "template is flat"),
        ((image, None), {}, "template is None"),
        ((image, patch, "best"), {}, "method is 'best'"),
        (scene, {"mask": np.zeros((9, 12))}, "mask is all zero"),
        (scene, {"max_count": 0}, "options.peaks.max_count is 0"),
        (scene, {"radius": 1.5}, "radius is 1.5"),
    ]:
        with pytest.raises(ocula.InvalidArgumentError, match=message):
            client.find_template(*arguments, **options)


def test_the_command_lists_and_draws_peaks(command, client, scene):
    image, patch = scene
    cv2.imwrite("image.png", image)
    cv2.imwrite("patch.png", patch)
    done = command(
        "template", "patch.png", "image.png", "--threshold=0.7", "--picture", "boxes.png"
    )
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert [(int(row["x"]), int(row["y"])) for row in rows] == PLACES
    command("template", "patch.png", "image.png", "--max_count=3", "-o", "peaks.npy")
    peaks = client.find_template(image, patch, max_count=3)
    expected = np.column_stack([peaks.boxes, peaks.scores, peaks.positions])
    assert np.array_equal(np.load("peaks.npy").tolist(), expected)
    for x, y in PLACES:
        cv2.rectangle(image, (x, y, 12, 9), (0, 255, 0))
    assert_same(cv2.imread("boxes.png"), image)


def test_the_command_writes_a_map_for_each_image(command, client, scene):
    image, patch = (257 * array.astype(np.uint16) for array in scene)
    Path("in").mkdir()
    cv2.imwrite("in/a.png", image)
    cv2.imwrite("in/b.png", image[::-1])
    cv2.imwrite("patch.png", patch)
    command("template", "patch.png", "in", "--method=ccorr_normed", "--scores", "out/")
    expected = client.match_template(np.float32(image[::-1]), np.float32(patch), "ccorr_normed")
    assert_same(np.load("out/b.npy"), expected)
    assert (
        "apply"
        in command("template", "patch.png", "in", "--scores=o/", "--radius=1", status=1).stderr
    )
    command("template", "patch.png", "in/a.png", "--picture=patch.png", status=1)
    assert_same(cv2.imread("patch.png", cv2.IMREAD_UNCHANGED), patch)
