"""C++ for options: their structs, readers, writers, range checks and flags."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator

from codegen.model import Field, Message, Protocol, camel

Lines = Iterator[str]

_GEOMETRY = ("Point", "Rect", "Size")
_SCALARS = ("bool", "int", "float", "double")


def comment(text: str, indent: int = 0) -> list[str]:
    """Wrapped as clang-format would leave it."""
    return textwrap.wrap(text, 100 - indent, initial_indent="// ", subsequent_indent="// ")


def element_types(names: str) -> str:
    """A braced list of them."""
    return "{" + ", ".join(f"ElementType::k{camel(name)}" for name in names.split()) + "}"


def _is_nested(field: Field) -> bool:
    return not field.choices and field.kind not in (*_SCALARS, *_GEOMETRY, "Tensor")


def _alternative(field: Field) -> str:
    return str(field.spec.wrapper).partition(".")[0] or field.kind


def _default(field: Field) -> str:
    default = str(field.spec.default)
    if field.choices and default:
        by_spelling = {each.spelling: each.constant for each in field.choices}
        return f"{field.kind}::{by_spelling[default]}"
    if field.kind == "Size" and default:
        return "{" + default.replace("x", ", ") + "}"
    if field.kind in _SCALARS and not field.is_optional and not field.is_repeated:
        return default or ("false" if field.kind == "bool" else "0")
    return ""


def enum(protocol: Protocol, *names: str) -> Lines:
    """Twins of the protocol's enums, with the same values but no "unspecified"."""
    for name in names:
        constants = [each.constant for each in protocol.enums[name]]
        yield f"enum class {name} {{ {constants[0]} = 1, {', '.join(constants[1:])} }};"


def _is_comparable(protocol: Protocol, message: Message) -> bool:
    return all(
        _is_comparable(protocol, protocol.messages[each.kind])
        if _is_nested(each)
        else each.kind != "Tensor"
        for each in message.fields
    )


def members(message: Message, fields: list[Field]) -> Lines:
    """The members of a struct for some of a message's fields."""
    for each in fields:
        if not each.oneof:
            yield from comment(" ".join([each.comment, *each.facts()]), indent=2)
            kind = f"std::vector<{each.kind}>" if each.is_repeated else each.kind
            if each.is_optional:
                kind = f"std::optional<{kind}>"
            yield f"{kind} {each.name}{' = ' * bool(_default(each))}{_default(each)};"
        elif each is (alternatives := message.alternatives(each))[0]:
            for one in alternatives:
                text = " ".join([f"{_alternative(one)}:", one.comment, *one.facts()])
                yield from comment(text, indent=2)
            yield f"std::variant<{', '.join(map(_alternative, alternatives))}> {each.oneof};"


def struct(protocol: Protocol, *names: str) -> Lines:
    """A plain struct for each message."""
    for name in names:
        message = protocol.messages[name]
        yield from ("", f"struct {name} {{", *members(message, message.fields))
        if _is_comparable(protocol, message):
            yield from ("", f"bool operator==(const {name}&) const = default;")
        yield "};"


def _when_set(field: Field) -> tuple[str, str]:
    """The start of an `if` for a field that a struct may lack, and the field's value inside it."""
    if field.oneof:
        found = f"std::get_if<{_alternative(field)}>(&options.{field.oneof})"
        inner = str(field.spec.wrapper).partition(".")[2]
        return f"if (const auto* chosen = {found}) ", f"chosen->{inner}" if inner else "*chosen"
    if field.is_optional:
        return f"if (options.{field.name}) ", f"*options.{field.name}"
    return "", f"options.{field.name}"


def _read(field: Field) -> str:
    name, source, target = field.name, f"message.{field.name}()", f"options.{field.name}"
    if field.oneof:
        inner = str(field.spec.wrapper).partition(".")[2]
        target = f"options.{field.oneof}.emplace<{_alternative(field)}>(){'.' * bool(inner)}{inner}"
    if field.choices:
        function = "ReadRequiredEnum" if field.spec.required else "ReadEnum"
        return f'OCULA_RETURN_IF_ERROR({function}({source}, reading.Name("{name}"), {target}));'
    if field.is_repeated and field.kind in _SCALARS:
        return f"{target}.assign({source}.begin(), {source}.end());"
    if field.is_repeated:
        return f"for (const auto& each : {source}) {target}.push_back(FromWire(each));"
    if field.kind == "Tensor":
        read = f'OCULA_RETURN_IF_ERROR(reading.Constant({source}, "{name}", {target}));'
    elif _is_nested(field):
        target += ".emplace()" * field.is_optional
        read = f'OCULA_RETURN_IF_ERROR(ReadOptions({source}, reading.Within("{name}"), {target}));'
    else:
        read = f"{target} = {f'FromWire({source})' if field.kind in _GEOMETRY else source};"
    return f"if (message.has_{name}()) {read}" if field.has_presence else read


def reading(message: Message) -> Lines:
    """Statements that fill `options` from `message`. Operands are left to the caller."""
    for each in message.fields:
        if each.is_operand:
            continue
        if each.spec.required and each.has_presence:
            names = [one.name for one in message.alternatives(each)] if each.oneof else [each.name]
            absent = " && ".join(f"!message.has_{name}()" for name in names)
            either = " or ".join(names)
            yield f'if ({absent}) return Invalid(reading.Name("{either}"), " is required");'
        yield _read(each)


def _writing(message: Message) -> Lines:
    for each in message.fields:
        condition, value = _when_set(each)
        part = f"*message.mutable_{each.name}()"
        if each.choices:
            if each.spec.default and not each.spec.required:
                condition = f"if ({value} != {_default(each)}) "
            yield f"{condition}message.set_{each.name}(static_cast<v1::{each.kind}>({value}));"
        elif each.is_repeated and each.kind in _SCALARS:
            yield f"message.mutable_{each.name}()->Assign({value}.begin(), {value}.end());"
        elif each.is_repeated:
            yield f"for (const auto& each : {value}) ToWire(each, *message.add_{each.name}());"
        elif each.kind == "Tensor":
            yield f"{condition}request.Attach({value}, {part});"
        elif each.kind in _GEOMETRY:
            yield f"{condition}ToWire({value}, {part});"
        elif _is_nested(each):
            yield f"{condition}WriteOptions({value}, request, {part});"
        else:
            yield f"{condition}message.set_{each.name}({value});"


def _test(field: Field) -> str:
    if field.kind == "ElementType":
        return f"IsOneOf(value, {element_types(field.spec.types)})"
    interval = field.interval
    assert interval is not None
    tests = [f"value {operator} {number}" for operator, _, number in interval.bounds()]
    if interval.least == interval.most:
        tests = [f"value == {interval.least}"]
    tests += ["std::isfinite(value)"] * interval.excludes_infinity
    tests += ["value % 2 == 1"] * field.spec.odd
    test = " && ".join(tests) or "!std::isnan(value)"
    return f"({test}) || value == {field.spec.also}" if field.spec.also else test


def checking(message: Message, path: str) -> Lines:
    """Statements that check the ranges of `options`, whose name in errors is the expression."""
    for each in message.fields:
        condition, value = _when_set(each)
        if _is_nested(each):
            check = f'CheckRanges({value}, absl::StrCat({path}, "{each.name}."))'
        elif each.allowed and each.kind != "Tensor":
            kind = "int" if each.kind == "Size" else each.kind
            test = f"[]({kind} value) {{ return {_test(each)}; }}"
            check = f'CheckField({path}, "{each.name}", {value}, "{each.allowed}", {test})'
        else:
            continue
        yield f"{condition}OCULA_RETURN_IF_ERROR({check});"


def _function(head: str, body: list[str] | None) -> Lines:
    if body is None:
        yield head + ";"
        return
    for parameter in ("reading", "request", "options", "path"):
        if not any(re.search(rf"\b{parameter}\b", line) for line in body):
            head = re.sub(rf" {parameter}\b", f" /*{parameter}*/", head)
    yield from ("", head + " {", *body, "}")


def _reachable(protocol: Protocol) -> list[Message]:
    """The operations' messages of options, which are those that give any field a Spec."""
    return [
        message
        for message in protocol.messages.values()
        if not message.name.endswith("Step")
        and any(each.spec.ByteSize() for each in message.fields)
    ]


def wire_functions(protocol: Protocol, part: str) -> Lines:
    """The "declarations" or "definitions" of every ReadOptions() and WriteOptions()."""
    for message in _reachable(protocol):
        name, is_defined = message.name, part == "definitions"
        yield from _function(
            f"absl::Status ReadOptions(const v1::{name}& message, const Reading& reading, "
            f"{name}& options)",
            [*reading(message), "return absl::OkStatus();"] if is_defined else None,
        )
        yield from _function(
            f"void WriteOptions(const {name}& options, const ZeroCopyMessage& request, "
            f"v1::{name}& message)",
            list(_writing(message)) if is_defined else None,
        )


def range_checks(protocol: Protocol, part: str) -> Lines:
    """The "declarations" or "definitions" of every CheckRanges()."""
    for message in _reachable(protocol):
        body = [*checking(message, "path"), "return absl::OkStatus();"]
        yield from _function(
            f"absl::Status CheckRanges(const {message.name}& options, absl::string_view path)",
            body if part == "definitions" else None,
        )


def most(protocol: Protocol, option: str, constant: str) -> Lines:
    """The end of the range of "Message.field", for a kernel whose memory depends on it."""
    message, name = option.split(".")
    interval = protocol.messages[message].pick([name])[0].interval
    assert interval is not None
    yield f"inline constexpr int {constant} = {interval.most};"


def _help(field: Field) -> str:
    first, *rest = re.split(r"(?<=\.) ", field.comment)
    sentences = [first, *field.facts() * (not field.choices)]
    sentences += [each for each in rest if each.startswith("By default")]
    # The command shows a number's default by itself.
    if field.spec.default and field.kind not in _SCALARS and not field.spec.required:
        sentences.append(f"By default {field.spec.default}.")
    return json.dumps(" ".join(sentences).removesuffix("."))


def flags(protocol: Protocol, message: str, command: str, *names: str) -> Lines:
    """Statements that add flags for `options` to the `command`."""
    for each in protocol.messages[message].pick(names):
        dashes = "" if each.spec.positional else "-" if len(each.name) == 1 else "--"
        function, more = "AddFlag" if each.kind == "bool" else "Add", ""
        if each.kind == "ElementType":
            function, more = "AddType", element_types(each.spec.types) + ", "
        elif each.choices:
            spellings = ", ".join(f'"{choice.spelling}"' for choice in each.choices)
            function, more = f"AddChoice<{each.kind}>", f"{{{spellings}}}, "
        call = f'{function}("{dashes}{each.name}", options.{each.name}, {more}{_help(each)})'
        yield f"{command}.{call}{'.Required()' * each.spec.required};"
