"""Finds which stored photograph a query shows.

python examples/find_photo.py [QUERY_IMAGE...]

It stores a few of scikit-image's photographs. With no files, it asks about a turned, shrunk and
darkened part of each.
"""

from __future__ import annotations

import sys
import uuid
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage import data

import ocula

Image = NDArray[Any]

PHOTOS = ("astronaut", "camera", "chelsea", "coffee", "coins", "rocket")


def load(name: str) -> Image:
    """One of scikit-image's photographs, in grey."""
    photo: Image = getattr(data, name)()
    return cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY) if photo.ndim == 3 else photo


def snapshot_of(photo: Image) -> Image:
    """What a careless camera might make of a print."""
    height, width = photo.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), 25, 0.8)
    turned = cv2.warpAffine(photo, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return (0.8 * turned[height // 8 :, width // 8 :]).astype(np.uint8)


def identify(gallery: ocula.Collection, query: Image | ocula.Encoded) -> str:
    """The server finds its features, and only the best label comes back."""
    for hit in gallery.search(query, top=1):
        return f"{hit['label']} ({hit['inliers']} inliers)"
    return "none of them"


def main(paths: list[str]) -> None:
    """Talks to $OCULA_SERVER."""
    photos = {name: load(name) for name in PHOTOS}
    files = {path: ocula.Encoded(Path(path).read_bytes()) for path in paths}
    snapshots = {f"a snapshot of {name}": snapshot_of(photo) for name, photo in photos.items()}
    with ocula.Client() as client:
        # A real gallery would have a fixed name and no expiry, and be filled once.
        gallery = client.create_collection(f"photos-{uuid.uuid4()}", features="sift", ttl=600)
        gallery.add_images(photos.values(), labels=photos.keys())
        for title, query in (files or snapshots).items():
            print(f"{title} shows {identify(gallery, query)}")
        gallery.delete()


if __name__ == "__main__":
    main(sys.argv[1:])
