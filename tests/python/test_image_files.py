"""Image files as the server's input and output, against OpenCV and Pillow."""

import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

import ocula
from harness import assert_same, data_path, random_image
from image_writers import bare_tiff, bmp, exif, packed, png, saved, tiff

HEIGHT, WIDTH = 37, 53


@pytest.fixture
def decode(client):
    return lambda file: client.morphology(ocula.Encoded(file), "erode", iterations=0)


@pytest.fixture
def refusal(decode):
    def message(file, error=ocula.InvalidArgumentError):
        with pytest.raises(error) as caught:
            decode(file)
        return str(caught.value)

    return message


@pytest.fixture
def photo(stereo, random):
    """RGBA, with every level of alpha."""
    colours = stereo[0][200 : 200 + HEIGHT, 300 : 300 + WIDTH, ::-1]
    return Image.fromarray(np.dstack([colours, random_image(random, (HEIGHT, WIDTH), np.uint8)]))


def by_opencv(file, flags=cv2.IMREAD_UNCHANGED):
    return cv2.imdecode(np.frombuffer(file, np.uint8), flags)


def as_bgr(array):
    """From grey, grey with alpha, RGB or RGBA."""
    if array.ndim == 2:
        return array
    return array[..., {2: [0, 0, 0, 1], 3: [2, 1, 0], 4: [2, 1, 0, 3]}[array.shape[2]]]


def by_pillow(file, mode):
    return as_bgr(np.asarray(Image.open(io.BytesIO(file)).convert(mode)))


def test_pngsuite(decode):
    paths = sorted(data_path("pngsuite").glob("*.png"))
    assert len(paths) > 150
    for path in paths:
        flags = cv2.IMREAD_COLOR if path.name.startswith("exif") else cv2.IMREAD_UNCHANGED
        assert_same(decode(path.read_bytes()), cv2.imread(path, flags))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_photographs_from_cameras_are_upright(decode, orientation):
    path = data_path("exif-orientation") / f"Landscape_{orientation}.jpg"
    assert_same(decode(path.read_bytes()), cv2.imread(path))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format_", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_every_format_is_turned_upright(decode, photo, format_, orientation):
    file = saved(photo.convert("RGB"), format_, exif=exif(orientation))
    image = decode(file)
    assert image.shape[:2] == ((HEIGHT, WIDTH) if orientation < 5 else (WIDTH, HEIGHT))
    assert_same(image, by_opencv(file, cv2.IMREAD_COLOR))


def test_a_pngs_orientation_may_follow_its_pixels(decode):
    file = png(2, 1, (b"IDAT", zlib.compress(b"\0\1\2")), (b"eXIf", exif(8)[6:]))
    assert decode(file).tolist() == [[2], [1]]


@pytest.mark.parametrize(
    ("format_", "mode", "options"),
    [
        *(("JPEG", mode, {"progressive": p}) for mode in ("L", "RGB") for p in (False, True)),
        ("JPEG", "RGB", {"subsampling": "4:2:2", "restart_marker_rows": 1}),
        ("JPEG", "RGB", {"keep_rgb": True}),
        *(("PNG", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")),
        ("PNG", "RGB", {"transparency": (0, 0, 0)}),
        *(("WEBP", mode, {"lossless": x}) for mode in ("RGB", "RGBA") for x in (False, True)),
        *(("BMP", mode, {}) for mode in ("1", "L", "P", "RGB", "RGBA")),
        *(("PPM", mode, {}) for mode in ("1", "L", "RGB")),
        *(("TIFF", mode, {}) for mode in ("1", "L", "P", "RGB", "YCbCr", "LAB", "F")),
        *(("TIFF", "1", {"compression": c}) for c in ("tiff_ccitt", "group3", "group4")),
        *(("TIFF", "RGB", {"compression": c}) for c in ("tiff_lzw", "packbits", "tiff_deflate")),
        *(("TIFF", mode, {"compression": "jpeg"}) for mode in ("L", "RGB", "YCbCr")),
    ],
    ids=str,
)
def test_what_pillow_writes_decodes_as_in_opencv(decode, photo, format_, mode, options):
    file = saved((photo if "A" in mode else photo.convert("RGB")).convert(mode), format_, **options)
    assert_same(decode(file), by_opencv(file))


@pytest.mark.parametrize(
    ("extension", "dtype", "channels"),
    [
        *((".tif", dtype, c) for dtype in ("u1", "u2", "i2", "f4", "f8") for c in (1, 3, 4)),
        *((".pnm", dtype, c) for dtype in ("u1", "u2") for c in (1, 3)),
        *((".bmp", "u1", c) for c in (1, 3, 4)),
    ],
)
def test_what_opencv_writes_comes_back(decode, random, extension, dtype, channels):
    image = random_image(random, (HEIGHT, WIDTH, channels), np.dtype(dtype)).squeeze()
    options = [cv2.IMWRITE_TIFF_COMPRESSION, 5] if extension == ".tif" else []
    assert_same(decode(cv2.imencode(extension, image, options)[1].tobytes()), image)


@pytest.mark.parametrize("kind", ["CMYK", "YCCK", "TIFF"])
def test_ink_becomes_bgr(decode, photo, kind):
    inks = Image.frombytes("CMYK", photo.size, photo.tobytes())
    file = bytearray(saved(inks, "TIFF" if kind == "TIFF" else "JPEG"))
    if kind == "YCCK":
        file[file.index(b"Adobe") + 11] = 2
    assert_same(decode(bytes(file)), by_pillow(file, "RGB"))


def test_a_jpegs_harmless_flaws_are_forgiven_but_hide_no_others(decode, refusal, photo):
    file = saved(photo.convert("RGB"), "JPEG")
    stray = file.replace(b"\xff\xda", b"stray\xff\xda")
    for flawed in (stray, file[:-2], file + b"a trailer"):
        assert_same(decode(flawed), by_opencv(file))
    assert "truncated" in refusal(stray[:-50])
    assert "premature end" in refusal(stray[:-50] + b"\xff\xd9")


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("samples", [1, 2, 3, 4])
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"rowsperstrip": 5, "byteorder": ">"},
        {"tile": (16, 32), "compression": "zlib", "bigtiff": True},
        {"tile": (256, 256), "compression": "lzma"},
    ],
    ids=["strips", "tiles", "one tile"],
)
def test_tiff_layouts(decode, random, dtype, samples, planar, options):
    array = random_image(random, (HEIGHT, WIDTH, samples), np.dtype(dtype))
    file = tiff(
        (np.moveaxis(array, 2, 0) if planar else array).squeeze(),
        photometric="rgb" if samples > 2 else "minisblack",
        planarconfig=None if samples == 1 else "separate" if planar else "contig",
        extrasamples=["unassalpha"] if samples % 2 == 0 else None,
        **options,
    )
    assert_same(decode(file), as_bgr(array.squeeze()))


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 10, 12, 14, 16])
@pytest.mark.parametrize("white_is_zero", [False, True])
def test_tiff_depths(decode, random, bits, white_is_zero):
    most = 2**bits - 1
    levels = random.integers(0, most, (HEIGHT, WIDTH), endpoint=True)
    stored = most - levels if white_is_zero else levels
    file = bare_tiff(
        stored.astype("<u2").tobytes() if bits == 16 else packed(stored, bits),
        ImageWidth=WIDTH,
        ImageLength=HEIGHT,
        BitsPerSample=bits,
        PhotometricInterpretation=int(not white_is_zero),
    )
    expected = np.uint16(levels << (16 - bits)) if bits > 8 else np.uint8(levels * 255 // most)
    assert_same(decode(file), expected)
    if bits > 8 and not white_is_zero:
        assert_same(by_opencv(file), expected)


@pytest.mark.parametrize("bits", [1, 4, 8])
@pytest.mark.parametrize(("header_bytes", "direction"), [(12, 1), (40, 1), (40, -1), (124, -1)])
def test_bmp_palettes(decode, random, bits, header_bytes, direction):
    palette = random_image(random, (2**bits, 3 if header_bytes == 12 else 4), np.uint8)
    indices = random.integers(0, 2**bits, (HEIGHT, WIDTH))
    pixels = packed(indices[::-direction], bits, align=4)
    table = bytes(max(header_bytes - 40, 0)) + palette.tobytes()
    file = bmp(WIDTH, direction * HEIGHT, bits, pixels, 0, table, header_bytes)
    assert_same(decode(file), palette[indices, :3])
    assert_same(by_pillow(file, "RGB"), palette[indices, :3])


@pytest.mark.parametrize(
    ("bits", "masks", "header_bytes", "mode"),
    [
        (16, (), 40, "RGB"),
        (16, (0xF800, 0x7E0, 0x1F), 40, "RGB"),
        (32, (0xFF000000, 0xFF0000, 0xFF00, 0), 56, "RGB"),
        (32, (0xFF, 0xFF00, 0xFF0000, 0xFF000000), 108, "RGBA"),
    ],
)
def test_bmp_bit_fields(decode, random, bits, masks, header_bytes, mode):
    table = np.uint32(masks).tobytes()
    file = bmp(6, 5, bits, random.bytes(30 * bits // 8), 3 if masks else 0, table, header_bytes)
    assert_same(decode(file), by_pillow(file, mode))


@pytest.mark.parametrize(
    ("bits", "runs"),
    [
        (8, "0205 0003 01020300 0000 0002 0101 0209 0001"),
        (4, "0255 0003 1230 0000 0002 0101 0299 0001"),
    ],
)
def test_bmp_runs(decode, random, bits, runs):
    palette = random_image(random, (2**bits, 4), np.uint8)
    file = bmp(5, 4, bits, bytes.fromhex(runs), 8 // bits, palette.tobytes())
    indices = [[0] * 5, [0, 9, 9, 0, 0], [0] * 5, [5, 5, 1, 2, 3]]
    assert_same(decode(file), palette[indices, :3])


@pytest.mark.parametrize("maxval", [1, 15, 100, 255, 256, 4095, 65535])
@pytest.mark.parametrize("channels", [1, 3])
def test_pnm_files_agree_whether_plain_or_raw(decode, random, maxval, channels):
    samples = random.integers(0, maxval, (5, 7, channels), endpoint=True)
    header = f"\r\n# 9 9\r\n7 # wide\n\t5\n{maxval}\r\n".encode()
    plain = b"P%d" % (2 + channels // 3) + header + b" ".join(b"%d\n" % s for s in samples.flat)
    raster = samples.astype("u1" if maxval < 256 else ">u2").tobytes()
    assert_same(decode(plain), by_opencv(plain))
    assert_same(decode(b"P%d" % (5 + channels // 3) + header + raster), by_opencv(plain))


def test_a_plain_bitmap_needs_no_spaces(decode):
    assert decode(b"P1 3 2 011\n0 0 # a comment\n1").tolist() == [[255, 0, 0], [255, 255, 0]]


@pytest.mark.parametrize(
    ("format_", "options"),
    [
        *((format_, {}) for format_ in ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "PPM")),
        ("JPEG", {"progressive": True}),
        ("TIFF", {"compression": "tiff_lzw"}),
        ("WEBP", {"lossless": True}),
    ],
    ids=str,
)
def test_truncated_files_are_refused(refusal, photo, format_, options):
    file = saved(photo.convert("RGB"), format_, **options)
    for size in np.linspace(12, len(file) - 16, 15, dtype=int):
        assert "it is truncated" in refusal(file[:size]), size


PIXEL = b"IDAT", zlib.compress(b"\0\7")
SQUARE = {"ImageWidth": 4, "ImageLength": 4}


def jpeg_of_many_scans():
    start, first, second, *_ = saved(np.zeros((8, 8), np.uint8), "JPEG", progressive=True).split(
        b"\xff\xda"
    )
    repeatable = second[:7] + b"\0" + second[8:]
    return b"\xff\xda".join([start, first, *[repeatable.split(b"\xff\xc4")[0]] * 200]) + b"\xff\xd9"


def tiff_of_half_a_jpeg():
    file = saved(np.random.default_rng(1).integers(0, 255, (64, 64), np.uint8), "JPEG")
    return bare_tiff(file[: len(file) // 2], ImageWidth=64, ImageLength=64, Compression=7)


def tiff_of_a_million_tiles():
    shorts = 3, 1025 * 1024, 8
    tiles = {"TileWidth": 1, "TileLength": 1, "TileOffsets": shorts, "TileByteCounts": shorts}
    return bare_tiff(b"\1\0" * shorts[1], ImageWidth=1025, ImageLength=1024, **tiles)


REFUSED = {
    "the file is empty": b"",
    "but HEIC": b"\0\0\0\x18ftypheic\0\0\0\0mif1heic",
    "but AVIF": b"\0\0\0\x1cftypavif\0\0\0\0avifmif1",
    "but JPEG 2000": saved(np.zeros((2, 2), np.uint8), "JPEG2000"),
    "but PNG in base64": b"iVBORw0KGgoAAAANSUhEUg",
    'it starts with "hello\\n"': b"hello\n",
    "ASCII conversion": png(1, 1, PIXEL).replace(b"\r\n", b"\n"),
    "IHDR: CRC error": png(1, 1, PIXEL).replace(b"IHDR\0", b"IHDR\1"),
    "IDAT: CRC error": png(1, 1, PIXEL)[:-16] + bytes(16),
    "Invalid IHDR": png(1, 1, PIXEL, bits=3),
    "IEND: out of place": png(1, 1),
    "Not enough image data": png(1, 2, PIXEL),
    "runs on past the image": png(1, 1, (b"IDAT", zlib.compress(bytes(1 << 17), level=0))),
    "more than 100 scans": jpeg_of_many_scans(),
    "Premature end of JPEG": tiff_of_half_a_jpeg(),
    "tiles are 16384x16384": bare_tiff(b"x", **SQUARE, TileWidth=16384, TileLength=16384),
    "tiles are 1x1": tiff_of_a_million_tiles(),
    "its parts overlap": bare_tiff(
        bytes(9999), **SQUARE, **{str(60000 + tag): (7, 9999, 8) for tag in range(500)}
    ),
    "compression is ISO JBIG": bare_tiff(bytes(16), **SQUARE, Compression=34661),
    "13 samples": bare_tiff(bytes(16 * 13), **SQUARE, SamplesPerPixel=13),
    "32 bits and format 1": tiff(np.zeros((2, 2), np.uint32)),
    "compression 4": bmp(1, 1, 24, bytes(4), compression=4),
    "the image is 0x5": b"P5 0 5 255\n",
    "maxval is 65536": b"P5 1 1 65536\n\0\0",
    "a sample is 9, and maxval is 8": b"P2 1 1 8 9",
    "a sample is 10, and maxval is 8": b"P6 1 1 8\n\1\12\2",
    "a sample is 513, and maxval is 300": b"P5 2 1 300\n\1\2\2\1",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause(refusal, cause):
    assert cause in refusal(REFUSED[cause])


def headers_of(width, height):
    """Files that declare a size, and have next to no pixels."""
    jpeg = bytearray(saved(np.zeros((1, 1), np.uint8), "JPEG"))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, height, width)
    webp = bytearray(saved(np.zeros((1, 1), np.uint8), "WEBP", lossless=True))
    struct.pack_into("<I", webp, 21, width - 1 | (height - 1) << 14)
    return [
        png(width, height, PIXEL),
        bytes(jpeg),
        bare_tiff(b"x", ImageWidth=width, ImageLength=height, Compression=5),
        bytes(webp),
        bmp(width, height, 8, b"\0\1", 1, bytes(4)),
        b"P5 %d %d 255\n" % (width, height),
    ]


def test_the_pixel_limit_is_checked_from_the_header(client, refusal):
    assert client.info().limits.max_pixels < 16000 * 15000
    for file in headers_of(16000, 15000):
        assert "240000000 pixels; max_pixels is" in refusal(file, ocula.ResourceExhaustedError)


def test_any_image_may_be_a_file(client, video):
    first, second = (ocula.Encoded(cv2.imencode(".tif", each)[1].tobytes()) for each in video[:2])
    assert_same(client.flow(first, second), client.flow(*video[:2]))
    assert_same(client.flow(video[0], second), client.flow(*video[:2]))
    assert_same(*client.flow_stream([first, second]), client.flow(*video[:2]))
    assert_same(client.integral(first).sum, cv2.integral(video[0]))


def test_files_are_decoded_side_by_side(decode, pool, photo):
    formats = ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "PPM"]
    files = [saved(photo.convert("RGB").rotate(turn), f) for turn in range(10) for f in formats]
    for file, image in zip(files, pool.map(decode, files), strict=True):
        assert_same(image, by_opencv(file))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_results_can_come_back_as_png(client, random, dtype, channels):
    image = random_image(random, (HEIGHT, WIDTH, channels), dtype).squeeze()
    file = client.morphology(image, "dilate", encoding="png")
    assert bytes(file[:4]) == b"\x89PNG"
    assert_same(by_opencv(file), cv2.dilate(image, None))
