"""What parking costs: the real schedule, simulated over publishing times with random failures."""

import argparse
import json
from bisect import bisect_right
from collections import Counter
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from random import Random

from benchmarks.harness.report import table
from crawler.model.outcomes import ErrorClass, Failed, Succeeded
from crawler.model.state import State
from crawler.policy.schedule import Rules, after_visit
from crawler.util.times import DAY

WINDOW = 20
WARM_UP = 30 * DAY
FAILURE_RATES = (0.001, 0.01)
PARK_AFTER = (1, 3)
_TIMEOUT = Failed(ErrorClass.TIMEOUT)
_YEAR_2100 = 4_102_444_800


def simulate(
    times: list[float], start: float, rules: Rules, rate: float, random: Random
) -> Counter[str]:
    """One feed, until each entry has been fetched or has left it. `times` are in order."""
    state = State(next_fetch_at=datetime.fromtimestamp(start, UTC))
    first_scored, passed = bisect_right(times, start + WARM_UP), 0
    counts: Counter[str] = Counter()
    while passed < len(times):
        now = state.next_fetch_at
        if random.random() < rate:
            state = after_visit(state, _TIMEOUT, now, rules, random.random())
            continue
        published = bisect_right(times, now.timestamp())
        oldest_new = max(passed, published - WINDOW)
        counts["lost"] += max(0, oldest_new - max(passed, first_scored))
        found = times[max(oldest_new, first_scored) : published]
        counts["late"] += sum(now.timestamp() - each > 2 * DAY for each in found)
        outcome = Succeeded(records=min(published, WINDOW), new=published - oldest_new)
        state, passed = after_visit(state, outcome, now, rules, random.random()), published
    return counts


def read_times(path: Path) -> list[list[float]]:
    feeds = json.loads(path.read_bytes())
    if not isinstance(feeds, list) or not all(
        isinstance(feed, list) and all(type(t) in (int, float) and 0 < t < _YEAR_2100 for t in feed)
        for feed in feeds
    ):
        raise ValueError(
            "it must be a JSON list with a list of Unix times, in seconds, for each feed"
        )
    return [sorted(feed) for feed in feeds if feed]


def synthetic_times(count: int) -> list[list[float]]:
    """Four months of feeds that publish at random, from once a month to 100 times a day."""
    random, days, start = Random(0), 122, datetime(2025, 1, 1, tzinfo=UTC).timestamp()
    sizes = (round(days * 10 ** random.uniform(-1.5, 2)) for _ in range(count))
    return [sorted(start + random.uniform(0, days * DAY) for _ in range(size)) for size in sizes]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench parking", description=__doc__)
    data = parser.add_mutually_exclusive_group(required=True)
    data.add_argument(
        "--times", type=Path, metavar="FILE", help="JSON: a list of Unix times a feed"
    )
    data.add_argument("--synthetic", type=int, metavar="N", help="make up N feeds, from a seed")
    parser.add_argument("--seeds", type=int, default=10, help="runs of each case (default: 10)")
    options = parser.parse_args()
    try:
        feeds = read_times(options.times) if options.times else synthetic_times(options.synthetic)
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {options.times}: {error}")
    start = min((feed[0] for feed in feeds), default=0)
    if not (entries := sum(time > start + WARM_UP for feed in feeds for time in feed)):
        parser.error(
            f"there is no entry after the first {WARM_UP // DAY} days, which are not scored"
        )
    if options.seeds < 1:
        parser.error("--seeds must be 1 or more")

    def row(rate: float, park_after: int) -> list[object]:
        rules, runs = Rules(park_after=park_after), []
        for random in map(Random, range(options.seeds if rate else 1)):
            runs.append(sum((simulate(f, start, rules, rate, random) for f in feeds), Counter()))
        lost, late = ([run[name] / entries for run in runs] for name in ("lost", "late"))
        means = (f"{sum(shares) / len(runs):.1%}" for shares in (lost, late))
        return [f"{rate:.1%}", park_after, *means, f"{min(lost):.1%} to {max(lost):.1%}"]

    kind = f"feeds of {options.times.name}" if options.times else "synthetic feeds"
    print(f"\n# Parking: {len(feeds):,} {kind}, {entries:,} entries scored")
    table(
        [
            "Fetches that fail",
            "CRAWL_PARK_AFTER",
            "Lost",
            "Over 2 days late",
            "Lost, range of runs",
        ],
        (row(*case) for case in [(0, 1), *product(FAILURE_RATES, PARK_AFTER)]),
    )


if __name__ == "__main__":
    main()
