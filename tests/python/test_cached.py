"""Arrays that are sent once."""

import asyncio
import pickle

import cv2
import grpc
import numpy as np
import pytest

import ocula
from harness import Server, assert_same, random_image
from ocula.v1 import morphology_pb2, service_pb2_grpc, tensor_pb2


def misses(server):
    return server.metric("grpc_server_handled_total", grpc_code="NotFound")


def blurred(client, image):
    p = ocula.Pipeline()
    p.output(blurred=p.gaussian_blur(p.bitwise_or(image, image), 5))
    return client.run(p)["blurred"]


@pytest.fixture
def image(request):
    """One that no other test has sent."""
    return np.random.default_rng(list(request.node.name.encode())).integers(
        0, 256, (300, 400), np.uint8
    )


def test_it_is_sent_once_whatever_takes_it(server, client, image):
    cached, before = ocula.Cached(image), misses(server)
    for _ in range(2):
        assert_same(client.morphology(cached, "erode"), cv2.erode(image, None))
        assert_same(client.integral(cached).sum, cv2.integral(image))
        assert_same(blurred(client, cached), blurred(client, image))
        assert_same(client.flow(cached, cached), client.flow(image, image))
    assert misses(server) == before + 1


def test_it_is_a_copy_that_cannot_change(client, image):
    cached, expected = ocula.Cached(image), cv2.dilate(image, None)
    image[:] = 0
    with pytest.raises(ValueError, match="read-only"):
        np.asarray(cached)[0] = 0
    for each in (cached, pickle.loads(pickle.dumps(cached))):
        assert_same(client.morphology(each, "dilate"), expected)


def test_the_same_bytes_in_another_shape_or_type_are_another_array(client, image):
    for array in (
        image,
        image.reshape(400, 300),
        image.view(np.uint16),
        image.view(">u2"),
        image.T,
    ):
        assert_same(
            client.morphology(ocula.Cached(array), "erode"), client.morphology(array, "erode")
        )


def test_it_is_converted_as_an_array_would_be(server, client, image):
    floats = image / 255
    pattern, mask = floats[40:60, 50:90], image[:20, :40].astype(np.int64) - 9
    expected = client.match_template(floats, pattern, mask=mask)
    rows = image[:, :128].astype(np.float32)
    cached = [ocula.Cached(each) for each in (floats, pattern, mask, rows)]
    for _ in range(2):
        before = misses(server)
        assert_same(client.match_template(*cached[:2], mask=cached[2]), expected)
        assert_same(client.match(rows[:9], cached[3]), client.match(rows[:9], rows))
    assert misses(server) == before


def test_what_is_derived_from_it_follows_the_options(client, stereo, random):
    golden = cv2.cvtColor(stereo[0][100:300, 200:500], cv2.COLOR_BGR2GRAY)
    cached, scan, pattern = ocula.Cached(golden), np.roll(golden, 5, 1), golden[50:120, 60:140]
    patterns = pattern, ocula.Cached(pattern)
    for _ in range(2):
        for features in ("orb", {"max_features": 100}, "sift"):
            ours, plain = (client.register(scan, g, features=features) for g in (cached, golden))
            assert_same(ours.matrix, plain.matrix)
        for method in ("ccoeff_normed", "sqdiff"):
            for scene in (scan, random_image(random, (90, 700, 3), "uint8")):
                assert_same(*(client.match_template(scene, each, method) for each in patterns))


@pytest.mark.parametrize("budget", ["1", "300KiB"])
def test_a_server_with_little_room_is_sent_it_again(image, budget):
    arrays = [ocula.Cached(each) for each in (image, ~image, image // 2)]

    async def erode(address):
        async with ocula.AsyncClient(address, retries=0, shm_socket="off") as client:
            return await client.morphology(arrays[0], "erode")

    with Server(max_cached_bytes=budget) as small, small.ready_client(is_warm=False) as client:
        for cached in arrays * 3:
            assert_same(blurred(client, cached), cv2.GaussianBlur(np.asarray(cached), (5, 5), 0))
        assert_same(asyncio.run(erode(small.address)), cv2.erode(image, None))
        assert small.metric("ocula_cached_bytes") <= 300 << 10


def test_callers_can_neither_read_nor_poison_each_others(tmp_path, image):
    tokens = {name: name * 32 for name in "ab"}
    (tmp_path / "tokens").write_text("".join(f"{token}\n" for token in tokens.values()))
    cached = ocula.Cached(image)
    forged = tensor_pb2.Tensor(element_type=1, shape=image.shape, data=(~image).tobytes())
    forged.hash = cached.hash
    with Server(token_file=tmp_path / "tokens") as server, server.channel() as channel:

        def erode_as(name, tensor):
            request = morphology_pb2.MorphologyRequest(image=tensor, options={"operation": 1})
            metadata = [("authorization", f"Bearer {tokens[name]}")]
            return service_pb2_grpc.OculaServiceStub(channel).Morphology(request, metadata=metadata)

        with server.ready_client(token=tokens["a"], is_warm=False) as client:
            expected = client.morphology(cached, "erode")
        with pytest.raises(grpc.RpcError, match="this server does not have"):
            erode_as("b", tensor_pb2.Tensor(hash=cached.hash))
        for name in tokens:
            with pytest.raises(grpc.RpcError, match="hash is not that of the tensor"):
                erode_as(name, forged)
        assert erode_as("a", tensor_pb2.Tensor(hash=cached.hash)).image.data == expected.tobytes()
