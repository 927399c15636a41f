"""What parking costs: the real schedule, simulated over publishing times with random failures."""

import argparse
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random

from benchmarks.harness import traces
from benchmarks.harness.report import table
from benchmarks.harness.traces import WARM_UP
from crawler.policy.schedule import Rules
from crawler.util.times import DAY

FAILURE_RATES = (0.001, 0.01)
PARK_AFTER = (1, 3)


def simulate(
    times: list[float], start: float, rules: Rules, rate: float, random: Random
) -> Counter[str]:
    """One feed, until each entry has been fetched or has left it. `times` are in order."""
    polls = traces.fetches(times, start, rules, random, rate)
    delays = traces.delays(times, polls, start + WARM_UP)
    return Counter(lost=delays.count(None), late=sum((each or 0) > 2 * DAY for each in delays))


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
        feeds = (
            traces.read_traces(options.times)
            if options.times
            else traces.made_up_traces(options.synthetic)
        )
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {options.times}: {error}")
    start = traces.first_midnight(feeds)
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
