"""C++ for the steps that join operations: what the engine must define, and the server's readers."""

from __future__ import annotations

from codegen import cpp
from codegen.cpp import Lines
from codegen.model import Field, Message, Protocol, camel


def _operands(message: Message) -> list[Field]:
    return [each for each in message.fields if each.is_operand]


def _options_type(message: Message) -> str:
    has_options = len(_operands(message)) < len(message.fields)
    return message.name.removesuffix("Step") + "Options" if has_options else ""


def step_declarations(protocol: Protocol, folder: str) -> Lines:
    """The options of each of an operation's steps, and the function that makes it."""
    steps = [(step, message) for step, message in protocol.steps() if message.folder == folder]
    kinds = (each.kind for _, message in steps for each in message.fields)
    own = (kind for kind in kinds if protocol.enum_folders.get(kind) == folder)
    yield from cpp.enum(protocol, *dict.fromkeys(own))
    declared: set[str] = set()
    for step, message in steps:
        parameters = [f"Operand {each.name}" for each in _operands(message)]
        yield ""
        if options := _options_type(message):
            parameters.append(f"const {options}& options")
            if options not in declared:
                declared.add(options)
                plain = [each for each in message.fields if not each.is_operand]
                yield from (f"struct {options} {{", *cpp.members(message, plain), "};")
        yield f"absl::StatusOr<Step> {camel(step.name)}Step({', '.join(parameters)});"


def _check(message: Message) -> Lines:
    checks = list(cpp.checking(message, '""'))
    yield f"step.check = [{'options' * bool(checks)}](const PlanBuilder& plan, Operands values) {{"
    for index, each in enumerate(_operands(message)):
        spec = f"values[{index}].spec"
        types = cpp.element_types(each.spec.types) if each.spec.types else f"{{{spec}.type}}"
        channels = "{" + ", ".join(each.spec.channels.split()) + "}"
        check = f'CheckImage(plan, "{each.name}", {spec}, {types}, {channels})'
        condition = "" if each.is_required_operand else f"if (values[{index}]) "
        yield f"{condition}OCULA_RETURN_IF_ERROR({check});"
    yield from (*checks, "return absl::OkStatus();", "};")


def step_readers(protocol: Protocol) -> Lines:
    """A function for each step, from its message to the engine's step with its checks."""
    for step, message in protocol.steps():
        name = camel(step.name)
        yield ""
        yield (
            f"absl::StatusOr<engine::Step> Read{name}(const v1::{message.name}& message, "
            "const Sources& sources) {"
        )
        arguments = [f"std::move({each.name})" for each in _operands(message)]
        if options := _options_type(message):
            statements = list(cpp.reading(message))
            if any("reading." in each for each in statements):
                yield 'const wire::Reading reading = sources.Reading("");'
            yield from (f"engine::{message.folder}::{options} options;", *statements)
            arguments.append("options")
        for each in _operands(message):
            function = "Operand" if each.is_required_operand else "OperandIfSet"
            operand = f'sources.{function}(message.{each.name}(), "{each.name}")'
            yield f"OCULA_ASSIGN_OR_RETURN(engine::Operand {each.name}, {operand});"
        made = f"engine::{message.folder}::{name}Step({', '.join(arguments)})"
        yield f"OCULA_ASSIGN_OR_RETURN(engine::Step step, {made});"
        yield from (*_check(message), "return step;", "}")


def step_kinds(protocol: Protocol) -> Lines:
    """Statements that register those readers."""
    for step, _ in protocol.steps():
        yield f'registry.steps["{step.name}"] = ReaderOf(Read{camel(step.name)});'
