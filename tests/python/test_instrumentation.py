"""The client among other users of gRPC. Each changes its whole process, so has one of its own."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ocula
from harness import ROOT, Server, environment, tool

CALLS = """
import asyncio, itertools, numpy as np, ocula
image = np.ones((700, 900), np.uint8)
large = np.ones((3000, 3000), np.uint8)
frames = [image[:64, :64]] * 3

def blocking(address):
    with ocula.Client(address) as client:
        client.wait_until_ready()
        for each in (image, image, large):
            assert client.morphology(each, "erode").min() == 1
        assert len(list(client.flow_stream(frames))) == 2
        endless = client.flow_stream(itertools.cycle(frames))
        next(endless), endless.close()
        gallery = client.create_collection("traced")
        gallery.add_many(np.ones((3, 2, 8), np.uint8))
        assert len(list(gallery.match_pairs())) == 3
        gallery.delete()
        try:
            gallery.describe()
        except ocula.NotFoundError:
            return
        raise AssertionError

async def awaiting(address):
    async with ocula.AsyncClient(address) as client:
        for each in (image, large):
            assert (await client.morphology(each, "erode")).min() == 1
        assert len([flow async for flow in client.flow_stream(frames)]) == 2
        try:
            await client.collection("traced")
        except ocula.NotFoundError:
            return
        raise AssertionError

def make_calls():
    address = ocula.Client().address
    for each in (address, f"{address},{address}"):
        blocking(each), asyncio.run(awaiting(each))
"""
OPENTELEMETRY = """
from opentelemetry import trace
from opentelemetry.instrumentation.grpc import GrpcAioInstrumentorClient, GrpcInstrumentorClient
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
provider, spans = TracerProvider(), InMemorySpanExporter()
provider.add_span_processor(SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)
for instrumentor in (GrpcInstrumentorClient, GrpcAioInstrumentorClient):
    instrumentor().instrument()
make_calls()
print([span.name for span in spans.get_finished_spans()])
"""
SENTRY = """
import sentry_sdk
from sentry_sdk.integrations.grpc import GRPCIntegration
from sentry_sdk.transport import Transport
names = []

class Keep(Transport):
    def capture_envelope(self, envelope):
        for item in envelope.items:
            names.extend(span["name"] for span in item.payload.json.get("items", []))

sentry_sdk.init(
    transport=Keep(), traces_sample_rate=1, default_integrations=False,
    integrations=[GRPCIntegration()],
)
with sentry_sdk.start_span(name="calls"):
    make_calls()
sentry_sdk.flush()
print(names)
"""


@pytest.fixture(scope="module")
def server(shm_path):
    with Server(shm_socket=shm_path) as running:
        running.ready_client().close()
        yield running


def run(program, **settings):
    done = subprocess.run(
        [sys.executable, "-c", program],
        env=environment(settings),
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout


@pytest.mark.parametrize("library", [OPENTELEMETRY, SENTRY], ids=["OpenTelemetry", "Sentry"])
@pytest.mark.parametrize("shares_memory", [False, True])
def test_calls_work_and_are_traced(server, shm_path, library, shares_memory):
    socket = shm_path * shares_memory
    names = ast.literal_eval(
        run(CALLS + library, OCULA_SERVER=server.address, OCULA_SHM_SOCKET=socket)
    )
    assert sum(name.endswith("OculaService/Morphology") for name in names) == 10
    assert any(name.endswith("OculaService/MatchPairs") for name in names)


def test_no_module_reaches_into_grpc():
    for path in Path(ocula.__file__).parent.rglob("*.py"):
        if not path.name.endswith("_pb2_grpc.py"):
            assert not re.search(r"cygrpc|grpc(\.aio)?\._|channel\._", path.read_text()), path


def test_a_callers_own_stubs_import_beside_the_package(server, tmp_path):
    plugin = f"--plugin=protoc-gen-grpc={tool('grpc_python_plugin')}"
    protos = (ROOT / "proto/ocula/v1").glob("*.proto")
    outputs = [f"--python_out={tmp_path}", f"--grpc_out={tmp_path}"]
    subprocess.run([tool("protoc"), f"-I{ROOT}/proto", plugin, *outputs, *protos], check=True)
    program = """
import grpc, ocula
from ocula.v1 import service_pb2, service_pb2_grpc
client = ocula.Client()
channel = grpc.insecure_channel(client.address, [("grpc.enable_http_proxy", 0)])
info = service_pb2_grpc.OculaServiceStub(channel).GetServerInfo(service_pb2.GetServerInfoRequest())
print(info.version == client.info().version)
"""
    # The second stands for site-packages.
    path = f"{tmp_path}:{Path(ocula.__file__).parents[1]}"
    assert run(program, PYTHONPATH=path, OCULA_SERVER=server.address) == "True\n"
