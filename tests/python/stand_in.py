"""A gRPC server in this process, for tests of how the client meets a server's answers."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc


class _NoSharedMemory(grpc.GenericRpcHandler):
    def service(self, details):
        if details.method.endswith("/OfferSharedMemory"):
            return grpc.unary_unary_rpc_method_handler(lambda request, context: b"")
        return None


@contextmanager
def serving(handler, address="127.0.0.1:0", grace=None):
    """Yields the handler, with its `address` set."""
    with ThreadPoolExecutor(1) as thread:
        server = grpc.server(thread, [_NoSharedMemory(), handler])
        handler.address = f"127.0.0.1:{server.add_insecure_port(address)}"
        server.start()
        try:
            yield handler
        finally:
            server.stop(grace).wait()
