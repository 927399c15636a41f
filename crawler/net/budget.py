"""The time that one fetch has left, across its redirects."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from crawler.net.loop_lag import LoopLag


@dataclass(slots=True)
class Budget:
    seconds: float
    spent: float = 0
    # How much of what was spent went by with our own event loop blocked.
    blocked: float = 0

    @asynccontextmanager
    async def running(self, lag: LoopLag) -> AsyncIterator[None]:
        """Run the clock. Raises TimeoutError when the budget is gone."""
        loop = asyncio.get_running_loop()
        started, blocked_before = loop.time(), lag.blocked
        try:
            async with asyncio.timeout(self.seconds - self.spent):
                yield
        finally:
            self.spent += loop.time() - started
            self.blocked += lag.blocked - blocked_before
