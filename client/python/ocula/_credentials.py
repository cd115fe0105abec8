"""TLS, tokens and log ids: how a caller and its calls are known to the server."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import grpc

from ocula._errors import InvalidArgumentError

File = str | os.PathLike[str]
Metadata = tuple[tuple[str, str], ...]

_log_id: ContextVar[Metadata] = ContextVar("ocula_log_id", default=())


def _printable(value: str, argument: str) -> str:
    # The error leaves the value out, since it may be a secret.
    if not (isinstance(value, str) and value.isascii() and value.isprintable()):
        raise InvalidArgumentError(f"{argument} must be printable ASCII, on one line")
    return value


@contextmanager
def log_id(name: str) -> Iterator[None]:
    """Names the calls that this thread or task starts, in the server's log (as x-request-id)."""
    previous = _log_id.set((("x-request-id", _printable(name, "log_id")),) if name else ())
    try:
        yield
    finally:
        _log_id.reset(previous)


def _read_pem(argument: str, path: File | None, holding: str) -> bytes | None:
    if not (path := path or os.environ.get(f"OCULA_{argument.upper()}")):
        return None
    # A key given in place of its file's name must not be shown.
    if not isinstance(path, str | os.PathLike) or "-----BEGIN" in str(path):
        raise InvalidArgumentError(f"{argument} must be the name of a PEM file")
    try:
        text = Path(path).read_bytes()
    except OSError as error:
        raise InvalidArgumentError(f"{argument}: cannot read {path}: {error.strerror}") from None
    if f"{holding}-----".encode() not in text:
        raise InvalidArgumentError(f"{argument} is {path}; it must be a PEM file with a {holding}")
    return text


def tls_credentials(
    tls: bool, server_ca: File | None, client_cert: File | None, client_key: File | None
) -> grpc.ChannelCredentials | None:
    """Returns None for plain text. What is not given comes from the environment."""
    authorities = _read_pem("server_ca", server_ca, "CERTIFICATE")
    certificate = _read_pem("client_cert", client_cert, "CERTIFICATE")
    key = _read_pem("client_key", client_key, "PRIVATE KEY")
    if (certificate is None) != (key is None):
        raise InvalidArgumentError("client_cert and client_key must be given together")
    # A misspelt value must not mean plain text.
    tls = tls or os.environ.get("OCULA_TLS", "").lower() not in ("", "0", "false")
    if not (tls or authorities or certificate):
        return None
    return grpc.ssl_channel_credentials(authorities, key, certificate)


class Caller:
    """Holds a token, and shows it only to the server."""

    def __init__(self, token: str | None) -> None:
        token = token or os.environ.get("OCULA_TOKEN", "")
        token = _printable(token.strip(), "token")
        self._authorization: Metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._identity: Metadata = self._authorization

    def start_afresh(self) -> None:
        """Takes a new id, by which the server knows all of one client's connections as one."""
        self._identity = (*self._authorization, ("ocula-client-id", os.urandom(8).hex()))

    def metadata(self, only_request: bytes | None = None) -> Metadata:
        """What goes with a call. Knowing its size, the server can refuse a request unread."""
        size = () if only_request is None else (("ocula-request-bytes", str(len(only_request))),)
        return self._identity + _log_id.get() + size
