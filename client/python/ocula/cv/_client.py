"""The client that `ocula.cv` sends its calls through."""

from __future__ import annotations

from ocula import _forks
from ocula._client import Client

_client: Client | None = None


def set_client(client: Client | None) -> None:
    """Sends all later calls through `client`, which stays the caller's to close.

    None goes back to the default server.
    """
    global _client
    with _forks.lock:
        _client = client


def get_client() -> Client:
    """Returns the client that was set, or connects to the default server."""
    global _client
    with _forks.lock:
        if _client is None:
            _client = Client()
        return _client
