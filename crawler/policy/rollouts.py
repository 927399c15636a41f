"""How long a source waits when no node has its spider."""

from crawler.util.times import MINUTE

MISS_WAIT = 2 * MINUTE
# Half an hour of misses: this is no rollout, the spider is gone.
MISSES_TO_SLOW = 15


def after_miss(misses: int, interval: int) -> tuple[int, str]:
    """The wait and the rule behind it. `misses` is how many in a row, this one included."""
    if misses < MISSES_TO_SLOW:
        return MISS_WAIT, "no node has its spider yet, so it is tried again in 2 minutes"
    rule = f"no node had its spider {MISSES_TO_SLOW} times in a row, so it waits its interval"
    return max(interval, MISS_WAIT), rule
