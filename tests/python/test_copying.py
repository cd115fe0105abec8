"""The Python client's copies of large arrays."""

import queue
import subprocess
import sys
import weakref

import numpy as np
import pytest

from harness import assert_same
from ocula._parallel import copy_all

SHAPES = [(3,), (1, 2_500_001), (2, 1_700_000), (1081, 1919), (701, 1003, 3)]


@pytest.fixture(autouse=True, params=[0.0, 0.001])
def with_few_and_many_cores(request, monkeypatch):
    monkeypatch.setattr("ocula._parallel._SECONDS_LEFT_TO_HELPERS", request.param)


def test_callers_share_the_helpers(random, pool):
    sources = [random.integers(1, 256, shape, np.uint8)[::-1] for shape in SHAPES]

    def copy(count):
        targets = [np.zeros_like(source) for source in sources[:count]]
        copy_all(list(zip(targets, sources, strict=False)))
        return [target.copy() for target in targets]

    for targets in pool.map(copy, [0, 1, 2, 3, 4, 5] * 4):
        for target, source in zip(targets, sources, strict=False):
            assert_same(target, source)


def test_no_helper_keeps_a_source():
    for _ in range(20):
        source = np.ones(5_000_000, np.uint8)
        alive = weakref.ref(source)
        copy_all([(np.empty_like(source), source)])
        del source
        assert alive() is None


def test_a_failure_reaches_the_caller():
    source = np.ones(5_000_000, np.uint8)
    with pytest.raises(ValueError, match="read-only"):
        copy_all([(np.broadcast_to(source, source.shape), ~source)])


def test_a_caller_does_not_depend_on_helpers(monkeypatch):
    monkeypatch.setattr("ocula._parallel._requests", lambda _: queue.SimpleQueue())
    source, target = np.ones(5_000_000, np.uint8), np.zeros(5_000_000, np.uint8)
    copy_all([(target, source)])
    assert_same(target, source)


FORKING = """
import os, sys, threading
import numpy as np
from ocula._parallel import copy_all

def count_helpers_after_a_copy():
    source = np.ones(5_000_000, np.uint8)
    copy_all([(np.empty_like(source), source)])
    return sum(thread.name == "ocula-copy" for thread in threading.enumerate())

print(count_helpers_after_a_copy(), flush=True)
if os.fork() == 0:
    print(count_helpers_after_a_copy(), flush=True)
    os._exit(0)
os.wait()
"""


def test_a_forked_child_gets_helpers_of_its_own():
    output = subprocess.check_output([sys.executable, "-c", FORKING], timeout=60)
    in_parent, in_child = map(int, output.split())
    assert in_child == in_parent > 0
