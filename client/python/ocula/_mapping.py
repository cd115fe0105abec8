"""The view of a region through which its arrays are given to the caller."""

from __future__ import annotations

import ctypes
import mmap
import os
import weakref
from typing import Any

_MAP_FIXED = 0x10
_MAP_FAILED = ctypes.c_void_p(-1).value

# Python's own mmap cannot replace a mapping in place.
_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_void_p
_libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
_libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]


def _map(address: int | None, size: int, flags: int, file: int) -> int:
    mapped: int = _libc.mmap(address, size, mmap.PROT_READ | mmap.PROT_WRITE, flags, file, 0)
    if mapped == _MAP_FAILED:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return mapped


class Mapping:
    """A whole file, mapped for as long as this lives.

    It is shared until a fork, and from then on copied on write, as ordinary memory is. Its pages
    still show the file until they are written, so the ranges that were in use must never be reused.
    """

    def __init__(self, file: int, size: int) -> None:
        self.address = _map(None, size, mmap.MAP_SHARED, file)
        self.buffer: Any = (ctypes.c_ubyte * size).from_address(self.address)
        self.is_shared = True
        self._size = size
        # Arrays may be used by whatever runs at exit.
        weakref.finalize(self, _libc.munmap, self.address, size).atexit = False

    def make_private(self, file: int) -> None:
        """Nothing is copied, and other threads may go on using the memory meanwhile."""
        self.is_shared = False
        _map(self.address, self._size, mmap.MAP_PRIVATE | _MAP_FIXED, file)
