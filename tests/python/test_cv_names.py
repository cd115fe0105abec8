"""ocula.cv as a module: its names and their types, with cv2 and without."""

import importlib
import pickle
import subprocess
import sys

import cv2
import pytest

import ocula.cv
from harness import ROOT, environment


def test_every_name_that_is_not_served_is_cv2s():
    names = {name for name in dir(cv2) if not name.startswith("__")} - set(ocula.cv.SERVED)
    names -= {
        "AffineFeature",
        "AffineFeature_create",
        "BOWImgDescriptorExtractor",
        "detail",
        "slam",
    }
    assert {"imread", "DMatch", "error", "samples"} <= names
    assert [name for name in names if getattr(ocula.cv, name) != getattr(cv2, name)] == []
    assert ocula.cv.__version__ == cv2.__version__
    with pytest.raises(AttributeError, match="no attribute 'imraed'"):
        _ = ocula.cv.imraed


def test_served_lists_all_that_is_oculas():
    ours = {name for name, value in vars(ocula.cv).items() if callable(value) and name[0] != "_"}
    assert ours - {"set_client", "FallbackWarning"} == set(ocula.cv.SERVED)
    assert pickle.loads(pickle.dumps(ocula.cv.erode)) is ocula.cv.erode


def test_every_form_of_import_works():
    names = {}
    exec("from ocula.cv import *\nfrom ocula.cv.typing import MatLike", names)
    assert (names["imread"], names["erode"]) == (cv2.imread, ocula.cv.erode)
    assert not {"min", "max", "typing"} & set(names)
    assert names["MatLike"] is cv2.typing.MatLike
    assert {"imread", "erode", "COLOR_BGR2GRAY"} <= set(dir(ocula.cv))
    for name in ("data", "samples", "aruco", "utils.logging"):
        assert importlib.import_module(f"ocula.cv.{name}") is sys.modules[f"cv2.{name}"]
    with pytest.raises(ModuleNotFoundError, match="nothing"):
        importlib.import_module("ocula.cv.nothing")


def test_classes_have_the_rest_of_cv2s_methods_and_relatives():
    matcher = ocula.cv.BFMatcher_create()
    assert matcher.getDefaultName() == cv2.BFMatcher().getDefaultName()
    assert not hasattr(matcher, "nothing")
    for each in (matcher, cv2.FlannBasedMatcher()):
        assert isinstance(each, ocula.cv.DescriptorMatcher)
    assert not isinstance(cv2.FlannBasedMatcher(), ocula.cv.BFMatcher)


def test_cv2s_own_code_takes_oculas_detectors(small_pair):
    from ocula.cv.detail import computeImageFeatures2

    image, detector = small_pair[0], ocula.cv.SIFT_create(50)
    for describe in (computeImageFeatures2, ocula.cv.detail.computeImageFeatures2):
        assert 50 <= len(describe(detector, image).getKeypoints()) < 55
    assert isinstance(ocula.cv.AffineFeature.create(detector), ocula.cv.AffineFeature)
    assert ocula.cv.detail.Blender is cv2.detail.Blender


WITHOUT_CV2 = """
import sys
sys.modules["cv2"] = None
import numpy as np, pytest, ocula, ocula.cv as cv
from ocula.cv import *

image = np.zeros((5, 5, 3), np.uint8)
kernel = getStructuringElement(MORPH_RECT, (3, 3))
assert dilate(image, kernel, borderValue=9)[0, 0].tolist() == [9, 0, 0]
assert erode(np.float32([[1, np.nan]]), None).tolist() == [[1, 1]]
((first, second),) = DescriptorMatcher_create("BruteForce").knnMatch([[3.0]], [[9.0], [1.0]], k=2)
assert (type(first), first.trainIdx, first.imgIdx, second.distance) == (DMatch, 1, 0, 6)
blob = np.pad(np.full((9, 9), 255, np.uint8), 20)
assert type(SIFT_create().detect(blob)[0]) is KeyPoint

assert not hasattr(cv, "imread")
with pytest.raises(AttributeError, match="pip install opencv-python"):
    cv.imread
for statement in ("from ocula.cv import imread", "import ocula.cv.aruco"):
    with pytest.raises(ImportError, match="pip install opencv-python"):
        exec(statement)
with pytest.raises(cv.error, match="5.*pip install opencv-python") as caught:
    erode(np.zeros((5, 5, 5), np.uint8), None)
assert type(caught.value) is ocula.InvalidArgumentError
"""
AS_CV2 = """
import sys, ocula.cv
sys.modules["cv2"] = ocula.cv
import cv2, numpy as np
assert cv2 is ocula.cv
assert cv2.erode(cv2.flip(np.uint8([[1, 2, 3]]), 1), None).tolist() == [[2, 1, 1]]
assert sys.modules["cv2"] is ocula.cv
"""


@pytest.mark.parametrize("program", [WITHOUT_CV2, AS_CV2], ids=["without cv2", "as cv2"])
def test_programs_run(server, client, program):
    env = environment({"OCULA_SERVER": server.address})
    subprocess.run([sys.executable, "-c", program], env=env, check=True)


TYPED = """
import numpy as np
import ocula.cv as cv2

image = np.zeros((9, 9), np.uint8)
cv2.GaussianBlur(cv2.erode(image, None), (3, 3), cv2.BORDER_WRAP)
pairs = cv2.BFMatcher(cv2.NORM_L2).knnMatch(image, image, k=2)
cv2.drawMatchesKnn(image, [], image, [], pairs, image)
cv2.erode(image, None, iterations="two")  # wrong
cv2.BFMatcher().knnMatch(image, image, k="two")  # wrong
pairs[0][0].query  # wrong
cv2.imread(3)  # wrong
cv2.samples.findFile(3)  # wrong
"""


def test_type_checkers_see_oculas_signatures_and_cv2s(tmp_path):
    (program := tmp_path / "program.py").write_text(TYPED)
    done = subprocess.run(
        [sys.executable, "-m", "mypy", program], cwd=ROOT, capture_output=True, text=True
    )
    flagged = {int(line.split(":")[1]) for line in done.stdout.splitlines() if ": error:" in line}
    wrong = {number for number, line in enumerate(TYPED.split("\n"), 1) if "# wrong" in line}
    assert flagged == wrong, done.stdout + done.stderr
