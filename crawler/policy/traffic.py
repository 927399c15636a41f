"""Whether our own link explains a timeout, and how many fetches at once the link can carry.

Times are seconds on any one clock.
"""

import math
from collections import deque
from itertools import groupby, takewhile
from statistics import median
from typing import NamedTuple

from crawler.util.times import HOUR

# So many requests in a row, on so many sites, that got no answer are a silence of our network.
SILENT_RUN, SILENT_RUN_SITES = 8, 5
# Among sites that were healthy until then, this many in a row will do.
SILENT_HEALTHY_SITES = 2
# A timeout that had got this many bytes was starved. With fewer, its server dripped or hung.
STARVED_FROM = 4096
# The link was full if so many were starved at once, and they had this share of all that came.
STARVED_AT_ONCE, STARVED_SHARE = 3, 0.1
# The concurrency is set so that a starved fetch would take this share of its budget.
AIMED_SHARE = 0.5
GROWTH, GROWTH_PERIOD = 1.25, 10
MOST_TRIES = 4
_NO_LIMIT = 10_000
_MOST_REMEMBERED = 5000


class Transfer(NamedTuple):
    site: str
    began: float
    ended: float
    timed_out: bool = False
    received: int = 0
    # The body's length, if its server told it.
    expected: int | None = None
    was_healthy: bool = False

    @property
    def is_starved(self) -> bool:
        return self.timed_out and self.received >= STARVED_FROM


class _Try(NamedTuple):
    number: int
    transfer: Transfer
    crowd: int


class Traffic:
    def __init__(self, budget: float) -> None:
        self._budget = budget
        self._log: deque[Transfer] = deque(maxlen=_MOST_REMEMBERED)
        self._tries: dict[int, _Try] = {}
        self._limit = math.inf
        self._lowered_at = self._grows_from = -math.inf

    def limit(self, now: float) -> float:
        """How many fetches may run at once. It grows again while none is short of bandwidth."""
        if self._limit < math.inf:
            grown = self._limit * GROWTH ** (
                min(max(0, now - self._grows_from), HOUR) / GROWTH_PERIOD
            )
            return grown if grown < _NO_LIMIT else math.inf
        return math.inf

    def note(self, transfer: Transfer) -> None:
        self._log.append(transfer)
        was_slow = transfer.ended - transfer.began > AIMED_SHARE * self._budget
        if was_slow and transfer.received >= STARVED_FROM and self._limit < math.inf:
            self._limit = self.limit(transfer.ended)
            self._grows_from = transfer.ended + GROWTH_PERIOD

    def forget(self, source_id: int) -> None:
        self._tries.pop(source_id, None)

    def link_explains(self, source_id: int, timeout: Transfer, now: float) -> bool:
        """If so, the limit has been lowered, and the source is to be fetched again."""
        around, before = self._around(timeout), self._tries.get(source_id)
        middle = (timeout.began + timeout.ended) / 2
        crowd = sum(each.began <= middle <= each.ended for each in around)
        starved = [each for each in around if each.is_starved]
        if before and before.transfer.is_starved and 1.5 * crowd <= before.crowd:
            if timeout.received < 1.2 * before.transfer.received:
                # More room brought it no more bytes, so it is slow by itself.
                self._limit *= GROWTH
                return False
            starved = starved or [timeout]
        elif not _fill_the_link(starved, around):
            return False
        if timeout.is_starved and timeout.began >= self._lowered_at:
            got = median(each.received / (each.expected or 2 * each.received) for each in starved)
            self._limit = max(1, min(self.limit(now), crowd * got * AIMED_SHARE))
            self._lowered_at, self._grows_from = now, now + 2 * GROWTH_PERIOD
        return self._try_again(source_id, timeout, crowd, most=MOST_TRIES)

    def silence_explains(self, source_id: int, timeout: Transfer, *, is_witnessed: bool) -> bool:
        """If so, the source is to be fetched again, but only once."""
        # What overlaps the timeout leaves out the quick answers between the earlier hangs.
        since = min((t.began for t in self._around(timeout) if t.timed_out), default=timeout.began)
        span = self._around(timeout._replace(began=since))
        in_order = sorted((t for t in span if t.began >= since), key=lambda t: t.began)
        runs = (list(run) for silent, run in groupby(in_order, lambda t: t.timed_out) if silent)
        is_silence = is_witnessed or any(map(_is_a_silence, runs))
        return is_silence and self._try_again(source_id, timeout, 0, most=2)

    def _try_again(self, source_id: int, timeout: Transfer, crowd: int, *, most: int) -> bool:
        before = self._tries.get(source_id)
        number = before.number + 1 if before else 1
        self._tries[source_id] = _Try(number, timeout, crowd)
        if len(self._tries) > _MOST_REMEMBERED:
            del self._tries[next(iter(self._tries))]  # another worker took it
        return number < most

    def _around(self, timeout: Transfer) -> list[Transfer]:
        later = takewhile(lambda each: each.ended >= timeout.began, reversed(self._log))
        return [each for each in later if each.began < timeout.ended]


def _fill_the_link(starved: list[Transfer], around: list[Transfer]) -> bool:
    return (
        len(starved) >= STARVED_AT_ONCE
        and len({each.site for each in starved}) > 1
        and sum(s.received for s in starved) >= STARVED_SHARE * sum(t.received for t in around)
    )


def _is_a_silence(run: list[Transfer]) -> bool:
    healthy = {each.site for each in run if each.was_healthy and not each.received}
    return len(healthy) >= SILENT_HEALTHY_SITES or (
        len(run) >= SILENT_RUN and len({each.site for each in run}) >= SILENT_RUN_SITES
    )
