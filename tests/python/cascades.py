"""OpenCV's cascade files, and photographs of people to use them on."""

import os
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

import ocula
from bench import opencv4


def require(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def cascade_file(name):
    """One of OpenCV's cascades."""
    require(opencv4.DATA.is_dir(), "opencv-data")
    return opencv4.cascade_file(name)


def lbp_file():
    """scikit-image's copy of OpenCV's LBP cascade for faces."""
    return data.lbp_frontal_face_cascade_filename()


def in_old_format(path):
    """The text of a Haar cascade, as opencv_haartraining would have written it."""
    cascade = ocula.Cascade.load(path).message

    def branch(side, to, tree):
        kind, value = ("node", to) if to > 0 else ("val", tree.leaves[-to])
        return f"<{side}_{kind}>{value}</{side}_{kind}>"

    def node(each, tree):
        feature = cascade.features[each.feature]
        rects = "".join(
            f"<_>{r.x} {r.y} {r.width} {r.height} {r.weight}</_>" for r in feature.rectangles
        )
        return (
            f"<_><feature><rects>{rects}</rects><tilted>{feature.tilted:d}</tilted></feature>\n"
            f"<threshold>{each.threshold}</threshold>"
            f"{branch('left', each.left, tree)}{branch('right', each.right, tree)}</_>\n"
        )

    def stage(index, each):
        trees = "".join(f"<_>{''.join(node(n, t) for n in t.nodes)}</_>" for t in each.trees)
        return (
            f"<_><trees>{trees}</trees><stage_threshold>{each.threshold}</stage_threshold>"
            f"<parent>{index - 1}</parent><next>-1</next></_>\n"
        )

    return (
        '<?xml version="1.0"?>\n<opencv_storage>\n<old type_id="opencv-haar-classifier">\n'
        f"<size>{cascade.window.width} {cascade.window.height}</size>\n<stages>"
        f"{''.join(stage(*each) for each in enumerate(cascade.stages))}"
        "</stages></old>\n</opencv_storage>\n"
    )


def with_opencv4():
    """The changes to a child's environment that make its cv2 OpenCV 4."""
    require(opencv4.is_installed(), "OpenCV 4")
    paths = [Path(sys.prefix, "opencv4"), Path(ocula.__file__).parents[1]]
    return {"PYTHONPATH": os.pathsep.join(map(str, paths))}


def opencv_detections(path, cases):
    """What OpenCV 4 finds for each (image, options), as in_order() gives it."""
    require(opencv4.is_installed(), "OpenCV 4")
    found = opencv4.detect([opencv4.Detection(path, *case) for case in cases])
    return [in_order(*each) for each in found]


def in_order(boxes, neighbors):
    """A list of (x, y, width, height, neighbors), in the order of Ocula's replies."""
    rows = np.column_stack([np.reshape(boxes, (-1, 4)), neighbors]).astype(int).tolist()
    return sorted(map(tuple, rows), key=lambda row: (-row[4], row[1], row[0], row[2], row[3]))


def astronaut():
    """BGR. Her face is around (225, 115)."""
    return np.ascontiguousarray(data.astronaut()[..., ::-1])


def crowd():
    """36 faces from Labeled Faces in the Wild, at twice their size."""
    faces = np.pad(data.lfw_subset()[:36], ((0, 0), (4, 4), (4, 4)), "edge")
    sheet = faces.reshape(6, 6, 33, 33).swapaxes(1, 2).reshape(198, 198)
    return cv2.resize(np.uint8(sheet * 255), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)


def photographs():
    return [astronaut(), data.camera(), crowd(), data.stereo_motorcycle()[0][:333, 200:601].copy()]
