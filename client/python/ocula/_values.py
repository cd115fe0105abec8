"""What a pipeline's steps take and make."""

from __future__ import annotations

from dataclasses import dataclass

from ocula import _wire
from ocula._call import Results
from ocula._errors import InvalidArgumentError
from ocula._sources import Source
from ocula.v1 import tensor_pb2


@dataclass(frozen=True, eq=False, repr=False)
class Value(Source):
    """A pipeline's input, constant or result, which exists only when the pipeline runs.

    That of a step with several results stands for the first, and `value["name"]` picks one.
    """

    pipeline: object
    name: str
    results: Results | None = None
    is_previous: bool = False
    initial: str = ""

    @property
    def previous(self) -> Value:
        """This value as it was for a stream's last good frame."""
        if self.is_previous:
            raise InvalidArgumentError(f"{self} has no previous; a stream sees only one frame back")
        return Value(self.pipeline, self.name, self.results, is_previous=True)

    def __getitem__(self, result: str) -> Value:
        names = self.results.names + self.results.by_products if self.results else ()
        if not names:
            raise InvalidArgumentError(f"{self} is one tensor, so it has no {result!r}")
        _wire.choose(dict.fromkeys(names, 0), result, f"the result of {self.name!r}")
        return Value(self.pipeline, f"{self.name}.{result.lower()}", is_previous=self.is_previous)

    def __repr__(self) -> str:
        return f"a pipeline's {'previous ' * self.is_previous}value {self.name!r}"

    def tensor_names(self) -> list[str]:
        """What the protocol calls each of its tensors."""
        others = self.results.names[1:] if self.results else ()
        return [self.name, *(f"{self.name}.{result}" for result in others)]

    def write(self, message: tensor_pb2.Tensor) -> None:
        """Sets `value` or `previous`."""
        if self.is_previous:
            _wire.fill(message.previous, name=self.name, initial=self.initial)
        else:
            message.value = self.name
