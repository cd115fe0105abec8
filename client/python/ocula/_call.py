"""A call as data, so that the blocking and asyncio clients share every operation's code."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar

from google.protobuf.message import Message

from ocula._contents import Withheld
from ocula._deferral import Deferred
from ocula._results import Array
from ocula._wire import read_tensor

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SERVICE = "/ocula.v1.OculaService/"


def _alone_or_together(*arrays: Array) -> Any:
    return arrays[0] if len(arrays) == 1 else arrays


@dataclass(frozen=True)
class Results:
    """The names of an operation's tensors, and what the caller gets for their arrays.

    A step's `by_products` are made only for those who name them.
    """

    names: tuple[str, ...]
    gather: Callable[..., Any] = _alone_or_together
    by_products: tuple[str, ...] = ()

    def read(self, message: Message) -> Any:
        """Gathers the message's fields of these names."""
        return self.gather(*(read_tensor(getattr(message, name)) for name in self.names))


@dataclass
class Call(Generic[Result]):
    """A unary request, and how to turn its reply into a result.

    One with `results` can also be a pipeline's step.
    """

    method: str
    request: Message
    response_type: type[Message]
    decode: Callable[[Any], Result]
    timeout: float | None = None
    is_retried: bool = True
    deferred: Sequence[Deferred] = ()
    results: Results | None = None
    withheld: Withheld | None = None


@dataclass(frozen=True)
class Page(Generic[Result]):
    """Part of a list. `next_token` asks for the next part, and is empty after the last."""

    items: list[Result]
    next_token: str


def cancel(responses: Any) -> None:
    """Ends a call that streams its replies, which a tracer may have wrapped in a generator."""
    if isinstance(responses, Generator):
        responses.close()
    else:
        responses.cancel()


def document(method: Any, describe: Callable[..., Any], supplied: int = 0) -> None:
    """Makes help() and editors show `describe`'s text and arguments, less the first `supplied`."""
    functools.update_wrapper(method, describe)
    parameters = list(inspect.signature(describe).parameters.values())[supplied:]
    method.__signature__ = inspect.Signature(
        [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY), *parameters]
    )
