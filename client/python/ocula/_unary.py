"""Unary calls with their retries, blocking and for asyncio. Clients and collections use them."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from ocula import _forks
from ocula._call import Call, Page, Result
from ocula._chunks import Assembly
from ocula._connection import Connection
from ocula._errors import Error
from ocula._region_pool import WouldBlockError
from ocula._retries import Attempts
from ocula._shared_memory import StagedRequest


class BlockingConnection(Connection):
    def _pages(self, page_at: Callable[[str], Call[Page[Result]]]) -> Iterator[Result]:
        token = ""
        while True:
            page = self._run(page_at(token))
            yield from page.items
            if not (token := page.next_token):
                return

    def _run(self, call: Call[Result]) -> Result:
        attempts = self._attempts_at(call)
        while True:
            try:
                with self._attempt(call, attempts, self._stage(call, attempts)) as outgoing:
                    if not isinstance(outgoing, bytes):
                        return self._decode(call, call.response_type.FromString(outgoing.reply()))
                    with _forks.inside_grpc():
                        channel = self._choose(attempts)
                        answer, is_chunked = self._send(channel, call, outgoing, attempts.timeout)
                        if is_chunked:
                            with Assembly(answer, call.response_type) as assembly:
                                for message in answer:
                                    assembly.add(message)
                    if not is_chunked:
                        return self._decode(call, answer)
                    with assembly.reading() as reply:
                        return self._decode(call, reply)
            except Error as error:
                time.sleep(self._pause_after(error, attempts))


class AsyncConnection(Connection):
    async def _pages(self, page_at: Callable[[str], Call[Page[Result]]]) -> AsyncIterator[Result]:
        token = ""
        while True:
            page = await self._run(page_at(token))
            for item in page.items:
                yield item
            if not (token := page.next_token):
                return

    async def _stage_async(self, call: Call[Any], attempts: Attempts) -> StagedRequest | None:
        try:
            return self._stage(call, attempts, may_block=False)
        except WouldBlockError:
            return await asyncio.to_thread(self._stage, call, attempts)

    async def _run(self, call: Call[Result]) -> Result:
        attempts = self._attempts_at(call)
        while True:
            try:
                staged = await self._stage_async(call, attempts)
                with self._attempt(call, attempts, staged) as outgoing:
                    if not isinstance(outgoing, bytes):
                        reply = call.response_type.FromString(await outgoing.reply_async())
                        return self._decode(call, reply)
                    channel = await self._choose_async(attempts)
                    answer, is_chunked = self._send(channel, call, outgoing, attempts.timeout)
                    if not is_chunked:
                        return self._decode(call, await answer)
                    with Assembly(answer, call.response_type) as assembly:
                        async for message in answer:
                            assembly.add(message)
                        with assembly.reading() as reply:
                            return self._decode(call, reply)
            except Error as error:
                await asyncio.sleep(self._pause_after(error, attempts))
