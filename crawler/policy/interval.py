"""How long a healthy source waits, so that each fetch saves as much delay as any other.

Records that come at a rate r wait r t²/2 in all during a gap t. With a price p on each fetch, the
best gap is the square root of 2p/r. Where r varies, a fetch is due when the records that are likely
to be waiting reach the square root of 2pr: late in a rush, and soon after it.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from crawler.model.config import Polling
from crawler.model.outcomes import Succeeded
from crawler.model.state import State
from crawler.policy.rhythm import EVIDENCE, SLOT, SLOTS, Rhythm
from crawler.util.times import DAY, HOUR, MINUTE

FIRST = HOUR
# The delay, summed over records, that one fetch must save.
PRICE = 80 * MINUTE
JITTER = 0.1
# A feed is fetched before this share of its entries is likely to be new.
WINDOW_SHARE = 0.5
_MOST_GUESSES = 24
_UNITS = ((DAY, "day"), (7 * DAY, "week"), (30 * DAY, "month"))


class Plan(NamedTuple):
    # The wait before any jitter.
    interval: int
    wait: float
    rule: str


def adapt(
    state: State, outcome: Succeeded, now: float, polling: Polling, chance: float
) -> tuple[bytes, Plan]:
    """The source's rhythm after this success, packed, and when to fetch it next."""
    is_known = state.record_count is not None
    last = state.last_success_at.timestamp() if state.last_success_at else None
    last = min(last or now - state.interval_seconds, now)
    if is_known:
        stored = Rhythm.unpack(state.rhythm)
        rhythm = stored or _begin(outcome.earlier_dates, state.interval_seconds, last)
    else:
        carried = None if state.interval_seconds == FIRST else state.interval_seconds
        rhythm = _begin(outcome.new_dates, carried, now)
    new = outcome.new if is_known else 0
    if new:
        rhythm = _learn(rhythm, outcome, last, now)
    window = state.record_count if outcome.records is None else outcome.records
    safe = math.inf
    # An unchanged answer with one record behind it may be a page's.
    if outcome.is_window and window and (window > 1 or outcome.records):
        safe = _safe_gap(rhythm, window, new if state.record_count else 0, now - last, now)
    return rhythm.pack(), _plan(rhythm, outcome.fresh_for, safe, now, polling, chance)


def longest_unread(interval: int) -> float:
    """How long 304s are believed. Then one fetch goes without validators, in case of a fault."""
    return min(max(24 * interval, DAY), 7 * DAY)


def _begin(dates: Iterable[float], interval: int | None, now: float) -> Rhythm:
    """From the dates of a source's records or, failing those, an interval that it has earned."""
    if dates := sorted(date for date in dates if date <= now):
        del dates[: len(dates) // 4]  # a pinned post would make a busy feed look slow
        return Rhythm(dates[0], now).with_records(now, dates)
    if interval:
        return Rhythm.steady(2 * PRICE / interval**2, now - 3 * DAY, now)
    return Rhythm(now, now)


def _learn(rhythm: Rhythm, outcome: Succeeded, last: float, now: float) -> Rhythm:
    """After a fetch that found news. `last` is when the one before it succeeded."""
    gap = max(now - last, 1)
    # A date outside the gap does not say when the record appeared.
    dated = [date for date in outcome.new_dates if last < date <= now]
    undated: float = outcome.new - len(dated)
    if not outcome.is_window:
        # One change may stand for several, and the more so the more were expected.
        expected = rhythm.rate(now) * gap
        dated, undated = [], expected / -math.expm1(-expected)
    parts = min(math.ceil(gap / HOUR), _MOST_GUESSES) if undated else 0
    guessed = [(now - gap * (part + 0.5) / parts, undated / parts) for part in range(parts)]
    return rhythm.with_records(now, dated, guessed)


def _safe_gap(rhythm: Rhythm, window: int, new: int, gap: float, now: float) -> float:
    """For a feed that shows `window` entries, of which `new` came in the `gap` up to now."""
    room = WINDOW_SHARE * window
    usual = max(room, 1) / next(rhythm.rates(now)) if sum(rhythm.hours) > EVIDENCE else math.inf
    return min(usual, gap * room / new) if new >= room else usual


def _plan(
    rhythm: Rhythm, asked: float, safe: float, now: float, polling: Polling, chance: float
) -> Plan:
    """`asked` is the wait that the source asks for, and `chance` a random number from 0 to 1."""
    best = _best_gap(rhythm, PRICE / polling.rate**2, now, polling.longest)
    asked = min(asked, DAY)
    if safe < min(max(best, asked), polling.longest):
        # Records may come and go unseen, which outweighs a request to stay away.
        wanted, rule = safe, "its records come so fast that a slower poll would miss some"
    elif asked > best:
        wanted, rule = asked, "it asks for this wait, through max-age or ttl"
    else:
        wanted, rule = best, _habit(rhythm, now, best)
    interval = min(max(wanted, polling.shortest), polling.longest)
    if interval != wanted or interval == polling.longest:
        bound = "CRAWL_MIN_INTERVAL" if interval > wanted else "CRAWL_MAX_INTERVAL"
        rule += f"; {bound} bounds the wait"
    wait = interval * (1 + JITTER * chance)
    if wait > polling.longest:
        wait = polling.longest * (1 - JITTER * chance)
    elif wanted == best and sum(rhythm.slots) > EVIDENCE and wait > 2 * SLOT:
        # The later digits of `chance` are as good as another.
        near = _after_a_peak(rhythm, now, wait - SLOT / 2) + SLOT * (chance * 1000 % 1)
        wait = min(max(near, asked), polling.longest)
    return Plan(max(1, round(interval)), max(wait, polling.shortest), rule)


def _best_gap(rhythm: Rhythm, price: float, now: float, longest: float) -> float:
    gap, waiting, length = 0.0, 0.0, HOUR - now % HOUR
    for rate in rhythm.rates(now):
        missing = math.sqrt(2 * price * rate) - waiting
        if missing < rate * length or gap >= longest:
            break
        gap, waiting, length = gap + length, waiting + rate * length, HOUR
    return min(gap + max(0, missing) / rate, longest)


def _after_a_peak(rhythm: Rhythm, now: float, wait: float) -> float:
    """A nearby wait that ends just after the minutes at which it tends to publish."""
    ahead, aimed = rhythm.head_starts(), now + wait

    def cost(slot: int) -> float:
        return (slot * SLOT - aimed) ** 2 - wait * ahead[(slot - 1) % SLOTS]

    nearest = round(aimed / SLOT)
    return min(range(nearest - SLOTS // 2, nearest + SLOTS // 2), key=cost) * SLOT - now


def _habit(rhythm: Rhythm, now: float, gap: float) -> str:
    rate = rhythm.rate(now)
    if now - rhythm.since < DAY and not any(rhythm.hours):
        return "it has shown no habit yet"
    counts = ((round(rate * seconds), unit) for seconds, unit in _UNITS)
    if not (often := next((f"{n:,} times a {unit}" for n, unit in counts if n > 1), None)):
        return "it seldom has news"
    habit = f"it has news about {often}"
    coming = list(zip(range(math.ceil(gap / HOUR)), rhythm.rates(now), strict=False))
    share = sum(each for _, each in coming) / (len(coming) * rate) if coming else 1
    if share > 1.3:
        return f"{habit}, and this is a busy time for it"
    return f"{habit}, and this is a quiet time for it" if share < 0.7 else habit
