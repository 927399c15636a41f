"""Stalls that no heartbeat tells of, because no worker was there to send one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from crawler.policy.stalls import LONG_OVERDUE, MISSED_BEATS
from crawler.store.database import Row


class Silence(NamedTuple):
    spider: str
    start: datetime
    end: datetime


def past(work: Sequence[Row], lost: Iterable[Row], since: datetime) -> Iterator[Silence]:
    yield from _between_slots(work, since)
    # These two may begin and end within one slot.
    yield from (Silence(row["spider"], row["reported_at"], row["missed_at"]) for row in lost)
    for row in work:
        if row["was_frozen"]:
            yield Silence(row["spider"], row["first_beat"], row["last_beat"])


def _between_slots(work: Iterable[Row], since: datetime) -> Iterator[Silence]:
    """Gaps between a spider's heartbeats in which a worker was lost, or work was long overdue."""
    for spider, slots in groupby(
        sorted(work, key=itemgetter("spider", "slot")), itemgetter("spider")
    ):
        last, was_lost = since, False
        for slot in slots:
            first = slot["first_beat"]
            if (first - last).total_seconds() > MISSED_BEATS * slot["interval_seconds"]:
                late = first - timedelta(seconds=slot["overdue_seconds"]) + LONG_OVERDUE
                if (start := last if was_lost else max(last, late)) < first:
                    yield Silence(spider, start, first)
            last, was_lost = slot["last_beat"], slot["more_were_due"]


def present(state: Mapping[str, Any], workers: Sequence[Row]) -> Iterator[Silence]:
    """Those of `status`, each from when it began."""
    now, running = state["now"], {worker["spider"] for worker in state["workers"]}
    for spider in {stall["spider"] for stall in state["stalls"]} - running:
        starts = [worker["reported_at"] for worker in workers if worker["spider"] == spider]
        if due := state["spiders"].get(spider, {}).get("oldest_due"):
            starts.append(due + LONG_OVERDUE)
        yield Silence(spider, min([now, *starts]), now)
