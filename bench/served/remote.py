"""Callers on another host, which here means with shared memory off."""

from __future__ import annotations

import subprocess
import time
from dataclasses import dataclass, replace

import numpy as np

import ocula
from bench.relay import relay
from bench.served.rig import Load, Outcome, Rig, Service, always_gave, describe
from bench.served.waits import match_job
from bench.served.wire import HD, flow_call, is_right_flow
from bench.workload import frames

_OFF = "--shm_socket=off"
_MATCH_MS = 10
_ROUND_TRIP = 0.020
_SECONDS_TO_GROW_WINDOWS = 3
_TIMES_STOCK_UPLOAD = 1.5
_ROUNDS = 5
_SHARE_OF_BASELINE = 0.8


def match_sift(rig: Rig) -> Outcome:
    """Python matches 10,000 rows of SIFT's floats with as many."""
    job = match_job("sift")
    with rig.server(_OFF) as server, server.client() as client:
        ms = rig.median_ms(lambda: job.native(client))
        right = job.is_right(job.native(client))
    return Outcome([f"median {ms:.2f} ms"], f"{_MATCH_MS} ms", met=ms <= _MATCH_MS, right=right)


def upload(rig: Rig) -> Outcome:
    """8 MB go over a warm connection with a 20 ms round trip, and one match comes back."""
    rows = np.random.default_rng(1).integers(0, 256, (62_500, 128), np.uint8)

    def measure(service: Service) -> tuple[float, int]:
        with (
            relay(service.address, _ROUND_TRIP) as address,
            ocula.Client(address, shm_socket="off") as client,
        ):
            warm_at = time.monotonic() + _SECONDS_TO_GROW_WINDOWS
            while time.monotonic() < warm_at:
                found = client.match(rows[-1], rows)
            return rig.median_ms(lambda: client.match(rows[-1], rows)), found["train"][0]

    with rig.baseline() as baseline, rig.server() as server:
        (stock_ms, _), (ms, nearest) = measure(baseline), measure(server)
    return Outcome(
        [f"median {ms:.1f} ms, and the baseline's {stock_ms:.1f}: {ms / stock_ms:.2f}x"],
        f"at most {_TIMES_STOCK_UPLOAD}x",
        met=ms <= _TIMES_STOCK_UPLOAD * stock_ms,
        right=nearest == len(rows) - 1,
    )


@dataclass(frozen=True)
class _Round:
    """The baseline and then Ocula, each from a fresh start."""

    baseline_ms: float
    load: Load

    @property
    def share(self) -> float:
        return float(self.load["latency_ms"]["p50"] / self.baseline_ms)


def _by_name(server: Service) -> Service:
    """In this form the client takes it for any host's name, which may have several servers."""
    return replace(server, address=server.address.replace("127.0.0.1", "dns:///localhost"))


def _run_round(rig: Rig, call: list[str]) -> _Round:
    with rig.baseline() as baseline:
        numbers = map(str, (*HD, 1.25 * rig.seconds))
        ms = subprocess.check_output([f"{rig.baseline_program}-caller", baseline.address, *numbers])
    with rig.server(_OFF) as server:
        return _Round(float(ms), rig.load(_by_name(server), *call))


def _load_with_tls(rig: Rig, call: list[str]) -> Load:
    certificate, key = rig.folder / "server.pem", rig.folder / "server.key"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*request, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    with rig.server(_OFF, f"--tls_cert={certificate}", f"--tls_key={key}") as server:
        return rig.load(_by_name(server), f"--server_ca={certificate}", *call)


def whole_flow(rig: Rig) -> Outcome:
    """C++ gets flow-hd's whole result from a server that it knows by name.

    A host's speed drifts and the baseline's depends on its heap, so the middle round counts.
    """
    call = flow_call(rig, HD)
    rounds = sorted((_run_round(rig, call) for _ in range(_ROUNDS)), key=lambda each: each.share)
    middle, secure = rounds[_ROUNDS // 2], _load_with_tls(rig, call)
    with rig.server() as server, server.client() as client:
        flow = client.flow(*frames(*HD))
    loads = [secure, *(each.load for each in rounds)]
    return Outcome(
        [
            describe("Ocula", middle.load),
            describe("with TLS", secure),
            f"{'baseline':<14}median {middle.baseline_ms:.3f} ms, without TLS",
            "each round's share of that: " + ", ".join(f"{each.share:.2f}" for each in rounds),
        ],
        f"at most {_SHARE_OF_BASELINE}",
        met=middle.share <= _SHARE_OF_BASELINE,
        right=is_right_flow(flow, HD) and all(always_gave(load, flow) for load in loads),
    )
