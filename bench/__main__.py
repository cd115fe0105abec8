"""Runs the workloads beside their peers, checks Ocula's results, and prints the ratios."""

from __future__ import annotations

import argparse
import sys

import cv2

from bench import engine
from bench.choosing import chosen_names
from bench.peers import OPENCV_CPU
from bench.rows import ROWS
from bench.workload import Row, Workload


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "rows", nargs="*", help="names or patterns; all that have a target by default"
    )
    engine.add_flags(parser)
    parser.add_argument("--profile", action="store_true", help="show each kernel's time")
    parser.add_argument("--no_peers", action="store_true", help="time and check Ocula alone")
    arguments = parser.parse_args()
    arguments.rows = chosen_names(parser, arguments.rows, [row.name for row in ROWS])
    return arguments


def _print_peers(row: Row, workload: Workload, runner: engine.Runner, milliseconds: float) -> None:
    peers = {**workload.cpu_peers, **(workload.gpu_peers if runner.on_gpu else {})}
    times = {name: peer(runner.device) for name, peer in peers.items()}
    if row.opencv_cuda_ms is not None and runner.on_gpu:
        times["OpenCV CUDA (stated, H100)"] = row.opencv_cuda_ms
    measured = {name: time for name, time in times.items() if time is not None}
    fastest_peer = (
        min(measured, key=measured.__getitem__, default=None) if runner.on_gpu else OPENCV_CPU
    )
    target = row.gpu_target if runner.on_gpu else row.cpu_target
    for name, time in times.items():
        if time is None:
            print(f"  {name:<28} not available here")
            continue
        ratio = time / milliseconds
        line = f"  {name:<28}{time:>10.4f} ms {ratio:>8.2f}x"
        if name == fastest_peer and target is not None:
            line += f"   target {target:g}x: {'met' if ratio >= target else 'MISSED'}"
        print(line)


def _run(row: Row, runner: engine.Runner, arguments: argparse.Namespace) -> bool:
    """Prints one row, and says whether its result was right."""
    workload = row.make()
    ocula = runner.measure(
        workload.call, workload.runs_per_sample, as_collection=workload.as_collection
    )
    right = workload.is_right(ocula.result)
    print(
        f"{row.name:<30}{ocula.milliseconds:>10.4f} ms   {ocula.workspace_bytes / 1e6:.0f} MB"
        f"   result {'right' if right else 'WRONG'}"
    )
    if arguments.profile:
        ocula.print_profile()
    if not arguments.no_peers:
        _print_peers(row, workload, runner, ocula.milliseconds)
    sys.stdout.flush()
    return right


def main() -> int:
    """Fails if a result is wrong. A missed target is only reported."""
    arguments = _parse_arguments()
    with engine.start(arguments) as runner:
        print(f"{runner.device}; OpenCV {cv2.__version__} on {cv2.getNumThreads()} threads")

        def is_wanted(row: Row) -> bool:
            if arguments.rows:
                return row.name in arguments.rows
            return runner.on_gpu or row.cpu_target is not None

        verdicts = [_run(row, runner, arguments) for row in ROWS if is_wanted(row)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
