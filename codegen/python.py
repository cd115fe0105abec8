"""Python for options and steps: real signatures, types and docstrings, for editors."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from codegen.model import Field, Protocol

Lines = Iterator[str]

_TYPES = {
    "double": "float",
    "ElementType": "DTypeLike",
    "Rect": "Sequence[int]",
    "Size": "int | Sequence[int]",
    "Tensor": "Input",
}


def _name(field: Field) -> str:
    return str(field.spec.python_name) or field.name


def _is_required(field: Field) -> bool:
    return field.is_required_operand or (field.spec.required and not field.oneof)


def _parameter(field: Field) -> str:
    kind, default = _TYPES.get(field.kind, field.kind), str(field.spec.default)
    if field.is_repeated:
        kind = f"{kind} | Sequence[{kind}]"
    if _is_required(field):
        return f"{_name(field)}: {kind}"
    if field.is_optional or field.oneof or field.is_operand or field.is_repeated:
        kind, default = f"{kind} | None", "None"
    elif field.kind == "Size":
        kind, default = f"{kind} | None", f"({default.replace('x', ', ')})"
    elif field.choices:
        default = f'"{default}"'
    elif field.kind == "bool":
        default = str(default == "true")
    return f"{_name(field)}: {kind} = {default or 0}"


def literals(protocol: Protocol, *names: str) -> Lines:
    """A type for each enum's spellings."""
    for name in names:
        yield f"{name} = Literal{[each.spelling for each in protocol.enums[name]]}"


def parameters(protocol: Protocol, message: str, *names: str) -> Lines:
    """Part of a signature."""
    return (_parameter(each) + "," for each in protocol.messages[message].pick(names))


def arguments(protocol: Protocol, message: str, *names: str) -> Lines:
    """Those parameters, passed on."""
    return (f"{_name(each)}={_name(each)}," for each in protocol.messages[message].pick(names))


def _described(fields: list[Field], width: int) -> Lines:
    for each in fields:
        text = " ".join([f"- `{_name(each)}`:", each.comment, *each.facts()])
        yield from textwrap.wrap(text, width, subsequent_indent="  ", break_on_hyphens=False)


def descriptions(protocol: Protocol, message: str) -> Lines:
    """The end of a function's docstring."""
    fields = protocol.messages[message].fields
    return _described(
        [each for each in fields if each.kind not in protocol.messages or each.kind in _TYPES], 96
    )


def step_methods(protocol: Protocol, *left_out: str) -> Lines:
    """A method of Pipeline for each step that joins operations."""
    for step, message in protocol.steps():
        if f"-{step.name}" in left_out:
            continue
        first = [each for each in message.fields if each.is_operand or each.spec.positional]
        named = [_parameter(each) for each in message.fields if each not in first]
        signature = ["self", *map(_parameter, first), "*", *named, "name: str | None = None"]
        passed = ", ".join(f"{_name(each)}={_name(each)}" for each in message.fields)
        text = ['"""' + step.comment, "", *textwrap.wrap(message.comment, 92), ""]
        body = [*text, *_described(message.fields, 92), '"""']
        body.append(f'return self._add_declared("{step.name}", name, {passed})')
        yield from ("", f"def {step.name}({', '.join(signature)}) -> Value:")
        yield from (f"    {line}" if line else "" for line in body)
