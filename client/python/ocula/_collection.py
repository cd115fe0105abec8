"""Collections of descriptors on the server, for the blocking and asyncio clients."""

from __future__ import annotations

import functools
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any, Concatenate

from ocula import _forks, _wire
from ocula._call import Arguments, Call, Result, document
from ocula._match_results import DamagedImage, ImageInfo, PairMatches
from ocula._operations import collection, verify
from ocula._operations.collection import NamedCollection
from ocula._operations.match_pairs import PairCursor, match_pairs
from ocula._unary import AsyncConnection, BlockingConnection
from ocula.v1.match_pb2 import MatchPairsRequest


class Pairs(PairCursor):
    """The iterator that `Collection.match_pairs` returns."""

    def __init__(self, client: BlockingConnection, request: MatchPairsRequest) -> None:
        super().__init__(request)
        self._client = client

    def __iter__(self) -> Pairs:
        return self

    def __next__(self) -> PairMatches:
        while not self._unread:
            with self._closing_on_error(), self._client._translating_errors(), _forks.inside_grpc():
                if self._responses is None:
                    client = self._client
                    self._call(client._choose(client._new_attempts()), client._caller)
                response = next(self._responses, None)
            if response is None:
                raise StopIteration
            self._take_in(response)
            self._client._publish(_wire.read_report(response.report), stacklevel=2)
        return self._next_unread()


class AsyncPairs(PairCursor):
    """The asynchronous iterator that `AsyncCollection.match_pairs` returns."""

    def __init__(self, client: AsyncConnection, request: MatchPairsRequest) -> None:
        super().__init__(request)
        self._client = client

    def __aiter__(self) -> AsyncPairs:
        return self

    async def __anext__(self) -> PairMatches:
        while not self._unread:
            with self._closing_on_error(), self._client._translating_errors():
                if self._responses is None:
                    client = self._client
                    channel = await client._choose_async(client._new_attempts())
                    self._arriving = aiter(self._call(channel, client._caller))
                response = await anext(self._arriving, None)
            if response is None:
                raise StopAsyncIteration
            self._take_in(response)
            self._client._publish(_wire.read_report(response.report), stacklevel=2)
        return self._next_unread()


def _blocking(
    describe: Callable[Concatenate[str, Arguments], Call[Result]],
) -> Callable[Concatenate[Collection, Arguments], Result]:
    def method(self: Collection, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self.client._run(self.client._describe(describe, self.name, *args, **kwargs))

    document(method, describe, supplied=1)
    return method


def _awaitable(
    describe: Callable[Concatenate[str, Arguments], Call[Result]],
) -> Callable[Concatenate[AsyncCollection, Arguments], Coroutine[Any, Any, Result]]:
    async def method(
        self: AsyncCollection, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await self.client._run(self.client._describe(describe, self.name, *args, **kwargs))

    document(method, describe, supplied=1)
    return method


def _streaming(
    describe: Callable[Concatenate[str, Arguments], MatchPairsRequest],
    iterator: Callable[[Any, MatchPairsRequest], Result],
) -> Callable[Concatenate[Any, Arguments], Result]:
    def method(self: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return iterator(self.client, describe(self.name, *args, **kwargs))

    document(method, describe, supplied=1)
    return method


class Collection(NamedCollection):
    """A durable list of images' descriptors, which `Client.match` takes as `train`.

    It holds only a name, so threads may share it. A write is on disk when it returns. Repeating one
    with the same `request_id` changes nothing more, which makes it safe to retry after a timeout.
    """

    def __init__(self, client: BlockingConnection, name: str) -> None:
        super().__init__(name)
        self.client = client

    add = _blocking(collection.add)
    add_many = _blocking(collection.add_many)
    add_image = _blocking(collection.add_image)
    add_images = _blocking(collection.add_images)
    search = _blocking(verify.search)
    get = _blocking(collection.get)
    remove = _blocking(collection.remove)
    clear = _blocking(collection.clear)
    describe = _blocking(collection.describe)
    delete = _blocking(collection.delete)
    match_pairs = _streaming(match_pairs, Pairs)

    def images(self) -> Iterator[ImageInfo]:
        """Yields every image's index, size and label, in order of index."""
        return self.client._pages(functools.partial(collection.list_images, self.name))

    def check(self) -> list[DamagedImage]:
        """Has the server read every image, and returns those that are damaged."""
        return list(self.client._pages(functools.partial(collection.check, self.name)))


class AsyncCollection(NamedCollection):
    """`Collection` for asyncio: the same calls, awaited or iterated with `async for`."""

    def __init__(self, client: AsyncConnection, name: str) -> None:
        super().__init__(name)
        self.client = client

    add = _awaitable(collection.add)
    add_many = _awaitable(collection.add_many)
    add_image = _awaitable(collection.add_image)
    add_images = _awaitable(collection.add_images)
    search = _awaitable(verify.search)
    get = _awaitable(collection.get)
    remove = _awaitable(collection.remove)
    clear = _awaitable(collection.clear)
    describe = _awaitable(collection.describe)
    delete = _awaitable(collection.delete)
    match_pairs = _streaming(match_pairs, AsyncPairs)

    def images(self) -> AsyncIterator[ImageInfo]:
        """Yields every image's index, size and label, in order of index."""
        return self.client._pages(functools.partial(collection.list_images, self.name))

    async def check(self) -> list[DamagedImage]:
        """Has the server read every image, and returns those that are damaged."""
        pages = self.client._pages(functools.partial(collection.check, self.name))
        return [each async for each in pages]
