"""What one caller waits while another takes all that it can, on the server at $OCULA_SERVER."""

from __future__ import annotations

import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

import ocula
from bench.workload import frames

Work = Callable[[ocula.Client], object]


@contextmanager
def _repeating(work: Work, count: int) -> Iterator[None]:
    """One client's threads do the work, over and over."""

    def repeat() -> None:
        with suppress(ocula.Error):
            while True:
                work(greedy)

    with ocula.Client() as greedy:
        threads = [threading.Thread(target=repeat) for _ in range(count)]
        for thread in threads:
            thread.start()
        time.sleep(1.5)
        yield
        assert all(thread.is_alive() for thread in threads), "the greedy caller was refused"
    for thread in threads:
        thread.join()
    time.sleep(0.5)


def _milliseconds(work: Work, client: ocula.Client) -> str:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        work(client)
        times.append(1000 * (time.perf_counter() - start))
        time.sleep(0.03)
    return f"{statistics.median(times):7.1f} ({max(times):6.1f})"


def main() -> None:
    """Prints each median, and the slowest in brackets."""
    random = np.random.default_rng(0)
    small, large = frames(1280, 720), frames(1920, 1080)
    scan, element = frames(3840, 2160)[0], ocula.ellipse(601)
    rows = random.random((20_000, 128), np.float32)
    modest: list[Work] = [lambda c: c.flow(*small), lambda c: c.match(rows[:10], rows[:100])]
    greedy: dict[str, tuple[Work, int]] = {
        "2 long erosions": (lambda c: c.morphology(scan, "erode", element, iterations=40), 2),
        "64 flows": (lambda c: c.flow(*large, grid=8), 64),
        "16 match_pairs": (lambda c: list(c.collection("fairness").match_pairs(ratio=0.5)), 16),
        "128 searches": (lambda c: c.match(rows[:2000], c.collection("fairness")), 128),
    }
    with ocula.Client() as client:
        client.wait_until_ready()
        gallery = client.create_collection("fairness")
        try:
            gallery.add_many(np.split(rows, 20))
            client.morphology(scan[:300, :300], "erode", element)
            for work in modest:
                work(client)
            print(
                client.info().devices[0].name,
                "\nBeside            720p flow, ms    10x100 match, ms",
            )
            print(f"{'nothing':16}", *(_milliseconds(work, client) for work in modest))
            for name, load in greedy.items():
                with _repeating(*load):
                    print(f"{name:16}", *(_milliseconds(work, client) for work in modest))
        finally:
            gallery.delete()


if __name__ == "__main__":
    main()
