"""How much shared memory this process can afford. For Linux only."""

from __future__ import annotations

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# Of the memory that the process may use, the part that may be regions.
_SHARE_OF_MEMORY = 8
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def _cgroup_limits() -> Iterator[int]:
    for line in _OWN_CGROUPS.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers not in ("", "memory"):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        # Every ancestor's limit holds too, and a container sees its own at the root.
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):
                yield int((_CGROUPS / controllers / folder / name).read_text())


def may_share(size: int, others: int) -> bool:
    """Whether to make a region of `size` bytes, beside others of so many."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")]
    with suppress(OSError):
        limits += _cgroup_limits()
    if (space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(space)
    return size + others <= min(limits) // _SHARE_OF_MEMORY
