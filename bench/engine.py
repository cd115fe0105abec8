"""Times Ocula's engine, through ocula-bench."""

from __future__ import annotations

import argparse
import contextlib
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from bench.timing import SAMPLES
from ocula._call import Call


@dataclass(frozen=True)
class Measurement:
    """One request's speed and result. `launches` has each one's kernel, groups and milliseconds."""

    milliseconds: float
    workspace_bytes: int
    launches: list[tuple[str, int, float]]
    result: Any

    def print_profile(self) -> None:
        """Adds up the launches of each kernel and size."""
        times: dict[tuple[str, int], list[float]] = defaultdict(list)
        for kernel, groups, milliseconds in self.launches:
            times[kernel, groups].append(milliseconds)
        for (kernel, groups), each in times.items():
            print(f"    {kernel:<26}{sum(each):>10.4f} ms in {len(each)} x {groups} groups")


class Runner:
    """A running ocula-bench. An error of its ends the program."""

    def __init__(self, orders: IO[str], answers: IO[str], folder: Path) -> None:
        self._orders, self._answers, self._folder = orders, answers, folder
        greeting = self._read_answer()
        self.device = greeting["device"][0][0]
        self.on_gpu = greeting["kind"][0][0] == "gpu"

    def measure(
        self,
        call: Call[Any],
        runs_per_sample: int = 1,
        *,
        samples: int = SAMPLES,
        as_collection: bool = False,
        wants_result: bool = True,
    ) -> Measurement:
        """Times `call`. With `as_collection`, a match's train rows are loaded beforehand."""
        request, response = self._folder / "request", self._folder / "response"
        request.write_bytes(call.request.SerializeToString())
        method = call.method.rpartition("/")[2]
        order = (method, request, response if wants_result else "", samples, runs_per_sample)
        print(*order, as_collection, sep="\t", file=self._orders, flush=True)
        lines = self._read_answer()
        return Measurement(
            milliseconds=sum(statistics.median(map(float, job)) for job in lines["samples_ms"]),
            workspace_bytes=max(int(size) for (size,) in lines["workspace_bytes"]),
            launches=[(kernel, int(groups), float(ms)) for kernel, groups, ms in lines["launch"]],
            result=(
                call.decode(call.response_type.FromString(response.read_bytes()))
                if wants_result
                else None
            ),
        )

    def _read_answer(self) -> dict[str, list[list[str]]]:
        lines: dict[str, list[list[str]]] = defaultdict(list)
        for line in self._answers:
            key, *values = line.rstrip("\n").split("\t")
            if not key:
                return lines
            if key == "error":
                raise SystemExit(f"ocula-bench: {values[0]}")
            lines[key].append(values)
        raise SystemExit("ocula-bench has stopped")


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Adds the flags that `start` reads."""
    parser.add_argument("--devices", default="auto", help="as for ocula-server")
    parser.add_argument("--kernels", default="auto", help="as for ocula-server")
    parser.add_argument("--runner", default="build/bin/ocula-bench", help="the path of ocula-bench")
    parser.add_argument("--cache_dir", default="build/kernel-cache", help="for compiled kernels")


@contextlib.contextmanager
def start(arguments: argparse.Namespace) -> Iterator[Runner]:
    """Runs ocula-bench for the length of a `with` block."""
    flags = (f"--{name}={getattr(arguments, name)}" for name in ("devices", "kernels", "cache_dir"))
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [arguments.runner, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as process,
    ):
        assert process.stdin is not None
        assert process.stdout is not None
        yield Runner(process.stdin, process.stdout, Path(folder))
