"""Passing iteration between an event loop and threads."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")


class DrawnFromLoop(Generic[Item]):
    """An asynchronous iterable as an iterator, for a thread other than the running loop's."""

    def __init__(self, items: AsyncIterable[Item]) -> None:
        self._items = aiter(items)
        self._loop = asyncio.get_running_loop()
        # The loop may start a draw, and then close, before the thread has noted its future.
        self._lock = threading.Lock()
        self._pending: Future[list[Item]] | None = None
        self._closed = False

    def __iter__(self) -> DrawnFromLoop[Item]:
        return self

    def __next__(self) -> Item:
        with self._lock:
            if self._closed:
                raise StopIteration
            pending = self._pending = asyncio.run_coroutine_threadsafe(self._draw(), self._loop)
        try:
            return next(iter(pending.result()))
        except CancelledError:
            raise StopIteration from None

    def close(self) -> None:
        """Ends the iteration, releasing a thread that waits for an item."""
        with self._lock:
            self._closed = True
            if self._pending is not None:
                self._pending.cancel()

    async def _draw(self) -> list[Item]:
        try:
            return [] if self._closed else [await anext(self._items)]
        except StopAsyncIteration:
            return []


async def drawn_on_thread(items: Iterator[Item]) -> AsyncGenerator[Item, None]:
    """A blocking iterator's items, none of which may be None, without blocking the loop."""
    # A thread of its own, since many streams would use up the loop's shared ones.
    thread = ThreadPoolExecutor(1)
    try:
        while (item := await asyncio.wrap_future(thread.submit(next, items, None))) is not None:
            yield item
    finally:
        thread.shutdown(wait=False)
