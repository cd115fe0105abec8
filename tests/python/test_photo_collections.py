"""Collections that hold keypoints: adding images, searching, and verifying pairs."""

import asyncio
import csv
import uuid
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

import ocula
from bench.keypoints import transfer_error
from harness import Server, assert_same

TURN = np.vstack([cv2.getRotationMatrix2D((128, 128), 30, 1.1), [0, 0, 1]])


@pytest.fixture(scope="module")
def photos():
    images = {
        "astronaut": data.astronaut()[..., ::-1],
        "camera": data.camera(),
        "coins": data.coins(),
    }
    return {
        name: cv2.resize(each, (256, 256), interpolation=cv2.INTER_AREA)
        for name, each in images.items()
    }


@pytest.fixture(scope="module")
def query(photos):
    return cv2.warpPerspective(photos["astronaut"], TURN, (256, 256))


@pytest.fixture
def album(client, photos, request):
    made = client.create_collection(
        f"album-{uuid.uuid4()}", features=getattr(request, "param", "sift")
    )
    made.add_images(photos.values(), photos)
    yield made
    made.delete()


def as_file(image, extension=".png"):
    return ocula.Encoded(cv2.imencode(extension, image)[1])


def contents(collection):
    images = [collection.get(each.image) for each in collection.images()]
    return collection.describe().features, [
        (each.label, each.size, each.keypoints.tobytes(), each.descriptors.tobytes())
        for each in images
    ]


@pytest.mark.parametrize("album", ["sift", "orb", {"root": True, "max_side": 200}], indirect=True)
def test_a_search_finds_the_image_and_the_model(client, album, query):
    (hit,) = album.search(as_file(query))
    assert (hit["image"], hit["label"]) == (0, "astronaut")
    assert 50 < hit["inliers"] <= hit["matches"]
    assert transfer_error(np.linalg.inv(hit["matrix"]), TURN, (256, 256)) < 1
    options = {**album.describe().features, "max_features": 2000}
    assert album.search(client.features(query, **options))[0]["inliers"] == hit["inliers"]
    for absent in (data.brick(), data.text(), np.zeros((1, 1), np.uint8)):
        assert len(album.search(absent)) == 0


def test_a_near_duplicate_takes_nothing_from_its_twin(client, album, photos, query):
    rows = client.features(query).descriptors
    (alone,), (ranked,) = album.search(query), client.top_images(rows, album, 1, ratio=0.8)
    twin = album.add_image(as_file(photos["astronaut"], ".jpg"))
    hits = {hit["image"]: hit["inliers"] for hit in album.search(query)}
    assert hits == {0: alone["inliers"], twin: pytest.approx(alone["inliers"], rel=0.15)}
    assert client.top_images(rows, album, 1, ratio=0.8)[0].matches < ranked.matches / 3
    best = client.top_images(rows, album, 2, ratio=0.8, ratio_per_image=True)
    assert {each.image for each in best} == {0, twin}
    assert min(each.matches for each in best) > 0.9 * ranked.matches

    each = [client.match(rows, album, ratio=0.8, include=[image]) for image in range(4)]
    expected = np.sort(np.concatenate(each), order=["query", "distance", "image"])
    assert_same(client.match(rows, album, ratio=0.8, ratio_per_image=True), expected)


def test_only_the_likeliest_of_many_images_are_verified(client, album, photos, query, random):
    stock = client.features(data.gravel()).descriptors
    album.add_many(
        ocula.Features(random.uniform(0, 99, (200, 2)), random.choice(stock, 200), (99, 99))
        for _ in range(60)
    )
    twins = album.add_images([photos["astronaut"]] * 3)
    album.remove(twins[1])
    assert album.search(query, top=4, candidates=1)["image"].tolist() == [0, twins[0], twins[2]]
    assert album.search(query, top=2)["image"].tolist() == [0, twins[0]]
    album.add_many([client.features(photos["astronaut"])] * 20)
    assert len(album.search(query, top=30)) == 23


@pytest.mark.parametrize("model", ["affine", "fundamental"])
def test_verified_pairs_are_what_verify_gives(client, album, query, model):
    album.add_images([query, np.zeros((9, 9), np.uint8)])
    options = {"ratio": 0.8, "cross_check": True, "verify": model, "threshold": 2}
    pairs = list(album.match_pairs(**options))
    assert [(p.query_image, p.train_image) for p in pairs if p.matrix is not None] == [(0, 3)]
    for pair, counts in zip(pairs, album.match_pairs(**options, counts_only=True), strict=True):
        points = album.get(pair.query_image).keypoints[pair.matches["query"]]
        others = album.get(pair.train_image).keypoints[pair.matches["train"]]
        expected = client.verify(points, others, model, threshold=2)
        assert_same(pair.inliers, expected.inliers)
        assert_same(pair.matrix, expected.matrix)
        assert_same(counts.matrix, expected.matrix)
        assert (counts.match_count, counts.inlier_count) == (len(points), sum(expected.inliers))
        assert len(counts.matches) == 0


def test_features_made_another_way_are_refused(client, album, query):
    other = client.features(query, root=True)
    for call in (album.add, album.search):
        with pytest.raises(ocula.Error, match="RootSIFT"):
            call(other)
    with pytest.raises(ocula.Error, match="keypoints"):
        album.add(other.descriptors)
    with pytest.raises(ocula.InvalidArgumentError, match=r"images\[1\]"):
        album.add_images([query, ocula.Encoded(b"not an image")])
    assert album.describe().images == 3


def test_a_plain_collection_says_why_it_cannot_verify(client, gallery, query):
    found = client.features(query)
    gallery.add_many([found.descriptors] * 2)
    assert len(next(gallery.match_pairs()).matches) == len(found)
    for call in (lambda: list(gallery.match_pairs(verify="affine")), lambda: gallery.search(found)):
        with pytest.raises(ocula.FailedPreconditionError, match="has no keypoints"):
            call()
    with pytest.raises(ocula.FailedPreconditionError, match="features"):
        gallery.add_image(query)


def test_another_detectors_features_can_be_searched(gallery, photos, query):
    def found_by_cv2(image):
        return ocula.Features(*cv2.SIFT_create().detectAndCompute(image, None), (256, 256))

    gallery.add_many(map(found_by_cv2, photos.values()))
    assert gallery.search(found_by_cv2(query))["image"].tolist() == [0]


def test_keypoints_outlast_a_restart_and_an_export(command, album, store, query):
    album.add_image(np.zeros((3, 5), np.uint8), "blank")
    command("collection", "export", album.name, "-o", "saved")
    with Server(**store) as server, server.ready_client(is_warm=False):
        command(f"--server={server.address}", "collection", "import", "saved")
    with Server(**store) as server, server.ready_client(is_warm=False) as client:
        copy = client.collection(album.name)
        assert contents(copy) == contents(album)
        assert copy.check() == []
        assert_same(copy.search(query)["matrix"], album.search(query)["matrix"])


def test_a_repeated_request_adds_once_and_asyncio_works(server, album, query):
    async def add_and_search():
        async with ocula.AsyncClient(server.address) as client:
            same = await client.collection(album.name)
            added = [await same.add_image(query, request_id=album.name) for _ in range(2)]
            return added, (await same.search(query))["image"].tolist()

    assert asyncio.run(add_and_search()) == ([3, 3], [3, 0])


def rows_of(path):
    with Path(path).open() as file:
        return list(csv.DictReader(file))


def test_the_command_goes_from_a_folder_to_a_search(command, client, photos, query):
    Path("photos").mkdir()
    for name, image in {**photos, "turned": query}.items():
        cv2.imwrite(f"photos/{name}.png", image)
    Path("photos/broken.jpg").write_text("no")
    name = f"album-{uuid.uuid4()}"
    command("collection", "create", name, "--features=sift", "--root")
    assert "broken.jpg" in command("collection", "add", name, "photos", status=1).stderr
    command("search", "photos/turned.png", f"--collection={name}", "-o", "hits.csv")
    assert [row["label"] for row in rows_of("hits.csv")] == [
        "photos/turned.png",
        "photos/astronaut.png",
    ]
    command(
        "collection",
        "pairs",
        name,
        "--ratio=0.8",
        "--verify=affine",
        "--counts_only",
        "-opairs.csv",
    )
    assert [int(row["inliers"]) > 50 for row in rows_of("pairs.csv")] == [0, 0, 0, 1, 0, 0]
    assert client.collection(name).describe().features["root"]
    command("collection", "delete", name)


def test_the_commands_list_features_and_models(command, client, photos, query):
    for name, image in {**photos, "turned": query}.items():
        cv2.imwrite(f"{name}.png", image)
    command(
        "features", "coins.png", "--method=orb", "-ok.csv", "--descriptors=d.npy", "--picture=k.png"
    )
    found = client.features(photos["coins"], "orb")
    assert_same(np.load("d.npy"), found.descriptors)
    assert_same(np.float32([(row["x"], row["y"]) for row in rows_of("k.csv")]), found.points)
    assert np.ptp(cv2.imread("k.png"), axis=2).any()

    command(
        "register", "astronaut.png", "turned.png", "-oa.csv", "--matches=m.csv", "--picture=m.png"
    )
    assert cv2.imread("m.png").shape[1] >= 512
    matches = np.loadtxt("m.csv", delimiter=",", skiprows=1)
    np.savetxt("first.txt", matches[:, :2])
    np.save("second.npy", matches[:, 2:4])
    command("verify", "first.txt", "second.npy", "-ob.csv")
    assert rows_of("a.csv") == rows_of("b.csv")
    matrix = np.float64(list(rows_of("a.csv")[0].values())[2:]).reshape(3, 3)
    assert transfer_error(matrix, TURN, (256, 256)) < 0.3
    assert "no model" in command("register", "coins.png", "camera.png", status=1).stderr
