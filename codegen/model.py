"""Options and steps, as protobuf's descriptors and declaration.proto describe them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Wire = descriptor_pb2.FieldDescriptorProto
_SCALARS = {
    _Wire.TYPE_BOOL: "bool",
    _Wire.TYPE_INT32: "int",
    _Wire.TYPE_FLOAT: "float",
    _Wire.TYPE_DOUBLE: "double",
}


def camel(name: str) -> str:
    """`win_size` or `WIN_SIZE` as `WinSize`."""
    return name.title().replace("_", "")


def either(words: Sequence[str]) -> str:
    """As in "a, b or c"."""
    return " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))


@dataclass(frozen=True)
class Interval:
    """The ends are as they were written, which suits every language."""

    least: str
    most: str
    has_least: bool
    has_most: bool

    @staticmethod
    def parse(text: str) -> Interval:
        """Reads "[1, 201]" or "(0, inf)"."""
        found = re.fullmatch(r"([\[(])(\S+), (\S+)([\])])", text)
        if found is None or not float(found[2]) <= float(found[3]):
            raise ValueError(f"{text!r} is no interval")
        return Interval(found[2], found[3], found[1] == "[", found[4] == "]")

    def bounds(self) -> Iterator[tuple[str, str, str]]:
        """The operator, words and number of each end that is finite."""
        if math.isfinite(float(self.least)):
            yield (">=", "at least", self.least) if self.has_least else (">", "above", self.least)
        if math.isfinite(float(self.most)):
            yield ("<=", "at most", self.most) if self.has_most else ("<", "below", self.most)

    @property
    def excludes_infinity(self) -> bool:
        """Whether it does so without a bound."""
        ends = (self.least, self.has_least), (self.most, self.has_most)
        return any(math.isinf(float(end)) and not is_included for end, is_included in ends)

    def __str__(self) -> str:
        bounds = list(self.bounds())
        if len(bounds) == 2 and self.has_least and self.has_most:
            return f"from {self.least} to {self.most}"
        parts = ["finite"] * self.excludes_infinity + [f"{w} {number}" for _, w, number in bounds]
        return " and ".join(parts) or "a number"


@dataclass(frozen=True)
class Choice:
    """One value of an enum."""

    constant: str  # As in C++.
    spelling: str  # As in Python and the command.
    comment: str


@dataclass
class Field:
    """`kind` is a C++ scalar's name, or a message's or an enum's. `spec` is an ocula.v1.Spec."""

    name: str
    kind: str
    comment: str
    spec: Any
    is_repeated: bool
    has_presence: bool
    oneof: str
    choices: list[Choice] = field(default_factory=list)

    @property
    def is_operand(self) -> bool:
        """Whether it is a tensor that the device reads."""
        return self.kind == "Tensor" and not self.spec.constant

    @property
    def is_required_operand(self) -> bool:
        """Any other has the default "none"."""
        return self.is_operand and not self.spec.default

    @property
    def is_optional(self) -> bool:
        """Whether leaving it out means something that no value does."""
        may_be_absent = self.has_presence or bool(self.choices)
        return may_be_absent and not (self.spec.default or self.spec.required or self.oneof)

    @property
    def interval(self) -> Interval | None:
        """Its range."""
        return Interval.parse(self.spec.range) if self.spec.range else None

    @property
    def allowed(self) -> str:
        """What it may be, in the words that follow "it must be"."""
        if self.kind == "ElementType":
            return "one of " + ", ".join(self.spec.types.split()) if self.spec.types else ""
        if self.kind == "Tensor":
            types = either(self.spec.types.split() or ["any type"])
            channels = self.spec.channels.split()
            plural = "s" * (channels != ["1"])
            return f"{types}, with {either(channels)} channel{plural}" if channels else ""
        if self.interval is None:
            return ""
        if self.spec.also and self.interval.least == self.interval.most:
            return f"{self.interval.least} or {self.spec.also}"
        also = f", or {self.spec.also}" if self.spec.also else ""
        return f"{'odd, ' * self.spec.odd}{self.interval}{also}"

    def facts(self) -> list[str]:
        """Its unit and limits, as sentences."""
        unit = f"in {self.spec.unit}" if self.spec.unit else ""
        each = "each side " if self.kind == "Size" and self.allowed else ""
        text = ", ".join(filter(None, (each + self.allowed, unit)))
        is_name = self.kind == "Tensor" and self.spec.types
        return [f"{text if is_name else text[0].upper() + text[1:]}."] if text else []


@dataclass(frozen=True)
class Message:
    """A message of options, or of a step."""

    name: str
    comment: str
    fields: list[Field]
    folder: str  # Its operation's, in each layer, which its file is named after.

    def pick(self, names: Sequence[str]) -> list[Field]:
        """The fields of these names, or else all but those that have a minus sign."""
        by_name = {each.name: each for each in self.fields}
        left_out = [by_name[name[1:]] for name in names if name.startswith("-")]
        if names and not left_out:
            return [by_name[name] for name in names]
        return [each for each in self.fields if each not in left_out]

    def alternatives(self, member: Field) -> list[Field]:
        """The members of its oneof."""
        return [each for each in self.fields if each.oneof == member.oneof]


class Protocol:
    """All of ocula.v1, from a FileDescriptorSet that has its imports and its comments."""

    def __init__(self, descriptor_set: bytes) -> None:
        # Only a pool that knows the extensions can read them, so the set is parsed twice.
        pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(descriptor_set).file:
            pool.Add(file)
        self._spec = pool.FindExtensionByName("ocula.v1.spec")
        self._spelling = pool.FindExtensionByName("ocula.v1.spelling")
        classes = message_factory.GetMessageClassesForFiles(
            ["google/protobuf/descriptor.proto", "ocula/v1/declaration.proto"], pool
        )
        files: Any = classes["google.protobuf.FileDescriptorSet"].FromString(descriptor_set)
        self.enums: dict[str, list[Choice]] = {}
        self.enum_folders: dict[str, str] = {}
        self.messages: dict[str, Message] = {}
        for file in files.file:
            if file.package == "ocula.v1":
                self._read_file(file)
        for message in self.messages.values():
            for each in message.fields:
                each.choices = self.enums.get(each.kind, [])

    def steps(self) -> list[tuple[Field, Message]]:
        """Each field of Step that is not also a call of its own, with its message."""
        fields = self.messages["Step"].fields
        return [(each, self.messages[each.kind]) for each in fields if each.kind.endswith("Step")]

    def _read_file(self, file: Any) -> None:
        comments = {
            tuple(place.path): " ".join(place.leading_comments.split())
            for place in file.source_code_info.location
            if place.leading_comments
        }
        folder = file.name.removeprefix("ocula/v1/").removesuffix(".proto").removesuffix("_steps")
        # A comment's path is the field numbers and indices that lead to it in descriptor.proto.
        for index, enum in enumerate(file.enum_type):
            self.enum_folders[enum.name] = folder
            prefix = enum.value[0].name.removesuffix("UNSPECIFIED")
            self.enums[enum.name] = [
                Choice(
                    "k" + camel(name := value.name.removeprefix(prefix)),
                    value.options.Extensions[self._spelling] or name.lower(),
                    comments[5, index, 2, place],
                )
                for place, value in enumerate(enum.value)
                if value.number != 0
            ]
        for index, message in enumerate(file.message_type):
            fields = [
                self._read_field(message, each, comments[4, index, 2, place])
                for place, each in enumerate(message.field)
            ]
            self.messages[message.name] = Message(message.name, comments[4, index], fields, folder)

    def _read_field(self, message: Any, wire: Any, comment: str) -> Field:
        is_repeated = wire.label == _Wire.LABEL_REPEATED
        in_oneof = wire.HasField("oneof_index")
        return Field(
            name=wire.name,
            kind=_SCALARS.get(wire.type) or wire.type_name.removeprefix(".ocula.v1."),
            comment=comment,
            spec=wire.options.Extensions[self._spec],
            is_repeated=is_repeated,
            has_presence=in_oneof or (wire.type == _Wire.TYPE_MESSAGE and not is_repeated),
            oneof=message.oneof_decl[wire.oneof_index].name
            if in_oneof and not wire.proto3_optional
            else "",
        )
