"""The Python client's copies of large arrays."""

import weakref

import numpy as np
import pytest

from harness import assert_same
from ocula._copying import copy_all

SHAPES = [(3,), (1, 2_500_001), (2, 1_700_000), (1081, 1919), (701, 1003, 3)]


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
        copy_all([(np.broadcast_to(source, source.shape), source)])
