"""The manual's tables of options and steps."""

from __future__ import annotations

from collections.abc import Iterator

from codegen.model import Field, Message, Protocol, either

Lines = Iterator[str]


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _default(field: Field) -> str:
    if field.spec.required:
        return "" if field.oneof else "Required"
    if field.is_optional or field.oneof or field.is_repeated:
        return ""
    return str(field.spec.default or ("false" if field.kind == "bool" else "0"))


def _table(message: Message) -> Lines:
    yield from ("", "| Option | Meaning | Values | Default |", "|---|---|---|---|")
    for each in message.fields:
        values = " ".join(each.facts()).removesuffix(".")
        if each.choices and each.kind != "ElementType":
            values = either([f"`{choice.spelling}`" for choice in each.choices])
        python = f" (Python: `{each.spec.python_name}`)" if each.spec.python_name else ""
        yield _row(f"`{each.name}`{python}", each.comment, values, _default(each))
    yield ""


def option_table(protocol: Protocol, message: str) -> Lines:
    """One message's options."""
    return _table(protocol.messages[message])


def step_table(protocol: Protocol) -> Lines:
    """A line for each step that joins operations."""
    yield from ("", "| Step | Result |", "|---|---|")
    yield from (_row(f"`{step.name}`", step.comment) for step, _ in protocol.steps())
    yield ""


def step_sections(protocol: Protocol) -> Lines:
    """A section for each of their messages."""
    for name in dict.fromkeys(message.name for _, message in protocol.steps()):
        steps = [f"`{step.name}`" for step, message in protocol.steps() if message.name == name]
        yield from ("", "### " + ", ".join(steps), "", protocol.messages[name].comment)
        yield from list(_table(protocol.messages[name]))[:-1]
    yield ""
