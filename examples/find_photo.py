"""Finds which stored photograph a query shows.

python examples/find_photo.py [QUERY_IMAGE...]

It stores a few of scikit-image's photographs. With no files, it asks about a turned, shrunk and
darkened part of each. OpenCV only finds keypoints.
"""

from __future__ import annotations

import sys
import uuid
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage import data

import ocula

Image = NDArray[Any]

PHOTOS = ("astronaut", "camera", "chelsea", "coffee", "coins", "rocket")
# Unrelated pictures pass the ratio test a few times by chance.
CONVINCING_MATCHES = 12


def features(image: Image) -> Any:
    """SIFT descriptors, or None if the image has no keypoints."""
    detector: Any = cv2.SIFT.create(1000)
    return detector.detectAndCompute(image, None)[1]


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


def read(path: str) -> Image:
    """An image file, in grey."""
    image: Image | None = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
    if image is None:
        sys.exit(f"cannot read {path} as an image")
    return image


def identify(client: ocula.Client, gallery: ocula.Collection, query: Image) -> str:
    """Only the query's descriptors go to the server, and only the best label comes back."""
    ranked = client.top_images(features(query), gallery, 1, ratio=0.6, ratio_across_images=True)
    if not ranked or ranked[0].matches < CONVINCING_MATCHES:
        return "none of them"
    return f"{ranked[0].label} ({ranked[0].matches} matches)"


def main(paths: list[str]) -> None:
    """Talks to $OCULA_SERVER."""
    photos = {name: load(name) for name in PHOTOS}
    queries = {path: read(path) for path in paths} or {
        f"a snapshot of {name}": snapshot_of(photo) for name, photo in photos.items()
    }
    with ocula.Client() as client:
        # A real gallery would have a fixed name and no expiry, and be filled once.
        gallery = client.create_collection(f"photos-{uuid.uuid4()}", ttl=600)
        gallery.add_many(map(features, photos.values()), labels=photos.keys())
        for title, query in queries.items():
            print(f"{title} shows {identify(client, gallery, query)}")
        gallery.delete()


if __name__ == "__main__":
    main(sys.argv[1:])
