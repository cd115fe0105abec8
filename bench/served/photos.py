"""Whole jobs on photographs: a COLMAP database from files, and a search from a JPEG."""

from __future__ import annotations

import os
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

import ocula
from bench.keypoints import transfer_error
from bench.served.rig import Outcome, Rig
from ocula._results import Array

# COLMAP 4.2.1 with CUDA, on an H200 with 16 cores. Its wheel is too large to go everywhere.
_COLMAP_SECONDS = 9.2
_CROPS = 6
_SEARCH_MS = 25
_STORED_ROWS = 1000


def _fountain() -> list[Array]:
    folder = Path(os.environ.get("OCULA_TEST_DATA", ""), "strecha/fountain-P11/images")
    photos = [cv2.imread(str(path)) for path in sorted(folder.glob("*.jpg"))]
    if not photos:
        sys.exit("set OCULA_TEST_DATA to a folder that has strecha/fountain-P11/images")
    return [photo for photo in photos if photo is not None]


def _jpeg(image: Array) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()


def colmap_database(rig: Rig) -> Outcome:
    """From starting `ocula colmap` until it has ended."""
    folder, database = rig.folder / "photos", rig.folder / "database.db"
    folder.mkdir()
    for number, photo in enumerate(_fountain()):
        for i in range(_CROPS):
            crop = photo[13 * i : 13 * i + 950, 25 * i : 25 * i + 1400]
            (folder / f"{number:02}-{i}.jpg").write_bytes(_jpeg(crop))
    times = []
    with rig.server() as server:
        command = [rig.ocula_program, f"--server={server.address}", "colmap", str(folder)]
        for _ in range(3):
            database.unlink(missing_ok=True)
            start = time.perf_counter()
            subprocess.run([*command, f"-o{database}"], check=True, stderr=subprocess.DEVNULL)
            times.append(time.perf_counter() - start)
    with closing(sqlite3.connect(database)) as tables:
        images, fewest = tables.execute("SELECT count(*), min(rows) FROM keypoints").fetchone()
        inliers = [rows for (rows,) in tables.execute("SELECT rows FROM two_view_geometries")]
    ratio = _COLMAP_SECONDS / statistics.median(times)
    return Outcome(
        [
            f"{', '.join(f'{each:.2f}' for each in times)} s; {ratio:.1f}x COLMAP (stated, H200)",
            f"{images} images of at least {fewest} keypoints; {np.count_nonzero(inliers)} of "
            f"{len(inliers)} pairs have a model, with {np.mean(inliers):.0f} inliers on average",
        ],
        "5x",
        met=ratio >= 5,
        right=fewest >= 8000 and np.count_nonzero(inliers) > 0.9 * images * (images - 1) / 2,
    )


def _unrelated(stock: Array, random: np.random.Generator) -> ocula.Features:
    """Real descriptors with their halves recombined, at random places."""
    left, right = random.integers(0, len(stock), (2, _STORED_ROWS))
    rows = np.hstack([stock[left, :64], stock[right, 64:]])
    return ocula.Features(random.random((_STORED_ROWS, 2)) * 1000, rows, (1000, 1000))


def search(rig: Rig) -> Outcome:
    """Eleven of the stored images are photographs, and the query is a turned part of one."""
    photos, random = _fountain(), np.random.default_rng(1)
    truth = np.vstack([cv2.getRotationMatrix2D((768, 512), 10, 0.9), [0, 0, 1]])
    size = (1224, 816)
    query = _jpeg(cv2.warpPerspective(photos[5], truth, size, flags=cv2.WARP_INVERSE_MAP + 1))
    with rig.server() as server, server.client() as client:
        gallery = client.create_collection("photos", features={"max_features": _STORED_ROWS})
        gallery.add_images(photos)
        stock = np.vstack([client.features(photo[::-1]).descriptors for photo in photos])
        for first in range(len(photos), rig.gallery, 200):
            count = min(200, rig.gallery - first)
            gallery.add_many([_unrelated(stock, random) for _ in range(count)])
        hits = gallery.search(ocula.Encoded(query))
        milliseconds = rig.median_ms(lambda: gallery.search(ocula.Encoded(query)))
        report = client.last_report
        gallery.delete()
    assert report is not None
    return Outcome(
        [
            f"{milliseconds:.1f} ms among {rig.gallery} images; inliers {hits['inliers'].tolist()}",
            f"upload {1000 * report.upload_time:.2f}, compute {1000 * report.compute_time:.2f} and "
            f"download {1000 * report.download_time:.2f} ms",
        ],
        f"{_SEARCH_MS} ms",
        met=milliseconds <= _SEARCH_MS,
        right=hits["image"][0] == 5
        and hits["image"].max() < len(photos)
        and transfer_error(hits["matrix"][0], truth, size) < 0.5,
    )
