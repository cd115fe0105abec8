"""Large tensors that follow their reply in chunks."""

import asyncio
import re

import cv2
import grpc
import numpy as np
import pytest

import ocula
from harness import SERVICE, assert_same, random_image, run_command
from ocula.v1.integral_pb2 import IntegralRequest, IntegralResponse
from ocula.v1.morphology_pb2 import MorphologyResponse
from ocula.v1.tensor_pb2 import Tensor
from stand_in import serving

ALLOW_CHUNKS = [("ocula-chunked-reply", "1")]
LARGE = np.zeros((512, 512), np.uint8)
TABLES = ("sum", "squared_sum", "tilted_sum")


def test_chunks_are_ordinary_messages_that_add_up_to_the_whole_reply(server, client, random):
    image = random_image(random, (401, 503), np.uint8)
    request = IntegralRequest(
        image={"element_type": 1, "shape": image.shape, "data": image.tobytes()},
        options={"squared": True, "tilted": True, "sum_type": "ELEMENT_TYPE_FLOAT64"},
    ).SerializeToString()
    with server.channel() as channel:
        call = channel.unary_stream(SERVICE + "Integral")
        [whole] = map(IntegralResponse.FromString, call(request))
        first, *chunks = call(request, metadata=ALLOW_CHUNKS)
    reply = IntegralResponse.FromString(first)
    assert [getattr(reply, name).chunked for name in TABLES] == [0, 1, 2]
    assert len(chunks) > len(TABLES)
    assert b"".join(Tensor.FromString(chunk).data for chunk in chunks) == b"".join(
        getattr(whole, name).data for name in TABLES
    )


def test_large_and_small_outputs_keep_their_names(client, random):
    image = random_image(random, (1100, 1001), np.uint8)
    pipeline = ocula.Pipeline()
    given = pipeline.input("image")
    pipeline.output(
        wide=pipeline.convert(given, np.float32),
        corner=pipeline.crop(given, (0, 0, 9, 9)),
        eroded=pipeline.morphology(given, "erode"),
    )
    outputs = client.run(pipeline, image=image)
    assert_same(outputs["wide"], image.astype(np.float32))
    assert_same(outputs["corner"], image[:9, :9])
    assert_same(outputs["eroded"], cv2.erode(image, None))
    assert outputs["wide"].flags.writeable
    assert outputs["wide"].flags.aligned


def test_a_request_cannot_be_chunked(server, client):
    request = IntegralRequest(image={"element_type": 1, "shape": [1, 1], "chunked": 0})
    with server.channel() as channel, pytest.raises(grpc.RpcError, match="image is chunked"):
        channel.unary_unary(SERVICE + "Integral")(request.SerializeToString())


class Scripted(grpc.GenericRpcHandler):
    """Answers each call with the next list of messages, in which a status code ends the call."""

    def __init__(self, *answers):
        self._answers = list(answers)

    def service(self, details):
        return grpc.unary_stream_rpc_method_handler(self._answer)

    def _answer(self, request, context):
        assert ALLOW_CHUNKS[0] in context.invocation_metadata()
        for message in self._answers.pop(0):
            if isinstance(message, grpc.StatusCode):
                context.abort(message, "cut short")
            yield message


def head(*shape):
    image = {"element_type": 1, "shape": shape, "chunked": 0}
    return MorphologyResponse(image=image).SerializeToString()


def chunk(*values):
    return Tensor(data=bytes(values)).SerializeToString()


@pytest.fixture(params=["blocking", "awaited", "command"])
def erode(request, tmp_path):
    """Erodes an image that is large enough to allow chunks. It expects any `failure`."""

    async def awaited(address):
        async with ocula.AsyncClient(address) as client:
            return await client.morphology(LARGE, "erode")

    def in_python(address):
        if request.param == "awaited":
            return asyncio.run(awaited(address))
        with ocula.Client(address) as client:
            return client.morphology(LARGE, "erode")

    def run(address, failure=None):
        if request.param == "command":
            np.save(source := tmp_path / "in.npy", LARGE)
            words = ("morph", "erode", source, "-o", tmp_path / "out.npy")
            done = run_command(f"--server={address}", *words, status=int(bool(failure)))
            assert re.search(failure or "", done.stderr)
            return None if failure else np.load(words[-1])
        if not failure:
            return in_python(address)
        with pytest.raises(ocula.Error, match=failure):
            return in_python(address)

    return run


def test_a_reply_that_breaks_off_is_asked_for_again(erode):
    broken = [head(2, 2), chunk(9), grpc.StatusCode.UNAVAILABLE]
    with serving(Scripted(broken, [head(2, 2), chunk(1, 2, 3), chunk(4)])) as server:
        assert erode(server.address).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    "messages",
    [
        [],
        [head(2, 2), chunk(1, 2, 3)],
        [head(2, 2), chunk(1, 2, 3, 4, 5)],
        [head(2, 2), chunk(1, 2, 3, 4), chunk(5)],
        [head(2, 2), chunk(1, 2, 3, 4)[:-1]],
        [head(2, 2), Tensor(encoded=b"1234").SerializeToString()],
        [head(1 << 30, 1 << 10)],
    ],
)
def test_chunks_that_do_not_fit_are_an_error(erode, messages):
    with serving(Scripted(messages)) as server:
        erode(server.address, "the reply is malformed")
