"""The exceptions, and how gRPC's statuses become them."""

from __future__ import annotations

from collections.abc import Iterable

import grpc


class Error(Exception):
    """The base of every failure. `reason` is the server's word for why it is unavailable."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason


class InvalidArgumentError(Error, ValueError):
    """The request is wrong. The message names the field."""


class ResourceExhaustedError(Error):
    """The request can never fit one of the server's limits, or the server's disk is full."""


class FailedPreconditionError(Error):
    """No device of this server can run the request, or it cannot use its collections' database."""


class NotFoundError(Error):
    """The request names something that the server does not have."""


class AlreadyExistsError(Error):
    """A collection has that name already."""


class DataLossError(Error):
    """The server's database of collections is damaged."""


class UnimplementedError(Error):
    """The request needs something that this version does not do."""


class UnavailableError(Error):
    """The server is unreachable, warming up, overloaded or stopping, or has lost its device."""


class DeadlineExceededError(Error, TimeoutError):
    """The timeout passed."""


class CancelledError(Error):
    """The call was cancelled, as by closing its client."""


class RequestWarning(UserWarning):
    """The request was valid, but is unlikely to be what was meant."""


_BY_CODE: dict[grpc.StatusCode, type[Error]] = {
    grpc.StatusCode.INVALID_ARGUMENT: InvalidArgumentError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: ResourceExhaustedError,
    grpc.StatusCode.FAILED_PRECONDITION: FailedPreconditionError,
    grpc.StatusCode.NOT_FOUND: NotFoundError,
    grpc.StatusCode.ALREADY_EXISTS: AlreadyExistsError,
    grpc.StatusCode.DATA_LOSS: DataLossError,
    grpc.StatusCode.UNIMPLEMENTED: UnimplementedError,
    grpc.StatusCode.UNAVAILABLE: UnavailableError,
    grpc.StatusCode.DEADLINE_EXCEEDED: DeadlineExceededError,
    grpc.StatusCode.CANCELLED: CancelledError,
}


def from_status(
    code: grpc.StatusCode, message: str, trailers: Iterable[tuple[str, str | bytes]], address: str
) -> Error:
    """Returns the exception for a status from the server at `address`."""
    reason = next((str(value) for key, value in trailers if key == "ocula-error-reason"), "")
    if code is grpc.StatusCode.UNAVAILABLE and not reason:
        message = (
            f"cannot reach an Ocula server at {address}; is ocula-server running there? ({message})"
        )
    return _BY_CODE.get(code, Error)(message, reason)


def from_code(number: int, message: str, reason: str) -> Error:
    """Returns the exception for a status that came inside a message."""
    kind = next((kind for code, kind in _BY_CODE.items() if code.value[0] == number), Error)
    return kind(message, reason)
