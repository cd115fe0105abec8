"""How everything is timed: warm, by the host's clock up to the synchronisation, as a median."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable

SAMPLES = 20
_LEAST_SAMPLES = 3
_BUDGET_SECONDS = 1.5


def median_ms(
    run: Callable[[], object], synchronise: Callable[[], object] = lambda: None, runs: int = 1
) -> float:
    """Milliseconds for one `run`, when `runs` are queued before each wait."""
    run()
    synchronise()
    samples: list[float] = []
    give_up = time.perf_counter() + _BUDGET_SECONDS
    while len(samples) < _LEAST_SAMPLES or (
        len(samples) < SAMPLES and time.perf_counter() < give_up
    ):
        start = time.perf_counter()
        for _ in range(runs):
            run()
        synchronise()
        samples.append((time.perf_counter() - start) * 1e3 / runs)
    return statistics.median(samples)
