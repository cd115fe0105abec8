"""Times requests near the workloads, and marks each that is far slower than its neighbour."""

from __future__ import annotations

import argparse

from bench import engine
from bench.choosing import chosen_names
from bench.sweep import (
    background,
    block,
    cascade,
    dis,
    features,
    flow,
    integral,
    match,
    morphology,
    steps,
    template,
    track,
)
from bench.sweep.series import Case, Series

_AREAS = (
    flow,
    block,
    dis,
    match,
    morphology,
    integral,
    template,
    cascade,
    features,
    steps,
    background,
    track,
)
_SERIES: tuple[Series, ...] = tuple(series for area in _AREAS for series in area.SERIES)
# On a GPU, runs are queued so that the wait is not what is measured.
_GPU_RUNS = 5


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench sweep", description=__doc__)
    parser.add_argument("series", nargs="*", default=["*"], help="names or patterns")
    engine.add_flags(parser)
    parser.add_argument("--profile", action="store_true", help="show each kernel's time")
    parser.add_argument("--samples", type=int, default=5, help="of each case, for its median")
    arguments = parser.parse_args()
    arguments.series = chosen_names(parser, arguments.series, [each.name for each in _SERIES])
    return arguments


def _run(series: Series, runner: engine.Runner, arguments: argparse.Namespace) -> int:
    """Prints one series, and returns how many of its cases are over its limit."""
    print(series.name)
    done: list[tuple[Case, engine.Measurement]] = []
    cliffs = 0
    for case in series.cases:
        measured = runner.measure(
            case.make(),
            _GPU_RUNS if runner.on_gpu else 1,
            samples=arguments.samples,
            as_collection=series.as_collection,
            wants_result=False,
        )
        line = f"  {case.label:<44}{measured.milliseconds:>11.4f} ms"
        line += f"{measured.workspace_bytes / 1e6:>7.0f} MB"
        if done:
            neighbour, its = done[-1 if series.is_ladder else 0]
            growth = measured.milliseconds / its.milliseconds
            if series.limits_memory:
                growth = max(growth, measured.workspace_bytes / its.workspace_bytes)
            ratio = growth * neighbour.work / case.work
            cliffs += ratio > series.limit
            line += f"{ratio:>7.2f}x" + ("  CLIFF" if ratio > series.limit else "")
        print(line, flush=True)
        if arguments.profile:
            measured.print_profile()
        done.append((case, measured))
    return cliffs


def main() -> None:
    """Only reports. The tests, not this, check such requests' results."""
    arguments = _parse_arguments()
    chosen = [series for series in _SERIES if series.name in arguments.series]
    with engine.start(arguments) as runner:
        print(f"{runner.device}; a ratio is to the neighbour's cost for each unit of work")
        cliffs = sum(_run(series, runner, arguments) for series in chosen)
    print(f"{cliffs} cliffs in {sum(len(series.cases) for series in chosen)} cases")


if __name__ == "__main__":
    main()
