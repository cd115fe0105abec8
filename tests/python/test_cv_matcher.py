"""ocula.cv.BFMatcher against cv2's."""

import contextvars
import pickle
import subprocess
import sys

import cv2
import numpy as np
import pytest

import ocula.cv
from harness import NO_FALLBACK, assert_same, data_path
from ocula.cv import _dmatch

pytestmark = NO_FALLBACK

QUERY, TRAIN = np.float32([[0], [3], [50]]), np.float32([[2], [-5]])
MASK = np.uint8([[1, 1], [0, 0], [1, 0]])


def fields(result):
    """Matches, or tuples of them, as plain values."""
    if isinstance(result, tuple):
        return [fields(each) for each in result]
    return (result.queryIdx, result.imgIdx, result.trainIdx, result.distance)


def both(images=(), **options):
    matchers = ocula.cv.BFMatcher(**options), cv2.BFMatcher(**options)
    for matcher in matchers if images else ():
        matcher.add(images)
    return matchers


def agree(matchers, call):
    ours, theirs = (fields(call(matcher)) for matcher in matchers)
    assert ours == theirs
    return ours


@pytest.fixture(scope="module", params=["graf", "motorcycle"])
def features(request, stereo):
    """Each detector's descriptors of two views."""
    views = stereo
    if request.param == "graf":
        views = [cv2.imread(data_path(f"oxford-graf/graf{name}.png")) for name in "AB"]
    detectors = {"sift": cv2.SIFT_create(700), "orb": cv2.ORB_create(600)}
    return {
        name: [detector.detectAndCompute(view, None)[1] for view in views]
        for name, detector in detectors.items()
    }


@pytest.mark.parametrize(
    ("detector", "norm", "name"),
    [
        ("sift", cv2.NORM_L2, "l2"),
        ("sift", cv2.NORM_L2SQR, "l2_squared"),
        ("sift", cv2.NORM_L1, "l1"),
        ("orb", cv2.NORM_HAMMING, "hamming"),
        ("orb", cv2.NORM_HAMMING2, "hamming2"),
        ("orb", cv2.NORM_L2, "l2"),
    ],
)
def test_real_descriptors_match_as_in_opencv(client, random, features, detector, norm, name):
    query, train = features[detector]
    mask = np.uint8(random.random((len(query), len(train))) < 0.5)
    images, masks = np.array_split(train, 3), [m.copy() for m in np.array_split(mask, 3, axis=1)]
    matchers = both(images, normType=norm)
    agree(matchers, lambda m: m.match(query, train))
    agree(matchers, lambda m: m.match(query, train, mask))
    agree(matchers, lambda m: m.match(query))
    agree(matchers, lambda m: m.knnMatch(query, 5, masks))
    agree(both(normType=norm, crossCheck=True), lambda m: m.match(query, train))
    nearest = agree(matchers, lambda m: m.knnMatch(query, train, k=2))

    clear = [best for best, second in nearest if best[3] < 0.8 * second[3]]
    assert client.match(query, train, norm=name, ratio=0.8).tolist() == clear != []

    radius = float(np.median([second[3] for _, second in nearest]))
    for arguments in ((train, radius), (radius, masks)):
        ours, theirs = (fields(m.radiusMatch(query, *arguments)) for m in matchers)
        # OpenCV leaves ties in any order.
        assert ours == [sorted(found, key=lambda m: (m[3], m)) for found in theirs]
        assert any(ours)


@pytest.mark.parametrize("cross_check", [False, True])
@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.match(None, TRAIN),
        lambda m: m.match(QUERY),
        lambda m: m.match(queryDescriptors=QUERY, trainDescriptors=TRAIN, mask=None),
        lambda m: m.knnMatch(QUERY, 1),
        lambda m: m.knnMatch(QUERY[:0], TRAIN, 1),
        lambda m: m.knnMatch(QUERY, TRAIN, 1),
        lambda m: m.knnMatch(QUERY, TRAIN, k=1, compactResult=True),
        lambda m: m.radiusMatch(QUERY, TRAIN[:0], 9),
        lambda m: m.radiusMatch(QUERY, TRAIN, 6),
        lambda m: m.radiusMatch(QUERY, TRAIN, maxDistance=99, mask=MASK, compactResult=True),
    ],
)
def test_lists_have_opencvs_shapes(client, call, cross_check):
    agree(both(crossCheck=cross_check), call)


@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.match(QUERY, []),
        lambda m: m.match(QUERY, [MASK, None]),
        lambda m: m.match(QUERY, masks=(MASK, MASK)),
        lambda m: m.match(QUERY, QUERY),
        lambda m: m.knnMatch(QUERY, np.int32(2), [MASK, MASK]),
        lambda m: m.knnMatch(QUERY, k=2, masks=[MASK, MASK], compactResult=True),
        lambda m: m.knnMatch(QUERY, TRAIN, 5, MASK, True),
        lambda m: m.knnMatch(QUERY, TRAIN[:0], 2),
        lambda m: m.radiusMatch(QUERY, 5.5),
        lambda m: m.radiusMatch(QUERY, 99, [MASK, MASK], True),
        lambda m: m.clone().match(QUERY),
        lambda m: m.clone(emptyTrainData=True).match(QUERY),
    ],
)
def test_both_forms_of_each_method(client, call):
    agree(both([TRAIN, TRAIN + 0.25]), call)


def test_a_mask_is_needed_for_each_added_image(client):
    with pytest.raises(ocula.cv.error, match="masks has 1, and 2 images"):
        both([TRAIN, TRAIN])[0].match(QUERY, [MASK])


def test_a_query_that_is_not_a_number_keeps_its_place(client):
    found = ocula.cv.BFMatcher().knnMatch(np.float32([[np.nan], [1]]), TRAIN, k=5)
    assert [len(each) for each in found] == [0, 2]


@pytest.fixture
def scratch(client):
    """Lists the collections made since the test began."""
    before = {each.name for each in client.collections()}
    return lambda: [each for each in client.collections() if each.name not in before]


def test_added_images_are_sent_once_and_go_with_the_matcher(client, scratch):
    matcher = ocula.cv.BFMatcher.create()
    matcher.train()
    assert matcher.empty()
    mutable = TRAIN.copy()
    matcher.add([None, mutable])
    mutable[:] = 9
    assert not matcher.empty()
    assert matcher.getTrainDescriptors()[0] is None
    assert_same(matcher.getTrainDescriptors()[1], TRAIN)
    matcher.train()
    (made,) = scratch()
    assert made.expire_time is not None

    matcher.add([QUERY[2:]])
    for _ in range(2):
        assert [found.imgIdx for found in matcher.match(QUERY)] == [1, 1, 2]
    assert [(each.name, each.next_image) for each in scratch()] == [(made.name, 3)]

    matcher.clear()
    assert (matcher.empty(), matcher.match(QUERY), scratch()) == (True, (), [])
    matcher.add([np.uint8([[1, 2]])])
    assert fields(matcher.match(np.uint8([[1, 2]]))) == [(0, 0, 0, 0.0)]
    del matcher
    assert scratch() == []


@pytest.mark.parametrize("added_since", [[], [QUERY]])
def test_a_collection_that_has_gone_is_made_again(client, scratch, added_since):
    matchers = both([TRAIN])
    matchers[0].train()
    client.collection(scratch()[0].name).delete()
    for matcher in matchers if added_since else ():
        matcher.add(added_since)
    assert agree(matchers, lambda m: m.match(QUERY))


def test_many_images_go_in_parts_and_follow_a_change_of_client(server, client, monkeypatch):
    monkeypatch.setattr("ocula.cv._scratch._BATCH_BYTES", 20)
    matchers = both([TRAIN + 9, TRAIN + 5, QUERY + 0.5, TRAIN, np.vstack([QUERY, TRAIN]) + 40])
    with ocula.Client(server.address) as other:
        ocula.cv.set_client(other)
        agree(matchers, lambda m: m.knnMatch(QUERY, 2))
        ocula.cv.set_client(client)
        matchers[0].train()
    assert agree(matchers, lambda m: m.knnMatch(QUERY, 2))


def test_a_program_leaves_no_collection_behind(server, scratch, monkeypatch):
    monkeypatch.setenv("OCULA_SERVER", server.address)
    program = (
        "import ocula.cv as cv; m = cv.BFMatcher(); m.add([[[1.0]]])\n"
        "print(m.match([[3.0]])[0].distance)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr, scratch()) == ("2.0\n", "", [])


def test_freeing_a_matcher_leaves_the_current_context_alone(client, monkeypatch):
    """Python 3.11 can crash if it does, when the collector runs amid another ContextVar.set."""
    variable, delete, deleted = contextvars.ContextVar("variable"), ocula.Collection.delete, []

    def delete_and_set(collection, **options):
        variable.set("set")
        deleted.append(delete(collection, **options))

    monkeypatch.setattr(ocula.Collection, "delete", delete_and_set)
    matcher = both([TRAIN])[0]
    matcher.train()
    del matcher
    assert (len(deleted), variable.get("unset")) == (1, "unset")


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        ((), {}),
        ((1, 2, 0.5), {}),
        ((1, 2, 3, 0.5), {}),
        ((1, 2), {"_distance": 0.5}),
        ((), {"_queryIdx": 1, "_trainIdx": 2, "_imgIdx": 3, "_distance": 0.5}),
    ],
)
def test_the_dmatch_of_programs_without_cv2_is_built_as_opencvs(arguments, keywords):
    ours = _dmatch.DMatch(*arguments, **keywords)
    assert fields(ours) == fields(cv2.DMatch(*arguments, **keywords))
    assert ours in {ours}


def test_matches_can_be_drawn_hashed_and_pickled(client, stereo):
    views = [view[100:300, 200:500] for view in stereo]
    (points, query), (others, train) = (cv2.ORB_create(50).detectAndCompute(v, None) for v in views)
    ours, theirs = (m.knnMatch(query, train, k=2) for m in both(normType=cv2.NORM_HAMMING))
    scene, colours = (views[0], points, views[1], others), ((0, 255, 0), (255, 0, 0))
    assert_same(*(cv2.drawMatchesKnn(*scene, each, None, *colours) for each in (ours, theirs)))
    assert len({match for pair in ours for match in pair}) == 2 * len(query)
    assert fields(pickle.loads(pickle.dumps(ours))) == fields(theirs)


@pytest.mark.parametrize(
    "kind",
    [*range(2, 7), "BruteForce"]
    + [f"BruteForce-{norm}" for norm in ("L1", "SL2", "Hamming", "HammingLUT", "Hamming(2)")],
)
def test_matchers_are_made_by_kind(client, random, kind):
    query, train = random.integers(0, 256, (2, 9, 32), np.uint8)
    keyword = "descriptorMatcherType" if isinstance(kind, str) else "matcherType"
    for ours in (
        ocula.cv.DescriptorMatcher_create(kind),
        ocula.cv.DescriptorMatcher.create(**{keyword: kind}),
    ):
        assert type(ours) is ocula.cv.BFMatcher
        agree((ours, cv2.DescriptorMatcher_create(kind)), lambda m: m.knnMatch(query, train, 2))


def test_umats_and_empty_masks_are_served(client):
    matcher = ocula.cv.BFMatcher()
    matcher.add([cv2.UMat(TRAIN)])
    masked = fields(cv2.BFMatcher().match(QUERY, TRAIN, MASK))
    assert fields(matcher.match(cv2.UMat(QUERY), [cv2.UMat(MASK)])) == masked
    assert fields(matcher.match(QUERY, TRAIN, MASK[:0])) == fields(matcher.match(QUERY)) != masked
