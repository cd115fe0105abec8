"""Files that a request needs only part of, and several files at once."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

import ocula
from harness import Server, assert_same

QUICK = {"levels": 1, "iterations": 1}
REDUCED = {
    1: cv2.IMREAD_GRAYSCALE,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
}


def jpeg(image):
    return cv2.imencode(".jpg", image)[1]


def grey(file, reduction=1):
    return cv2.imdecode(file, REDUCED[reduction])


def colour(file):
    return cv2.imdecode(file, cv2.IMREAD_COLOR)


def pipeline_of(steps):
    p = ocula.Pipeline()
    p.output(result=steps(p, p.input("image")))
    return p


@pytest.fixture(scope="module")
def files(video):
    made = [jpeg(frame) for frame in video]
    # Or the tests could not tell the two ways to grey apart.
    assert (grey(made[0]) != cv2.cvtColor(colour(made[0]), cv2.COLOR_BGR2GRAY)).any()
    return made


def test_operations_see_what_imread_gives_as_grey(client, files):
    encoded, arrays = [*map(ocula.Encoded, files)], [*map(grey, files)]
    part = arrays[0][:9, :9]
    for call in (
        lambda frames: client.flow(*frames[:2], **QUICK),
        lambda frames: client.flow(frames[0], colour(files[1]), **QUICK),
        lambda frames: client.block_flow(*frames[:2], max_range=2, cost=True)[1],
        lambda frames: client.match_template(frames[0], part),
        lambda frames: np.array(list(client.flow_stream(frames, **QUICK))),
    ):
        assert_same(call(encoded), call(arrays))


@pytest.mark.parametrize(
    "steps",
    [
        lambda p, image: p.grey(image),
        lambda p, image: p.grey(p.crop(image, (1, 2, 30, 40))),
        lambda p, image: p.grey(p.resize(image, scale=0.5)),
        lambda p, image: p.resize(p.grey(image), scale=0.3, interpolation="area"),
        lambda p, image: p.resize(p.grey(image), size=(80, 59), interpolation="area"),
        lambda p, image: p.crop(p.grey(image), (1, 2, 30, 40)),
    ],
)
def test_pipelines_do_too(client, files, steps):
    p = pipeline_of(steps)
    expected = client.run(p, image=grey(files[0]))["result"]
    assert_same(client.run(p, image=ocula.Encoded(files[0]))["result"], expected)


@pytest.mark.parametrize(
    "steps",
    [
        lambda p, image: p.resize(image, scale=0.5, interpolation="area"),
        lambda p, image: p.grey(image, channel_order="rgb"),
        lambda p, image: p.grey(p.morphology(image, "erode")),
        lambda p, image: p.minimum(p.grey(image), p.grey(p.convert(image, scale=1))),
        lambda p, image: p.match_template(image, p.crop(image, (0, 0, 9, 9))),
    ],
)
def test_any_use_of_colour_keeps_it(client, files, steps):
    p = pipeline_of(steps)
    expected = client.run(p, image=colour(files[0]))["result"]
    assert_same(client.run(p, image=ocula.Encoded(files[0]))["result"], expected)


@pytest.mark.parametrize("is_grey_first", [True, False])
@pytest.mark.parametrize(
    ("target", "reduction"),
    [
        ({"scale": 1 / 2}, 2),
        ({"scale": 1 / 4}, 4),
        ({"scale": 1 / 8}, 8),
        ({"scale": 1 / 20}, 4),
        ({"size": (20, 15)}, 8),
        ({"size": (80, 12)}, 2),
    ],
)
def test_means_of_whole_blocks_come_from_the_file(client, files, target, reduction, is_grey_first):
    def steps(p, image):
        small = p.resize(p.grey(image) if is_grey_first else image, interpolation="area", **target)
        return small if is_grey_first else p.grey(small)

    p, file = pipeline_of(steps), files[0]
    result = client.run(p, image=ocula.Encoded(file))["result"]
    whole = client.run(p, image=grey(file))["result"]
    size = whole.shape[::-1]
    assert_same(result, cv2.resize(grey(file, reduction), size, interpolation=cv2.INTER_AREA))
    assert np.abs(result.astype(int) - whole).max() <= 2
    frames = [ocula.Encoded(file), grey(file), ocula.Encoded(file)]
    streamed = [each["result"] for each in client.stream(p, frames)]
    assert_same(np.array(streamed), np.array([result, whole, result]))


@pytest.mark.parametrize("kind", ["turned", "odd", "inks", "PNG"])
def test_other_files_come_out_at_the_right_size(client, video, kind):
    picture, exif = Image.fromarray(video[0][:119] if kind == "odd" else video[0]), Image.Exif()
    exif[0x0112] = 6 if kind == "turned" else 1
    picture = picture.convert("CMYK" if kind == "inks" else "RGB")
    picture.save(file := io.BytesIO(), "PNG" if kind == "PNG" else "JPEG", exif=exif)
    encoded = ocula.Encoded(file.getvalue())
    p = pipeline_of(lambda p, image: p.resize(p.grey(image), scale=0.5, interpolation="area"))
    whole = client.run(p, image=client.morphology(encoded, "erode", iterations=0))["result"]
    difference = client.run(p, image=encoded)["result"].astype(int) - whole
    assert np.abs(difference).mean() < 0.5


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ((2500, 1603), {}),
        ((1601, 2500), {"subsampling": "4:4:4", "restart_marker_blocks": 7}),
        ((2500, 1603), {"progressive": True}),
        ((5008, 3216), {}),
    ],
)
def test_a_large_file_is_whole_or_refused(client, stereo, size, options):
    """Two threads share its rows."""
    Image.fromarray(cv2.resize(stereo[0], size)).save(saved := io.BytesIO(), "JPEG", **options)
    file, reduction = np.frombuffer(saved.getvalue(), np.uint8), 1 + (size[0] > 5000)
    scale = 1 / reduction
    p = pipeline_of(lambda p, image: p.resize(p.grey(image), scale=scale, interpolation="area"))
    assert_same(client.run(p, image=ocula.Encoded(file))["result"], grey(file, reduction))
    for share in (0.3, 0.95):
        with pytest.raises(ocula.InvalidArgumentError, match="truncated"):
            client.run(p, image=ocula.Encoded(file[: int(share * file.size)]))


def test_the_pixel_limit_is_on_the_whole_file(files):
    p = pipeline_of(lambda p, image: p.resize(p.grey(image), scale=1 / 8, interpolation="area"))
    with (
        Server(max_pixels=19_000) as server,
        server.ready_client() as client,
        pytest.raises(ocula.ResourceExhaustedError, match="19200 pixels"),
    ):
        client.run(p, image=ocula.Encoded(files[0]))


def test_files_that_are_decoded_together_keep_their_places(client, random):
    sides = random.permutation([8, 900] * 12)
    images = [random.integers(0, 256, (side, side), np.uint8) for side in sides]
    encoded = [ocula.Encoded(cv2.imencode(".png", image)[1]) for image in images]
    p = ocula.Pipeline()
    p.output(**{f"out{n}": p.grey(p.input(f"in{n}")) for n in range(len(images))})
    outputs = client.run(p, **{f"in{n}": file for n, file in enumerate(encoded)})
    for n, image in enumerate(images):
        assert_same(outputs[f"out{n}"], image)

    encoded[5] = ocula.Encoded(b"\x89PNG")
    replies = list(client.stream_replies(pipeline_of(lambda p, image: p.grey(image)), encoded))
    assert [reply.frame_id for reply in replies] == list(range(len(images)))
    assert isinstance(replies.pop(5).error, ocula.InvalidArgumentError)
    for reply, image in zip(replies, images[:5] + images[6:], strict=True):
        assert_same(reply.result["result"], image)
