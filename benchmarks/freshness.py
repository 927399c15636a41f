"""Delay for each fetch spent: the real schedule, simulated over publishing times.

A feed shows its latest 20 entries, and is first fetched at the midnight (UTC) before the earliest
entry of all. The last 92 of 122 days are scored. CRAWL_POLL_RATE, CRAWL_MIN_INTERVAL and
CRAWL_MAX_INTERVAL are read from the environment.
"""

import argparse
import json
from bisect import bisect_right
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path
from random import Random

from scrapy.settings import Settings

from benchmarks.harness import traces
from benchmarks.harness.report import table
from crawler.errors import RevisitError
from crawler.model.config import Config
from crawler.policy.schedule import Rules
from crawler.util.times import DAY, HOUR, MINUTE

WEEK = 7 * DAY
Polls = list[list[float]]


def like_miniflux(times: list[float], now: float) -> Iterator[float]:
    """Its `entry_frequency` rule: a week over last week's entries, from 5 min to a day."""
    seen: list[float] = []
    passed = 0
    while True:
        yield now
        published = bisect_right(times, now)
        seen += times[max(passed, published - traces.WINDOW) : published]
        passed, lately = published, len(seen) - bisect_right(seen, now - WEEK)
        now += min(max(WEEK / lately, 5 * MINUTE), DAY) if lately else DAY


def score(feeds: list[list[float]], polls: Polls, start: float) -> list[str]:
    since = start + traces.WARM_UP
    spent = sum(time >= since for each in polls for time in each)
    a_day = spent / len(feeds) / (traces.DAYS - traces.WARM_UP / DAY)
    delays = [
        delay
        for times, each in zip(feeds, polls, strict=True)
        for delay in traces.delays(times, iter(each), since)
    ]
    found = [delay for delay in delays if delay is not None]
    minutes = sum(found) / max(len(found), 1) / MINUTE
    missed = delays.count(None) / max(len(delays), 1)
    return [f"{a_day:.2f}", f"{minutes:.1f}", f"{a_day * minutes:.0f}", f"{missed:.3%}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench freshness", description=__doc__)
    parser.add_argument(
        "--traces", type=Path, metavar="FILE", help="JSON: an array of Unix times for each feed"
    )
    parser.add_argument("--polls", type=Path, metavar="OUT", help="gets each feed's fetch times")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    settings = Settings()
    settings.setmodule("crawler.settings")
    try:
        rules = Rules(polling=Config.from_settings(settings).polling)
        feeds = traces.read_traces(options.traces) if options.traces else traces.made_up_traces(50)
    except RevisitError as error:
        parser.error(str(error))
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {options.traces}: {error}")
    if not any(feeds):
        parser.error(f"{options.traces} holds no entries")
    start, random = traces.first_midnight(feeds), Random(options.seed)

    def within(polls: Iterator[float]) -> list[float]:
        return list(takewhile(lambda time: time < start + traces.DAYS * DAY, polls))

    polls = {
        "revisit": [within(traces.fetches(times, start, rules, random)) for times in feeds],
        "every hour": [within(count(start, HOUR))] * len(feeds),
        "Miniflux's rule": [within(like_miniflux(times, start)) for times in feeds],
    }
    if options.polls:
        try:
            options.polls.write_text(json.dumps(polls["revisit"]))
        except OSError as error:
            parser.error(f"cannot write {options.polls}: {error.strerror}")
    kind = f"feeds of {options.traces.name}" if options.traces else "made-up feeds"
    print(f"\n# Freshness: {len(feeds):,} {kind}, CRAWL_POLL_RATE={rules.polling.rate:g}")
    table(
        ("Schedule", "Fetches a day", "Mean delay, min", "Product", "Missed"),
        ([name, *score(feeds, each, start)] for name, each in polls.items()),
    )


if __name__ == "__main__":
    main()
