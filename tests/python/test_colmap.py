"""`ocula colmap`, whose databases the real COLMAP reads."""

import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pycolmap
import pytest
from PIL import ExifTags, Image, ImageOps
from skimage.transform import SimilarityTransform

import strecha
from harness import BIN, eventually

PLANAR, UNCALIBRATED = 6, 3
# In metres, with COLMAP 4.2.1's own features and matches, and one camera.
COLMAPS_OWN_ERROR = 0.00648


def table(query, path="database.db"):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def pairs_in_database():
    return [divmod(pair, 2**31 - 1) for (pair,) in table("SELECT pair_id FROM matches")]


@pytest.fixture
def folder(command, client, stereo):
    """Four views. Whatever a test does, no collection or partial file may be left."""
    before = client.collections()
    Path("photos/more").mkdir(parents=True)
    left, right = (view[:300, 150:560] for view in stereo)
    views = {
        "a.jpg": left,
        "b 'é\" %.JPG": right,
        "more/a.jpg": left[20:, 30:],
        "z.png": right[::-1],
    }
    for name, view in views.items():
        cv2.imwrite(f"photos/{name}", view)
    yield list(views)
    assert [each.name for each in client.collections()] == [each.name for each in before]
    assert not list(Path().glob(".*"))


def test_the_mapper_recovers_the_surveyed_cameras(command):
    images = strecha.photos()[0].parent
    command("colmap", images, "-o", "database.db", "--cameras=shared")
    options = pycolmap.IncrementalPipelineOptions(random_seed=1, num_threads=1)
    (model,) = pycolmap.incremental_mapping("database.db", images, ".", options).values()
    assert model.num_reg_images() == 11
    assert model.compute_mean_reprojection_error() < 0.4
    found = np.array([image.projection_center() for image in model.images.values()])
    truth = np.array([strecha.Camera.of(image.name).centre for image in model.images.values()])
    errors = np.linalg.norm(SimilarityTransform.from_estimate(found, truth)(found) - truth, axis=1)
    print(model.summary(), errors.mean())
    assert errors.mean() < 1.2 * COLMAPS_OWN_ERROR


def test_every_table_is_what_colmap_reads(command, client, folder):
    command("colmap", "photos", "-o", "database.db")
    with pycolmap.Database.open("database.db") as database:
        assert [image.name for image in database.read_all_images()] == folder
        assert database.num_cameras() == 4
        keypoints = [database.read_keypoints(image)[:, :2] for image in (1, 2, 3)]
        stereo, shifted = (database.read_two_view_geometry(1, other) for other in (2, 3))
        assert len(database.read_matches(1, 2)) >= len(stereo.inlier_matches) > 100
        assert len(database.read_descriptors(1).data) == len(keypoints[0])
    assert (int(stereo.config), int(shifted.config)) == (UNCALIBRATED, PLANAR)
    points, others = (keypoints[i][stereo.inlier_matches[:, i]] for i in (0, 1))
    lines = cv2.computeCorrespondEpilines(points, 1, stereo.F)[:, 0]
    assert np.median(abs((lines[:, :2] * others).sum(1) + lines[:, 2])) < 0.5
    np.testing.assert_allclose(
        cv2.perspectiveTransform(np.float64([[[99, 99]]]), shifted.H), [[[69, 79]]], atol=0.2
    )


def test_turned_photographs_are_in_colmaps_frame_with_its_cameras(command, stereo):
    Path("photos").mkdir()
    picture = Image.fromarray(stereo[0][100:260, 200:440, 1])
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Model] = orientation, "a camera"
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = (
            50 if orientation < 8 else 28
        )
        picture.save(f"photos/{orientation}.jpg", exif=exif)
    assert ImageOps.exif_transpose(Image.open("photos/6.jpg")).size == (160, 240)
    command("colmap", "photos", "-o", "database.db")
    with pycolmap.Database.open("database.db") as database:
        assert database.num_cameras() == 2
        for image in database.read_all_images():
            ours = database.read_camera(image.camera_id)
            theirs = pycolmap.infer_camera_from_image(f"photos/{image.name}")
            assert (ours.width, ours.height, ours.has_prior_focal_length) == (240, 160, True)
            np.testing.assert_allclose(ours.params, theirs.params, 1e-3)
            # The stored pixels are all the same, so their keypoints must be too.
            first, own = (database.read_keypoints(each)[:, :2] for each in (1, image.image_id))
            assert np.median(np.linalg.norm(first[:, None] - own, axis=2).min(axis=1)) < 0.1


def test_pairs_are_sequential_or_listed(command, folder):
    command("colmap", "photos", "-o", "database.db", "--overlap=1", "--cameras=shared")
    assert pairs_in_database() == [(1, 2), (2, 3), (3, 4)]
    assert table("SELECT camera_id FROM images ORDER BY image_id") == [(1,), (1,), (2,), (1,)]
    Path("pairs.txt").write_text("z.png a.jpg\r\nmore/a.jpg z.png\r\na.jpg z.png\r\n")
    command("colmap", "photos", "-o", "database.db", "--pairs=pairs.txt", "--replace")
    assert pairs_in_database() == [(1, 4), (3, 4)]


def test_a_bad_photograph_is_named_and_the_rest_are_used(command, folder):
    Path("photos/cut.jpg").write_bytes(Path("photos/a.jpg").read_bytes()[:300])
    Path("photos/notes.txt").write_text("not a photograph")
    problems = command("colmap", "photos", "-o", "database.db", status=1).stderr
    assert "cut.jpg" in problems
    assert "notes.txt" not in problems
    assert len(pairs_in_database()) == 6


def test_a_failure_leaves_an_earlier_database_as_it_was(command, folder):
    Path("database.db").write_text("precious")
    assert "--replace" in command("colmap", "photos", "-o", "database.db", status=1).stderr
    command("colmap", "photos", "-o", "database.db", "--replace", "--max_features=0", status=1)
    limited = ["prlimit", "--fsize=50000", "env", "--ignore-signal=XFSZ", BIN / "ocula"]
    assert (
        subprocess.run([*limited, "colmap", "photos", "-odatabase.db", "--replace"]).returncode == 1
    )
    assert Path("database.db").read_text() == "precious"


def test_an_interruption_leaves_nothing(client, folder):
    for number in range(300):
        Path(f"photos/{number}.jpg").symlink_to("a.jpg")
    with subprocess.Popen([BIN / "ocula", "colmap", "photos", "-o", "database.db"]) as process:
        eventually(
            lambda: any(c.images for c in client.collections() if c.name.startswith("colmap-"))
        )
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1
    assert not Path("database.db").exists()
