"""Fails if the Python package's modules, or the C++ client's files, import each other in a circle.

A C++ file and its header count as one. Imports that are only for types count too.
"""

import ast
import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

Graph = dict[str, set[str]]


def _python_graph(root: Path) -> Graph:
    files = {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): path
        for path in root.glob("ocula/**/*.py")
    }
    graph: Graph = defaultdict(set)
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                graph[module] |= {each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom):
                inner = (f"{node.module}.{each.name}" for each in node.names)
                graph[module] |= {each if each in files else str(node.module) for each in inner}
    return graph


def _cpp_graph(root: Path) -> Graph:
    graph: Graph = defaultdict(set)
    for path in (*root.glob("**/*.cc"), *root.glob("**/*.h")):
        # A public header is a unit of its own, which any number of files implement.
        unit = str(path.with_suffix("")).removeprefix(f"{root}/include/")
        graph[unit] |= set(re.findall(r'^#include "(.+)\.h"', path.read_text(), re.M)) - {unit}
    return graph


def main(client: Path) -> None:
    """`client` is the folder, as C++ files name it when they include each other."""
    graphs = _python_graph(client / "python"), *map(_cpp_graph, (client / "cpp", client / "cli"))
    for graph in graphs:
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            sys.exit("these import each other: " + " <- ".join(error.args[1]))


if __name__ == "__main__":
    main(Path("client"))
