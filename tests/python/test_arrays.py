"""Images as people have them, through the client and ocula.cv."""

import cv2
import numpy as np
import pytest
from PIL import Image

import ocula.cv
from harness import NO_FALLBACK, assert_same

pytestmark = NO_FALLBACK


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS = {
    "sliced": lambda a: a[::2, ::-3],
    "transposed": lambda a: a.T,
    "fortran": np.asfortranarray,
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "read-only": read_only,
    "unaligned": unaligned,
    "broadcast": lambda a: np.broadcast_to(a[0], a.shape),
    "one channel": lambda a: a[..., None],
    "planes": lambda a: np.moveaxis(np.stack([a, a // 2, a // 3]), 0, -1)[..., ::-1],
}


def packed(array):
    return np.array(array, array.dtype.newbyteorder("="), order="C")


@pytest.mark.parametrize("arrange", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_works(client, random, arrange):
    image = arrange(random.integers(0, 65535, (30, 41), np.uint16))
    dilated, sums = cv2.dilate(packed(image), None), cv2.integral(packed(image), sdepth=cv2.CV_64F)
    assert_same(ocula.cv.dilate(image, None), dilated)
    assert_same(ocula.cv.integral(image), sums)

    # The client, unlike cv2, keeps an axis of one channel.
    result = client.morphology(image, "dilate")
    assert_same(result, dilated.reshape(image.shape))
    assert_same(client.integral(image).sum, sums.reshape(sums.shape[:2] + image.shape[2:]))
    assert result.flags.writeable


@pytest.mark.parametrize("layout", sorted(LAYOUTS.keys() - {"planes"}))
def test_elements_of_any_layout_work(client, random, layout):
    image = random.integers(0, 256, (30, 41), np.uint8)
    element = LAYOUTS[layout](np.int16([[256, 0, 0, 1], [0, 0, -3, 0], [0, 0, 1, 1]]))
    expected = cv2.erode(image, np.uint8(packed(element) != 0))
    assert_same(client.morphology(image, "erode", element), expected)


@pytest.mark.parametrize("operation", ["erode", "close", "gradient", "tophat"])
def test_bool_masks_stay_bool(client, random, operation):
    mask = random.random((30, 41)) < 0.6
    element = np.eye(3, dtype=bool)
    code = getattr(cv2, f"MORPH_{operation.upper()}")
    expected = cv2.morphologyEx(np.uint8(mask), code, np.uint8(element))
    assert_same(client.morphology(mask, operation, element), expected != 0)


@pytest.mark.parametrize("cells", [[[-1, 1, -1]], [[-1, -1, 0]]])
def test_hit_miss_on_a_bool_mask(client, random, cells):
    mask = random.random((30, 41)) < 0.5
    expected = cv2.morphologyEx(255 * np.uint8(mask), cv2.MORPH_HITMISS, np.int32(cells))
    assert_same(client.morphology(mask, "hitmiss", cells), expected != 0)


def test_true_counts_as_one_however_it_is_stored(client):
    mask = np.asarray(Image.new("1", (4, 3), 1))
    assert mask.view(np.uint8).max() == 255
    assert client.integral(mask).sum[-1, -1] == 12
    assert client.match(mask, np.ones(4, bool), norm="hamming")["distance"].tolist() == [0] * 3
