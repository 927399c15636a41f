import pytest

from crawler.model.outcomes import Succeeded
from crawler.policy.interval import adapt, spread

HOUR, DAY = 3600, 86400
CASES = {
    "the first read is no evidence": (1, None, Succeeded(20, 20), 1),
    "nothing new": (4, 20, Succeeded(20, 0), 5),
    "unchanged": (4, 20, Succeeded(), 5),
    "never above a day": (23, 20, Succeeded(), 24),
    "one new": (4, 20, Succeeded(20, 1), 3),
    "many new": (4, 20, Succeeded(20, 10), 2.1),
    "not under an hour while one entry is shared": (1, 20, Succeeded(20, 19), 1),
    "no entry shared": (1, 20, Succeeded(20, 20), 0.5),
    "never under a quarter": (0.25, 20, Succeeded(20, 20), 0.25),
    "a first entry in an empty feed is no overflow": (1, 0, Succeeded(1, 1), 1),
    "stays quick while half is new": (0.25, 20, Succeeded(20, 10), 0.25),
    "back to an hour once it calms": (0.25, 20, Succeeded(20, 9), 1),
    "max-age or ttl": (1, 20, Succeeded(20, 1, 6 * HOUR), 6),
    "max-age on the first read": (1, None, Succeeded(20, 20, 6 * HOUR), 6),
    "a short max-age does not hurry us": (4, 20, Succeeded(20, 0, 60), 5),
    "a long one is cut to a day": (1, 20, Succeeded(20, 0, 365 * DAY), 24),
    "overflow outweighs max-age": (6, 20, Succeeded(20, 20, 6 * HOUR), 3),
}


@pytest.mark.parametrize(("hours", "before", "outcome", "expected"), CASES.values(), ids=CASES)
def test_adapt(hours, before, outcome, expected):
    assert adapt(int(hours * HOUR), before, outcome) == round(expected * HOUR)


@pytest.mark.parametrize("gap", [6 * HOUR, 12 * HOUR, DAY])
def test_the_interval_settles_near_half_of_a_steady_rhythm(gap):
    interval, clock, intervals = HOUR, 0, []
    for _ in range(300):
        new = (clock + interval) // gap - clock // gap
        clock += interval
        interval = adapt(interval, 20, Succeeded(20, new))
        intervals.append(interval)
    assert 0.3 * gap < min(intervals[50:]) < max(intervals[50:]) < 0.7 * gap


@pytest.mark.parametrize(
    ("interval", "chance", "wait"),
    [(HOUR, 0, HOUR), (HOUR, 1, 1.1 * HOUR), (DAY, 0, DAY), (DAY, 1, 0.9 * DAY)],
)
def test_jitter_stays_within_the_bounds(interval, chance, wait):
    assert spread(interval, chance) == pytest.approx(wait)
