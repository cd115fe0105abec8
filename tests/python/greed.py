"""Ways in which one caller can take all of something. Each lasts for a `with` block."""

import threading
from contextlib import ExitStack, contextmanager

import numpy as np

from harness import SERVICE
from ocula.v1.flow_stream_pb2 import FlowStreamRequest


@contextmanager
def silent_calls(server, method, count, declared=None, token=None):
    """Calls of a stock client that never send their request."""
    metadata = [("ocula-request-bytes", str(declared))] * bool(declared)
    metadata += [("authorization", f"Bearer {token}")] * bool(token)
    ended = threading.Event()

    def nothing():
        ended.wait(300)
        yield from ()

    with ExitStack() as stack:
        start = stack.enter_context(server.channel()).stream_stream(SERVICE + method)
        stack.callback(ended.set)
        calls = [start(nothing(), metadata=metadata) for _ in range(count)]
        yield calls  # Named, since a dropped call is cancelled.


@contextmanager
def unread_streams(server, count, side):
    """Flow streams whose replies have no room to arrive."""
    frame = {"element_type": 1, "shape": [side, side], "data": np.ones(side**2, "u1").tobytes()}
    options = {"farneback": {"levels": 0, "iterations": 0}}
    frames = [FlowStreamRequest(options=options)] + [FlowStreamRequest(frame=frame)] * 8
    with server.channel(bdp_probe=0) as channel:
        start = channel.stream_stream(SERVICE + "FlowStream", FlowStreamRequest.SerializeToString)
        calls = [start(iter(frames)) for _ in range(count)]  # A dropped call is cancelled.
        yield calls
