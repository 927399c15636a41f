"""The time that one fetch has left, across its redirects."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from crawler.net.loop_lag import LoopLag

# No server hangs up on a reader that has paused for less than this.
SAFE_WAIT = 1


@dataclass(slots=True)
class Budget:
    seconds: float
    spent: float = 0
    # How much of what was spent went by with our own event loop blocked.
    blocked: float = 0
    # How long the server was kept waiting for our memory, which is not spent.
    waited: float = 0
    _timeout: asyncio.Timeout = field(init=False, repr=False, compare=False)

    @property
    def kept_waiting(self) -> bool:
        return self.waited >= SAFE_WAIT

    @asynccontextmanager
    async def running(self, lag: LoopLag) -> AsyncIterator[None]:
        """Run the clock. Raises TimeoutError when the budget is gone."""
        loop = asyncio.get_running_loop()
        started, blocked_before = loop.time(), lag.blocked
        try:
            async with asyncio.timeout(self.seconds - self.spent) as self._timeout:
                yield
        finally:
            self.spent += loop.time() - started
            self.blocked += lag.blocked - blocked_before

    @contextmanager
    def paused(self, lag: LoopLag) -> Iterator[None]:
        """Stop the clock that is running."""
        loop = asyncio.get_running_loop()
        started, blocked_before, deadline = loop.time(), lag.blocked, self._timeout.when()
        self._timeout.reschedule(None)
        try:
            yield
        finally:
            waited = loop.time() - started
            self._timeout.reschedule(deadline and deadline + waited)
            self.waited += waited
            self.spent -= waited
            self.blocked -= lag.blocked - blocked_before
