"""Times Ocula's engine, through ocula-bench."""

from __future__ import annotations

import statistics
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.timing import SAMPLES
from ocula._call import Call


@dataclass(frozen=True)
class Measurement:
    """One request's speed and result. `launches` has each one's kernel, groups and milliseconds."""

    device: str
    on_gpu: bool
    milliseconds: float
    workspace_bytes: int
    launches: list[tuple[str, int, float]]
    result: Any


def measure(runner: list[str], call: Call[Any], runs_per_sample: int) -> Measurement:
    """Runs `call` with the command `runner`."""
    with tempfile.TemporaryDirectory() as folder:
        request, response = Path(folder, "request"), Path(folder, "response")
        request.write_bytes(call.request.SerializeToString())
        flags = [f"--samples={SAMPLES}", f"--runs_per_sample={runs_per_sample}"]
        command = [*runner, *flags, call.method.rpartition("/")[2], str(request), str(response)]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        result = call.decode(call.response_type.FromString(response.read_bytes()))
    lines: dict[str, list[list[str]]] = defaultdict(list)
    for line in output.splitlines():
        key, *values = line.split("\t")
        lines[key].append(values)
    return Measurement(
        device=lines["device"][0][0],
        on_gpu=lines["kind"][0][0] == "gpu",
        milliseconds=sum(statistics.median(map(float, job)) for job in lines["samples_ms"]),
        workspace_bytes=max(int(size) for (size,) in lines["workspace_bytes"]),
        launches=[(kernel, int(groups), float(ms)) for kernel, groups, ms in lines["launch"]],
        result=result,
    )
