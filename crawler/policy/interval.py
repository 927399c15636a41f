"""How often to poll a healthy source."""

from crawler.model.outcomes import Succeeded
from crawler.util.times import DAY, HOUR, MINUTE

SHORTEST = HOUR
LONGEST = DAY
SHORTEST_WHEN_OVERFLOWING = 15 * MINUTE
QUIET_GROWTH = 1.25
JITTER = 0.1


def adapt(interval: int, records_before: int | None, outcome: Succeeded) -> int:
    """The next interval. It settles at about half the time between a source's new records.

    `records_before` is how many the source held when it was last read; None if it never was.
    """
    if records_before is None:
        wanted = float(interval)
    elif not outcome.new:
        wanted = interval * QUIET_GROWTH
    elif outcome.is_window and records_before and outcome.new == outcome.records:
        # Records may have come and gone unseen, which outweighs a request to stay away.
        return max(SHORTEST_WHEN_OVERFLOWING, min(interval, LONGEST) // 2)
    elif outcome.is_window and interval < SHORTEST and 2 * outcome.new >= (outcome.records or 0):
        # Any slower and it would overflow again.
        return max(SHORTEST_WHEN_OVERFLOWING, interval)
    else:
        wanted = (interval + interval / (2 * outcome.new)) / 2
    return round(min(max(wanted, outcome.fresh_for, SHORTEST), LONGEST))


def longest_unread(interval: int) -> float:
    """How long 304s are believed. Then one fetch goes without validators, in case of a fault."""
    return min(max(24 * interval, DAY), 7 * DAY)


def spread(interval: int, chance: float) -> float:
    """The wait for `interval`, jittered by `chance` (0 to 1) so that imports drift apart."""
    longer = interval * (1 + JITTER * chance)
    return longer if longer <= LONGEST else LONGEST * (1 - JITTER * chance)
