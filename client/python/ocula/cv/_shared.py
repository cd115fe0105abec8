"""The client that `ocula.cv` uses, and cv2's conventions for arguments and results."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from ocula import _forks
from ocula._client import Client
from ocula._errors import InvalidArgumentError
from ocula._results import Array

Value = TypeVar("Value")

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


def translate(choices: Mapping[int, Value], constant: int, argument: str) -> Value:
    """Returns Ocula's name for one of cv2's constants."""
    if constant not in choices:
        allowed = ", ".join(f"{number} ({name})" for number, name in choices.items())
        raise InvalidArgumentError(f"{argument} is {constant!r}; it must be one of {allowed}")
    return choices[constant]


def deliver(result: Array, destination: Array | None) -> Array:
    """As cv2 does, drops an axis of one channel, and fills the caller's array if that fits."""
    plain = result[..., 0] if result.shape[2:] == (1,) else result
    if (
        isinstance(destination, np.ndarray)
        and destination.shape in (result.shape, plain.shape)
        and destination.dtype == result.dtype
        and destination.flags.writeable
    ):
        destination[...] = result.reshape(destination.shape)
        return destination
    return plain
