"""Runs the workloads beside their peers, checks Ocula's results, and prints the ratios."""

from __future__ import annotations

import argparse
import fnmatch
import subprocess
import sys
from collections import defaultdict

import cv2

from bench import engine
from bench.peers import OPENCV_CPU
from bench.rows import ROWS
from bench.workload import Row, Workload


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "rows", nargs="*", help="names or patterns; all that have a target by default"
    )
    parser.add_argument("--devices", default="auto", help="as for ocula-server")
    parser.add_argument("--kernels", default="auto", help="as for ocula-server")
    parser.add_argument("--profile", action="store_true", help="show each kernel's time")
    parser.add_argument("--no_peers", action="store_true", help="time and check Ocula alone")
    parser.add_argument("--runner", default="build/bin/ocula-bench", help="the path of ocula-bench")
    parser.add_argument("--cache_dir", default="build/kernel-cache", help="for compiled kernels")
    arguments = parser.parse_args()
    names = [row.name for row in ROWS]
    for pattern in arguments.rows:
        if not fnmatch.filter(names, pattern):
            parser.error(f"no row is called {pattern}; there are {', '.join(names)}")
    return arguments


def _print_peers(row: Row, workload: Workload, ocula: engine.Measurement) -> None:
    peers = {**workload.cpu_peers, **(workload.gpu_peers if ocula.on_gpu else {})}
    times = {name: peer(ocula.device) for name, peer in peers.items()}
    if row.opencv_cuda_ms is not None and ocula.on_gpu:
        times["OpenCV CUDA (stated, H100)"] = row.opencv_cuda_ms
    measured = {name: time for name, time in times.items() if time is not None}
    rival = min(measured, key=measured.__getitem__, default=None) if ocula.on_gpu else OPENCV_CPU
    target = row.gpu_target if ocula.on_gpu else row.cpu_target
    for name, time in times.items():
        if time is None:
            print(f"  {name:<28} not available here")
            continue
        ratio = time / ocula.milliseconds
        line = f"  {name:<28}{time:>10.4f} ms {ratio:>8.2f}x"
        if name == rival and target is not None:
            line += f"   target {target:g}x: {'met' if ratio >= target else 'MISSED'}"
        print(line)


def _print_profile(ocula: engine.Measurement) -> None:
    times: dict[tuple[str, int], list[float]] = defaultdict(list)
    for kernel, groups, milliseconds in ocula.launches:
        times[kernel, groups].append(milliseconds)
    for (kernel, groups), each in times.items():
        print(f"    {kernel:<26}{sum(each):>10.4f} ms in {len(each)} x {groups} groups")


def main() -> int:
    """Fails if a result is wrong. A missed target is only reported."""
    arguments = _parse_arguments()
    runner = [
        arguments.runner,
        f"--devices={arguments.devices}",
        f"--kernels={arguments.kernels}",
        f"--cache_dir={arguments.cache_dir}",
    ]
    device: engine.Measurement | None = None
    all_right = True
    for row in ROWS:
        if arguments.rows:
            wanted = any(fnmatch.fnmatch(row.name, pattern) for pattern in arguments.rows)
        else:
            wanted = device is None or device.on_gpu or row.cpu_target is not None
        if not wanted:
            continue
        workload = row.make()
        ocula = engine.measure(
            [*runner, *workload.runner_flags], workload.call, workload.runs_per_sample
        )
        if device is None:
            device = ocula
            print(f"{ocula.device}; OpenCV {cv2.__version__} on {cv2.getNumThreads()} threads")
        right = workload.is_right(ocula.result)
        all_right &= right
        print(
            f"{row.name:<30}{ocula.milliseconds:>10.4f} ms   {ocula.workspace_bytes / 1e6:.0f} MB"
            f"   result {'right' if right else 'WRONG'}"
        )
        if arguments.profile:
            _print_profile(ocula)
        if not arguments.no_peers:
            _print_peers(row, workload, ocula)
        sys.stdout.flush()
    return 0 if all_right else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)  # ocula-bench has said why.
