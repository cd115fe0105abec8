"""Choosing what to run by the names or patterns on a command line."""

from __future__ import annotations

import argparse
import fnmatch
from collections.abc import Sequence


def chosen_names(
    parser: argparse.ArgumentParser, patterns: Sequence[str], names: Sequence[str]
) -> set[str]:
    """Those that match a pattern. A pattern that matches none ends the program."""
    chosen: set[str] = set()
    for pattern in patterns:
        if not (matching := fnmatch.filter(names, pattern)):
            parser.error(f"nothing is called {pattern}; there are {', '.join(names)}")
        chosen.update(matching)
    return chosen
