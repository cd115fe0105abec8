"""Which calls ocula.cv hands to cv2, how it says so, and what it raises."""

import pickle
import socket
import subprocess
import sys
import warnings

import cv2
import numpy as np
import pytest

import ocula
import ocula.cv
from cascades import cascade_file, crowd, with_opencv4
from cv_parity import assert_alike
from harness import NO_FALLBACK, Server, assert_same, environment

RANDOM = np.random.default_rng(0)
GREY = RANDOM.integers(0, 256, (40, 48), np.uint8)
FIVE = RANDOM.integers(0, 256, (9, 9, 5), np.uint8)
ROWS, LONG_ROWS = RANDOM.random((2100, 4), np.float32), RANDOM.random((3, 8448), np.float32)


def search_added(module, rows):
    matcher = module.BFMatcher()
    matcher.add([rows])
    return matcher.match(rows)


HANDED_OVER = {
    "five channels": lambda m: m.dilate(FIVE, None),
    "empty crop": lambda m: m.integral(GREY[:0]),
    "NaN": lambda m: m.erode(np.where(GREY > 99, GREY, np.float32("nan")), None),
    "k": lambda m: m.BFMatcher().knnMatch(ROWS[:2], ROWS, k=2000),
    "long rows": lambda m: m.BFMatcher().match(LONG_ROWS, LONG_ROWS),
    "long added rows": lambda m: search_added(m, LONG_ROWS),
    "poly_n": lambda m: m.calcOpticalFlowFarneback(GREY, GREY[::-1], None, 0.5, 1, 9, 1, 10, 2, 0),
    "polyN": lambda m: m.FarnebackOpticalFlow_create(polyN=10).calc(GREY, GREY[::-1], None),
    "larger template": lambda m: m.matchTemplate(GREY[:9, :9], GREY, m.TM_CCORR),
    "blank windows": lambda m: m.matchTemplate(0 * GREY, GREY[:9], 3, mask=GREY[:9]),
    "FLANN": lambda m: m.DescriptorMatcher_create("FlannBased").match(ROWS[:3], ROWS[:3]),
}
SERVED = {
    "UMat": lambda m: m.erode(cv2.UMat(GREY), None),
    "UMat to fill": lambda m: (m.erode(GREY, None, filled := cv2.UMat(0 * GREY)), filled),
    "tuple kernel": lambda m: m.erode(GREY, (5, 5)),
    "vector kernel": lambda m: m.erode(GREY, np.ones(5, np.uint8)),
    "scalar border": lambda m: m.dilate(FIVE[..., :3], None, borderValue=200),
    "colour border": lambda m: m.morphologyEx(FIVE[..., :3], 4, None, borderValue=(9, 250, 99)),
    "empty mask": lambda m: m.matchTemplate(GREY, GREY[:9, :9], m.TM_CCORR, mask=GREY[:0]),
    "vector descriptors": lambda m: m.BFMatcher().match(ROWS[0], ROWS[1]),
    "sums that wrap": lambda m: m.integral(np.full((2100, 4100), 255, np.uint8)),
}


@pytest.mark.parametrize("call", HANDED_OVER.values(), ids=HANDED_OVER)
def test_cv2_answers_what_the_server_cannot_with_one_warning(client, call):
    with pytest.warns(ocula.cv.FallbackWarning) as caught:
        answers = call(ocula.cv), call(ocula.cv)
    assert_alike(answers, (call(cv2),) * 2, tolerance=0)
    assert [each.filename for each in caught] == [__file__]


@NO_FALLBACK
@pytest.mark.parametrize("call", SERVED.values(), ids=SERVED)
def test_the_server_answers_odd_forms_that_it_can(client, call):
    cv2.ocl.setUseOpenCL(False)
    before = client.last_report
    assert_alike(call(ocula.cv), call(cv2), tolerance=1e-6)
    assert client.last_report is not before


def test_a_kind_is_a_function_and_a_reason_whatever_the_numbers(client):
    with pytest.warns(ocula.cv.FallbackWarning) as caught:  # noqa: PT031
        for channels in (5, 6, 17):
            ocula.cv.erode(np.zeros((channels, 3, channels), np.uint8), None)
        ocula.cv.erode(GREY, None, iterations=1001)
        ocula.cv.integral(FIVE)
    assert len(caught) == 3


def test_a_call_over_a_servers_limit_goes_to_cv2(client):
    with Server(max_pixels=1000) as small, small.ready_client() as limited:
        ocula.cv.set_client(limited)
        with pytest.warns(ocula.cv.FallbackWarning, match="pixels"):
            assert_same(ocula.cv.erode(GREY, None), cv2.erode(GREY, None))


@pytest.mark.parametrize(
    "call",
    [
        lambda: ocula.cv.erode(None, None),
        lambda: ocula.cv.erode(GREY[:0], None),
        lambda: ocula.cv.erode(GREY, None, colour=1),
        lambda: ocula.cv.BFMatcher().match(ROWS, LONG_ROWS),
        lambda: ocula.cv.DescriptorMatcher_create("Psychic"),
    ],
)
def test_a_mistake_is_an_error_of_both_libraries(client, call):
    with warnings.catch_warnings(), pytest.raises(cv2.error, match="cv2 refuses it") as caught:  # noqa: PT012
        warnings.simplefilter("error")
        call()
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, ocula.InvalidArgumentError)
        assert isinstance(error, ocula.cv.error)
        assert error.code < 0
        assert error.err.strip() in str(error)


def test_an_unreachable_server_is_an_error(client):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with ocula.Client(f"127.0.0.1:{unheard.getsockname()[1]}") as absent:
            ocula.cv.set_client(absent)
            with pytest.raises(cv2.error, match="cannot reach") as caught:
                ocula.cv.erode(GREY, None)
    assert isinstance(caught.value, ocula.UnavailableError)


@pytest.mark.parametrize(
    ("failure", "is_handed_over"),
    [
        (ocula.UnavailableError("busy", "OVERLOADED", 0.5, "a1"), False),
        (ocula.DeadlineExceededError("late"), False),
        (ocula.UnauthenticatedError("who", log_id="a1"), False),
        (ocula.FailedPreconditionError("forked"), False),
        (ocula.FailedPreconditionError("no float64", log_id="a1"), True),
        (ocula.UnimplementedError("an older server", log_id="a1"), True),
    ],
)
def test_only_failures_of_the_call_itself_go_to_cv2(client, monkeypatch, failure, is_handed_over):
    def fail(*args, **kwargs):
        raise failure

    monkeypatch.setattr(client, "integral", fail)
    if is_handed_over:
        with pytest.warns(ocula.cv.FallbackWarning, match=str(failure)):
            assert_same(ocula.cv.integral(GREY), cv2.integral(GREY))
    else:
        with pytest.raises(cv2.error) as caught:
            ocula.cv.integral(GREY)
        assert isinstance(caught.value, type(failure))
        assert vars(failure).items() <= vars(caught.value).items()


def test_a_wrong_setting_is_an_error(client, server, monkeypatch):
    monkeypatch.setenv("OCULA_SERVER", server.address)
    monkeypatch.setenv("OCULA_CLIENT_CERT", "no-such-file.pem")
    ocula.cv.set_client(None)
    with pytest.raises(ocula.InvalidArgumentError, match="client_"):
        ocula.cv.erode(GREY, None)


@NO_FALLBACK
def test_a_flow_object_keeps_its_options(client, small_pair):
    ours, theirs = (module.FarnebackOpticalFlow.create(3, numIters=2) for module in (ocula.cv, cv2))
    getters = [name for name in dir(theirs) if name.startswith("get")]
    changes = {"NumLevels": 1, "PyrScale": 0.7, "FastPyramids": True, "WinSize": 21}
    changes |= {"NumIters": 3, "PolyN": 7, "PolySigma": 1.5, "Flags": 256}
    for name, value in changes.items():
        assert [getattr(ours, g)() for g in getters] == [getattr(theirs, g)() for g in getters]
        for each in (ours, theirs):
            getattr(each, f"set{name}")(value)
    assert_alike(*(each.calc(*small_pair, None) for each in (ours, theirs)), tolerance=1e-3)


@NO_FALLBACK
def test_the_server_detects_unless_weights_are_wanted(client):
    classifier = ocula.cv.CascadeClassifier(cascade_file("frontalface_default"))
    boxes, levels, weights = classifier.detectMultiScale3(cv2.UMat(crowd()), minSize=(40, 40))
    assert_same(boxes, classifier.detectMultiScale(crowd(), minSize=(40, 40)))
    assert (levels, weights) == ((), ())
    assert [classifier.detectMultiScale(crop) for crop in (GREY[:0], GREY[:9])] == [(), ()]
    if not hasattr(cv2, "CascadeClassifier"):
        with pytest.raises(cv2.error, match=r"no reject levels.*has no Casc.*install OpenCV 4"):
            classifier.detectMultiScale3(crowd(), outputRejectLevels=True)


WITH_OPENCV_4 = """
import gzip, os, shutil, sys, warnings
import cv2, numpy as np, ocula.cv
cv2.ocl.setUseOpenCL(False)
path, image = shutil.copy(sys.argv[1], "face.xml"), np.load("crowd.npy")[:140, :200]
with gzip.open("face.xml.gz", "wb") as packed, open(path, "rb") as plain:
    shutil.copyfileobj(plain, packed)
storage = cv2.FileStorage(path, cv2.FILE_STORAGE_READ)

def rows(*columns):
    return sorted(np.column_stack([each for each in columns if len(each)]).tolist())

def answers(cv):
    plain, packed = cv.CascadeClassifier(path), cv.CascadeClassifier("face.xml.gz")
    from_node = cv.CascadeClassifier()
    assert from_node.read(storage.getFirstTopLevelNode())
    os.rename(path, "gone.xml")
    words = cv.BOWImgDescriptorExtractor(cv.SIFT_create(), cv.BFMatcher(cv.NORM_L2))
    words.setVocabulary(np.eye(4, 128, dtype="f4"))
    found = [
        rows(*plain.detectMultiScale3(image, outputRejectLevels=True)),
        rows(plain.detectMultiScale(image, minSize=(50, 50), maxSize=(49, 60), minNeighbors=0)),
        rows(packed.detectMultiScale(image)),
        rows(from_node.detectMultiScale(image)),
        [packed.empty(), packed.getOriginalWindowSize(), plain.detectMultiScale(image[:0])],
        words.compute(image, cv.SIFT_create().detect(image)).tolist(),
    ]
    os.rename("gone.xml", path)
    return found

with warnings.catch_warnings(record=True) as caught:
    ours = answers(ocula.cv)
assert ours == answers(cv2) and all(ours)
assert {(w.category, w.filename) for w in caught} == {(ocula.cv.FallbackWarning, "<string>")}
"""


def test_opencv_4_does_the_rest_of_cascades_and_takes_a_matcher(server, client, tmp_path):
    np.save(tmp_path / "crowd", crowd())
    subprocess.run(
        [sys.executable, "-c", WITH_OPENCV_4, cascade_file("frontalface_default")],
        env=environment({**with_opencv4(), "OCULA_SERVER": server.address}),
        cwd=tmp_path,
        check=True,
    )
