"""Scenarios that go through a real server, over loopback: `python -m bench.served`."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

import ocula
from ocula._results import Array

_ROWS = 8000
_RATIO = 0.8
_TARGET_PAIRS_PER_SECOND = 2500


@contextmanager
def _serving(command: list[str]) -> Iterator[ocula.Client]:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        flags = ["--listen=127.0.0.1:0", "--metrics_listen=", f"--data_dir={folder}"]
        with log.open("w") as output, subprocess.Popen([*command, *flags], stderr=output) as server:
            try:
                while "info ready" not in (text := log.read_text()):
                    if server.poll() is not None:
                        sys.exit(text)
                    time.sleep(0.05)
                with ocula.Client(text.split("listening on ")[1].split()[0]) as client:
                    yield client
            finally:
                server.terminate()


def _views(count: int) -> list[Array]:
    """Noisy views of a quarter of one scene's features, so that a pair has some 2,000 matches."""
    random = np.random.default_rng(1)
    scene = random.integers(0, 144, (4 * _ROWS, 128), np.uint8)
    return [
        (random.permutation(scene)[:_ROWS] + random.integers(0, 17, (_ROWS, 128), np.uint8)).astype(
            np.float32
        )
        for _ in range(count)
    ]


def _opencv_matches(query: Array, train: Array) -> list[tuple[int, int, float]]:
    mutual = {match.queryIdx for match in cv2.BFMatcher(crossCheck=True).match(query, train)}
    return [
        (best.queryIdx, best.trainIdx, best.distance)
        for best, second in cv2.BFMatcher().knnMatch(query, train, k=2)
        if best.distance < _RATIO * second.distance and best.queryIdx in mutual
    ]


def _all_pairs(client: ocula.Client, count: int) -> bool:
    """The time includes loading the images from the database onto the device."""
    images = _views(count)
    collection = client.create_collection("views")
    for image in images:
        collection.add(image)
    total = count * (count - 1) // 2
    start = time.perf_counter()
    sizes, checked = [], []
    for pair in collection.match_pairs(ratio=_RATIO, cross_check=True):
        sizes.append(len(pair.matches))
        if pair.position in (0, total // 2, total - 1):
            checked.append(pair)
    rate = len(sizes) / (time.perf_counter() - start)

    right = len(sizes) == total and all(
        pair.matches[["query", "train", "distance"]].tolist()
        == _opencv_matches(images[pair.query_image], images[pair.train_image])
        for pair in checked
    )
    verdict = "met" if rate >= _TARGET_PAIRS_PER_SECOND else "MISSED"
    print(
        f"all pairs of {count} images {rate:>10.0f} pairs/s"
        f"   {np.mean(sizes):.0f} matches each"
        f"   result {'right' if right else 'WRONG'}"
        f"   GPU target {_TARGET_PAIRS_PER_SECOND}: {verdict}"
    )
    return right


def main() -> int:
    """Fails if a result is wrong. A missed target is only reported."""
    parser = argparse.ArgumentParser(prog="scripts/bench served", description=__doc__)
    parser.add_argument("--devices", default="auto", help="as for ocula-server")
    parser.add_argument("--images", type=int, default=200, help="try 10 on a CPU")
    parser.add_argument("--server", default="build/bin/ocula-server", help="its path")
    parser.add_argument("--cache_dir", default="build/kernel-cache", help="for compiled kernels")
    arguments = parser.parse_args()
    flags = [f"--devices={arguments.devices}", f"--cache_dir={arguments.cache_dir}"]
    with _serving([arguments.server, *flags]) as client:
        print(", ".join(device.name for device in client.info().devices))
        return 0 if _all_pairs(client, arguments.images) else 1


if __name__ == "__main__":
    sys.exit(main())
