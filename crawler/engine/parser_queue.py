"""Runs parsers so that the fetches in flight keep moving, and the store keeps up."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

LARGE_BODY = 256 * 1024
MOST_UNSTORED = 40_000


class ParserQueue:
    """Quick parsers take turns on the event loop, which polls its sockets between them.

    A thread would cost more than it saves, so only slow ones get one, and one at a time.
    """

    def __init__(self) -> None:
        self._quick = asyncio.Lock()
        self._slow = asyncio.Lock()
        self._unstored = 0
        self._stored = asyncio.Event()

    async def run(self, parse: Callable[[], T], *, slow: bool) -> T:
        async with self._slow if slow else self._quick:
            while self._unstored > MOST_UNSTORED:
                self._stored.clear()
                await self._stored.wait()
            if slow:
                return await asyncio.to_thread(parse)
            await asyncio.sleep(0)
            return parse()

    @contextmanager
    def storing(self, records: int) -> Iterator[None]:
        """Records take far more memory than their bodies, so parsing waits while many are here."""
        self._unstored += records
        try:
            yield
        finally:
            self._unstored -= records
            self._stored.set()
