"""What is sent once and then named by its hash, by the rules of Tensor.hash in tensor.proto."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from google.protobuf.message import Message

from ocula._errors import Error

_UNKNOWN = frozenset({"UNKNOWN_CASCADE", "UNKNOWN_TENSOR"})


class Resends:
    """When to send something unasked. A race only shifts a send."""

    _MOST = 32

    def __init__(self) -> None:
        self._misses = 0
        self._due = 0

    def take_one(self) -> bool:
        """Whether this call should send it."""
        due, self._due = self._due, max(self._due - 1, 0)
        return due > 0

    def note_miss(self) -> None:
        """A server did not know its hash."""
        self._due, self._misses = self._misses, min(self._misses + 1, self._MOST)


class Content(ABC):
    """A cached array or a cascade."""

    def __init__(self) -> None:
        self.resends = Resends()

    @property
    @abstractmethod
    def hash(self) -> bytes:
        """What servers know it by."""

    @abstractmethod
    def put_in(self, request: Message) -> None:
        """Writes it where the request has only its hash."""


_named: ContextVar[dict[bytes, Content] | None] = ContextVar("ocula_named", default=None)


@contextmanager
def naming() -> Iterator[dict[bytes, Content]]:
    """Collects the contents that messages name, for whoever can send them later."""
    named: dict[bytes, Content] = {}
    token = _named.set(named)
    try:
        yield named
    finally:
        _named.reset(token)


def try_to_name(content: Content) -> bool:
    """Whether its hash will do, because something is collecting."""
    if (named := _named.get()) is not None:
        named.setdefault(content.hash, content)
    return named is not None


class Withheld:
    """The contents that one request names and does not have."""

    def __init__(self, request: Message, named: Iterable[Content]) -> None:
        """Puts in those that are due to be sent unasked."""
        self._request = request
        self._contents: list[Content] = []
        for content in named:
            if content.resends.take_one():
                content.put_in(request)
            else:
                self._contents.append(content)

    def send_after(self, error: Error) -> bool:
        """If a server lacked one, puts them all in the request and returns true."""
        if error.reason not in _UNKNOWN or not self._contents:
            return False
        for content in self._contents:
            if content.hash.hex() in str(error):
                content.resends.note_miss()
            content.put_in(self._request)
        self._contents = []
        return True
