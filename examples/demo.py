"""Runs each operation on real photographs, and saves pictures of the results.

python examples/demo.py OUTPUT_FOLDER [METRICS_URL]

The photographs ship with scikit-image, and the cascade with Debian's opencv-data. OpenCV itself
only draws. overview.jpg is the README's picture, and matches.jpg a tutorial's.
"""

from __future__ import annotations

import os
import sys
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage import data

import ocula

Image = NDArray[Any]
Result = TypeVar("Result")

OPENCV_DATA = Path(os.environ.get("OCULA_OPENCV_DATA", "/usr/share/opencv4"))
FACE_CASCADE = OPENCV_DATA / "haarcascades/haarcascade_frontalface_default.xml"
GREEN, RED = (80, 255, 60), (40, 40, 255)


def timed(client: ocula.Client, title: str, call: Callable[[], Result]) -> Result:
    """Makes a call, and prints where its time went."""
    call()  # The first of a kind may compile a kernel.
    start = time.perf_counter()
    result = call()
    total = time.perf_counter() - start
    report = client.last_report
    assert report is not None
    phases = report.queue_time, report.upload_time, report.compute_time, report.download_time
    print(f"{title:<34}" + "".join(f"{1e3 * seconds:>10.2f}" for seconds in (*phases, total)))
    return result


def side_by_side(*images: Image) -> Image:
    """Joins grey or BGR images of one height."""
    return np.hstack([cv2.cvtColor(i, cv2.COLOR_GRAY2BGR) if i.ndim == 2 else i for i in images])


def with_boxes(image: Image, boxes: Image) -> Image:
    """A BGR copy with each (x, y, width, height) outlined."""
    picture = side_by_side(image)
    for box in boxes.tolist():
        cv2.rectangle(picture, box, GREEN, 3)
    return picture


def overview(*pictures: Image) -> Image:
    """One low strip of them all, with white between."""
    height = 200
    panels: list[Image] = []
    for picture in pictures:
        size = round(picture.shape[1] * height / picture.shape[0]), height
        panels.append(np.full((height, 6), 255, np.uint8))
        panels.append(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
    return side_by_side(*panels[1:])


def colour_wheel(flow: Image) -> Image:
    """Hue shows direction, and saturation shows speed."""
    speed, degrees = cv2.cartToPolar(flow[..., 0], flow[..., 1], angleInDegrees=True)
    saturation = np.minimum(speed / np.percentile(speed, 99), 1)
    hsv = np.dstack([degrees, saturation, np.ones_like(speed)]).astype(np.float32)
    return (255 * cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)).astype(np.uint8)


def show_flow(client: ocula.Client, left: Image, right: Image) -> Image:
    """With views aligned at mid-depth, near things move left (cyan) and far ones right (red)."""
    flow = timed(
        client,
        "flow, 705x500 stereo pair",
        lambda: client.flow(left, right, pyr_scale=0.7, levels=8),
    )
    return side_by_side(left, colour_wheel(flow))


def show_block_flow(client: ocula.Client, left: Image, right: Image) -> Image:
    """The same motion, with one vector for every 8x8 pixels."""
    flow = timed(
        client,
        "block flow, the same pair",
        lambda: client.block_flow(left, right, max_range=(32, 2)),
    )
    blocks = cv2.resize(colour_wheel(flow), left.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return side_by_side(left, blocks)


def show_matches(client: ocula.Client, left: Image, right: Image) -> Image:
    """Green lines join some of the matches that fit one geometry, and red rings mark the rest."""
    height, width = right.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), 20, 0.8)
    right = cv2.warpAffine(right, turn, (width, height), borderValue=(255, 255, 255))
    found = timed(
        client,
        "register: SIFT, match, verify",
        lambda: client.register(left, right, "fundamental", threshold=1),
    )
    assert found.points is not None
    assert found.other_points is not None
    ends = np.rint(np.stack([found.points, np.add(found.other_points, (width, 0))], 1)).astype(int)

    picture = side_by_side(left, right)
    for start, end in ends[found.inliers][::20].tolist():
        cv2.line(picture, start, end, GREEN, 1, cv2.LINE_AA)
    for point in ends[~found.inliers].reshape(-1, 2).tolist():
        cv2.circle(picture, point, 4, RED, 2, cv2.LINE_AA)
    return picture


def show_morphology(client: ocula.Client, page: Image) -> Image:
    """A black-hat keeps the ink of a scanned page and drops its shadow."""
    disk = ocula.ellipse(31, 31)
    ink = timed(
        client,
        "morphology, black-hat, 31x31 disk",
        lambda: client.morphology(page, "blackhat", disk),
    )
    return side_by_side(page, (255 - np.minimum(ink * 1.6, 255)).astype(np.uint8))


def show_integral(client: ocula.Client, page: Image) -> Image:
    """Sauvola's threshold, from every window's mean and spread: four look-ups each."""
    side = 31
    padded = np.pad(page, side // 2, "reflect")
    tables = timed(
        client, "integral, sums and squares", lambda: client.integral(padded, squared=True)
    )

    def window_means(table: Image | None) -> Image:
        assert table is not None
        sums = (
            table[side:, side:]
            - table[:-side, side:]
            - table[side:, :-side]
            + table[:-side, :-side]
        )
        return np.asarray(sums / side**2)

    mean = window_means(tables.sum)
    spread = np.sqrt(np.maximum(window_means(tables.sqsum) - mean**2, 0))
    is_paper = page > mean * (1 + 0.2 * (spread / 128 - 1))
    return side_by_side(page, 255 * is_paper.astype(np.uint8))


def show_template(client: ocula.Client, coins: Image) -> Image:
    """Finds what looks like one of the coins."""
    coin = coins[170:220, 75:130]
    peaks = timed(
        client, "template, 55x50, peaks", lambda: client.find_template(coins, coin, threshold=0.7)
    )
    return with_boxes(coins, peaks.boxes)


def show_detection(client: ocula.Client, portrait: Image) -> Image:
    """Finds faces with one of OpenCV's cascades."""
    cascade = ocula.Cascade.load(FACE_CASCADE)
    faces = timed(
        client, "detect, 512x512, faces", lambda: client.detect(portrait, cascade, min_neighbors=5)
    )
    return with_boxes(portrait, faces)


def show_pipeline(client: ocula.Client, coins: Image) -> tuple[Image, int]:
    """Separates coins from an unevenly lit cloth and counts them, with six steps in one call."""
    p = ocula.Pipeline()
    evened = p.morphology(p.input("photo"), "tophat", ocula.ellipse(101))
    filled = p.fill_holes(p.morphology(p.threshold(evened, "otsu"), "close", ocula.ellipse(7)))
    mask = p.morphology(filled, "open", ocula.ellipse(15))
    p.output(mask=mask, coins=p.components(mask))
    outputs = timed(client, "pipeline, counting coins", lambda: client.run(p, photo=coins))
    picture = side_by_side(outputs["mask"])
    for label, x, y in outputs["coins"].stats[["label", "center_x", "center_y"]].tolist():
        corner = round(x) - 6 * len(str(label)), round(y) + 6
        cv2.putText(picture, str(label), corner, cv2.FONT_HERSHEY_SIMPLEX, 0.6, RED, 2)
    return side_by_side(coins, picture), len(outputs["coins"])


def print_metrics(url: str) -> None:
    """Shows a few of the series that Prometheus would scrape."""
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        lines = reply.read().decode().splitlines()
    print(f"\nFrom {url}:")
    for line in lines:
        counts_calls = line.startswith("grpc_server_handled") and "Ocula" in line
        times_kernels = line.startswith("ocula_phase_seconds_sum") and "compute" in line
        if (counts_calls or times_kernels) and not line.endswith(" 0"):
            print(f"  {line}")


def main(folder: Path, metrics_url: str | None) -> None:
    """Talks to $OCULA_SERVER."""
    left, right = (cv2.cvtColor(view, cv2.COLOR_RGB2BGR) for view in data.stereo_motorcycle()[:2])
    aligned = left[:, 36:], right[:, :-36]
    page = cv2.resize(data.page(), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    with ocula.Client() as client:
        client.wait_until_ready()
        print(f"\nMilliseconds on {client.info().devices[0].name}")
        print(
            " " * 34
            + "".join(f"{h:>10}" for h in ("queue", "upload", "compute", "download", "call"))
        )
        pictures = {
            "flow": show_flow(client, *aligned),
            "block_flow": show_block_flow(client, *aligned),
            "morphology": show_morphology(client, page),
            "integral": show_integral(client, page),
            "template": show_template(client, data.coins()),
        }
        pictures["pipeline"], coin_count = show_pipeline(client, data.coins())
        matches = show_matches(client, left, right)
        if FACE_CASCADE.exists():
            pictures["detect"] = show_detection(client, data.astronaut()[..., ::-1])
        else:
            print(f"detect is left out, as there is no {FACE_CASCADE}")
    print(f"\nThere are {coin_count} coins.")
    if metrics_url:
        print_metrics(metrics_url)
    folder.mkdir(parents=True, exist_ok=True)
    print("\nPictures:")
    files = {f"{name}.png": picture for name, picture in pictures.items()}
    files["matches.jpg"] = cv2.resize(matches, None, None, 0.7, 0.7, cv2.INTER_AREA)
    files["overview.jpg"] = overview(
        *(pictures[name] for name in ("flow", "template", "detect") if name in pictures)
    )
    for name, picture in files.items():
        path = folder / name
        path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
        print(f"  {path}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) == 3 else None)
