"""Fills the marked parts of the project's files, or with --check says which are out of date.

A part lies between two comments. The first is "generated:", a function of this package and its
arguments, and the second is "end generated". In a docstring, one starts at "Options, generated
from", and ends with the docstring.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import ModuleType

from codegen import cpp, cpp_steps, manual, python
from codegen.model import Protocol

_WRITERS: dict[str, tuple[ModuleType, ...]] = {
    ".h": (cpp, cpp_steps),
    ".cc": (cpp, cpp_steps),
    ".py": (python,),
    ".md": (manual,),
}
_FORMATTERS = {
    ".h": ["clang-format-19", "--assume-filename"],
    ".cc": ["clang-format-19", "--assume-filename"],
    ".py": ["ruff", "format", "--stdin-filename"],
}
_PART = re.compile(
    r"^(?P<start>(?P<indent> *)(//|#|<!--) generated: (?P<words>[^\n>]*?)( -->)?\n).*?"
    r"(?P<end>^ *(//|#|<!--) end generated)",
    re.M | re.S,
)
_DOCSTRING_PART = re.compile(
    r'^(?P<start>(?P<indent> +)Options, generated from (?P<words>\w+):\n\n).*?(?P<end>^ +""")',
    re.M | re.S,
)


def _run(*command: str | Path, given: bytes = b"") -> bytes:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def _filled(write: Callable[..., Iterator[str]], part: re.Match[str]) -> str:
    lines = write(*part["words"].split())
    body = "".join(f"{part['indent']}{line}\n" if line else "\n" for line in lines)
    return part["start"] + body + part["end"]


def _regenerated(protocol: Protocol, path: Path) -> str:
    def write(function: str, *arguments: str) -> Iterator[str]:
        for module in _WRITERS[path.suffix]:
            if hasattr(module, function):
                writer: Callable[..., Iterator[str]] = getattr(module, function)
                return writer(protocol, *arguments)
        sys.exit(f"{path}: nothing generates {function}")

    text = _PART.sub(partial(_filled, write), path.read_text())
    text = _DOCSTRING_PART.sub(partial(_filled, partial(write, "descriptions")), text)
    formatter = _FORMATTERS.get(path.suffix)
    return _run(*formatter, path, given=text.encode()).decode() if formatter else text


def main() -> None:
    """Run it in the project's root."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    only_checks = parser.parse_args().check
    flags = "--include_imports", "--include_source_info", "--descriptor_set_out=/dev/stdout"
    protos = sorted(Path("proto/ocula/v1").glob("*.proto"))
    protocol = Protocol(_run("protoc", "--proto_path=proto", *flags, *protos))
    marked = _run("git", "grep", "--untracked", "-lE", "^ *(//|#|<!--) generated: ")
    stale = []
    for path in map(Path, marked.decode().splitlines()):
        if (text := _regenerated(protocol, path)) != path.read_text():
            stale.append(str(path))
            if not only_checks:
                path.write_text(text)
    if only_checks and stale:
        sys.exit(f"out of date, so run scripts/generate: {' '.join(stale)}")


main()
