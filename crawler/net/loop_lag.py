"""Measures how long the event loop is blocked, since that looks exactly like a slow server."""

import asyncio
import time

TICK = 0.05
# Shorter delays are the ordinary cost of a busy loop.
BLOCKED_AFTER = 0.1


class LoopLag:
    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None
        self._expected = 0.0
        self._blocked = 0.0
        self._worst = 0.0

    def start(self) -> None:
        self._expected = time.monotonic() + TICK
        self._timer = asyncio.get_running_loop().call_later(TICK, self._tick)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    @property
    def blocked(self) -> float:
        """Seconds blocked since the start, a block that has only just ended included."""
        lateness = self._lateness()
        return self._blocked + (lateness if lateness > BLOCKED_AFTER else 0)

    def take_worst(self) -> float:
        """The longest delay since the last call."""
        worst, self._worst = max(self._worst, self._lateness()), 0.0
        return worst

    def _lateness(self) -> float:
        return time.monotonic() - self._expected if self._timer else 0

    def _tick(self) -> None:
        self._blocked = self.blocked
        self._worst = max(self._worst, self._lateness())
        self.start()
