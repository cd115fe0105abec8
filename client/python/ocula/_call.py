"""A call as data, so that the blocking and asyncio clients share every operation's code."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

Result = TypeVar("Result")

SERVICE = "/ocula.v1.OculaService/"


@dataclass(frozen=True)
class Call(Generic[Result]):
    """A unary request, and how to turn its reply into a result."""

    method: str
    request: Message
    response_type: type[Message]
    decode: Callable[[Any], Result]
    timeout: float | None = None
