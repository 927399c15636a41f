"""Counts committed visits into Scrapy's stats, and keeps a few examples for the summary."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from scrapy.crawler import Crawler

from crawler.engine.visits import Receipt, Visit
from crawler.engine.wiring import Shared, step_committed, visits_committed
from crawler.model.outcomes import UNCOUNTED, ErrorClass
from crawler.model.state import State, Status
from crawler.util.times import iso_time

logger = logging.getLogger(__name__)

EXAMPLES = 3


@dataclass
class FailureGroup:
    """The sources that failed with one class and now have one status."""

    error: str
    status: str
    soonest: datetime
    latest: datetime
    count: int = 0
    examples: list[tuple[str, str]] = field(default_factory=list)


class Tally(Shared):
    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        # `local` failures that had nothing to do with their source.
        self.machine_failures = 0
        self.failures: dict[tuple[str, str], FailureGroup] = {}
        crawler.signals.connect(self._count, visits_committed)
        crawler.signals.connect(self._count_step, step_committed)

    def __getitem__(self, stat: str) -> int:
        value: int = self._stats.get_value(stat, 0)
        return value

    def failures_by_class(self) -> dict[str, int]:
        return {str(error): n for error in ErrorClass if (n := self[f"sources/failed/{error}"])}

    def _count_step(self, receipt: Receipt) -> None:
        self._stats.inc_value("parts/fetched")
        self._count_records(receipt)

    def _count_records(self, receipt: Receipt) -> None:
        self._stats.inc_value("records/new", receipt.new)
        self._stats.inc_value("records/changed", len(receipt.fresh) - receipt.new)

    def _count(self, receipts: Iterable[Receipt]) -> None:
        for receipt in receipts:
            visit, state = receipt.visit, receipt.state
            self._count_records(receipt)
            if state is None:
                self._stats.inc_value("sources/released")
                level = logging.DEBUG if visit.released else logging.INFO
                logger.log(level, "source %d: no longer ours, so no outcome", visit.source.id)
                continue
            self._stats.inc_value("sources/fetched")
            if state.last_error:
                self._count_failure(visit, state, state.last_error)
            elif visit.unchanged:
                self._stats.inc_value("sources/unchanged")
            elif visit.problem_count:
                self._stats.inc_value("sources/incomplete")
                logger.warning("source %d: %s", visit.source.id, visit.detail)
            logger.debug(
                "source %d: %s, %s, next due %s",
                visit.source.id,
                f"{state.last_error} ({visit.detail})"
                if state.last_error
                else f"{receipt.new} new",
                state.status,
                iso_time(state.next_fetch_at),
            )

    def _count_failure(self, visit: Visit, state: State, error: str) -> None:
        self._stats.inc_value("sources/failed")
        self._stats.inc_value(f"sources/failed/{error}")
        if error == ErrorClass.LOCAL and visit.failure and not visit.failure.sticky:
            self.machine_failures += 1
        is_counted = error not in UNCOUNTED
        if is_counted and state.status in (Status.PARKED, Status.DEAD):
            self._stats.inc_value("sources/parked")
        status, due = state.status if is_counted else "not counted", state.next_fetch_at
        group = self.failures.setdefault((error, status), FailureGroup(error, status, due, due))
        group.count += 1
        group.soonest, group.latest = min(group.soonest, due), max(group.latest, due)
        if len(group.examples) < EXAMPLES:
            group.examples.append((visit.source.url, visit.detail or ""))
