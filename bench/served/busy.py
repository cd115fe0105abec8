"""A server with many callers: batching, and overload."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import cv2
import numpy as np

import ocula
from bench.served.rig import Outcome, Rig, always_gave, describe, percentiles
from bench.workload import frames
from ocula._results import Array

_COLLECTION = "rows"
_IMAGE_ROWS = 100_000
_BATCHING_CALLERS = 64
_SHARE_OF_BASELINE = 0.7
# Enough work for each call that the device, and not the load, is what runs out.
_OVERLOAD_QUERIES = 64
# Enough to have several full batches waiting.
_PEAK_CALLERS = 256
_SHARE_OF_PEAK = 0.9

# Makes the load's call once, and gives its result if that agrees with an independent one.
Check = Callable[[ocula.Client], Array | None]


def _unit_rows(count: int, seed: int) -> Array:
    rows = np.random.default_rng(seed).standard_normal((count, 128), np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return rows


@cache
def _stored_rows(rig: Rig) -> Array:
    rows = _unit_rows(rig.rows, seed=1)
    with rig.server() as server, server.client() as client:
        collection = client.create_collection(_COLLECTION)
        for start in range(0, len(rows), _IMAGE_ROWS):
            collection.add(rows[start : start + _IMAGE_ROWS])
    return rows


def _search(rig: Rig, queries: int) -> tuple[list[str], Check]:
    rows, query = _stored_rows(rig), _unit_rows(queries, seed=2)
    # Among unit rows, the nearest has the greatest product.
    least = np.linalg.norm(query - rows[np.argmax(query @ rows.T, axis=1)], axis=1)

    def check(client: ocula.Client) -> Array | None:
        result = client.match(query, client.collection(_COLLECTION))
        found = rows[result["image"] * _IMAGE_ROWS + result["train"]]
        distances = (result["distance"], np.linalg.norm(query - found, axis=1))
        return result if all(np.allclose(each, least, 1e-5, 0) for each in distances) else None

    return ["match", rig.save("query", query), f"--collection={_COLLECTION}"], check


def _batching(rig: Rig, call: Sequence[str], check: Check, target: float) -> Outcome:
    call = [f"--callers={_BATCHING_CALLERS}", *call]
    loads, right = {}, True
    for name, flags in {"batching": [], "batching off": ["--max_batch_size=1"]}.items():
        with rig.server(*flags) as server, server.client() as client:
            result = check(client)
            loads[name] = rig.load(server, *call)
        right &= result is not None and always_gave(loads[name], result)
    with rig.baseline() as baseline:
        loads["baseline"] = rig.load(baseline, *call)
    on, off, ceiling = (load["calls_per_second"] for load in loads.values())
    return Outcome(
        [
            *(describe(name, load) for name, load in loads.items()),
            f"{on / off:.2f}x batching off; {on / ceiling:.0%} of the baseline",
        ],
        f"{target:g}x batching off, or {_SHARE_OF_BASELINE:.0%} of the baseline",
        met=on >= min(target * off, _SHARE_OF_BASELINE * ceiling),
        right=right,
    )


def batch_match(rig: Rig) -> Outcome:
    """Many callers search a large collection, each for one row."""
    return _batching(rig, *_search(rig, queries=1), target=3)


def batch_flow(rig: Rig) -> Outcome:
    """Many callers ask for a 160x120 flow with the default options."""
    first, second = frames(160, 120)
    expected = cv2.calcOpticalFlowFarneback(
        first, second, np.zeros((*first.shape, 2), np.float32), 0.5, 5, 13, 10, 5, 1.1, 0
    )

    def check(client: ocula.Client) -> Array | None:
        result: Array = client.flow(first, second)
        return result if np.median(np.linalg.norm(result - expected, axis=2)) <= 0.001 else None

    call = ["flow", rig.save("first", first), rig.save("second", second)]
    return _batching(rig, call, check, target=2)


def overload(rig: Rig) -> Outcome:
    """Searches arrive twice as quickly as a closed loop had them answered."""
    call, check = _search(rig, _OVERLOAD_QUERIES)
    with rig.server() as server, server.client() as client:
        result = check(client)
        peak = rig.load(server, f"--callers={_PEAK_CALLERS}", *call)
        rate = 2 * peak["calls_per_second"]
        # The queue has to fill before anything is refused.
        load = rig.load(server, f"--rate={rate}", *call, seconds=2 * rig.seconds)
    share = load["calls_per_second"] / peak["calls_per_second"]
    refusals = [e for e in load["errors"] if e["reason"] == "OVERLOADED"]
    return Outcome(
        [
            describe("peak", peak),
            describe("overloaded", load),
            f"{rate:.0f} calls/s were sent late by {percentiles(load['send_delay_ms'])}"
            f"; {load['unsent']} never",
            f"{share:.0%} of the peak served" + ("" if refusals else "; the queue never filled"),
        ],
        f"{_SHARE_OF_PEAK:.0%} of the peak",
        met=share >= _SHARE_OF_PEAK and load["unsent"] == 0 and bool(refusals),
        right=result is not None
        and always_gave(peak, result)
        and always_gave(load, result, or_refused=True),
    )
