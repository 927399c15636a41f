"""When a quiet crawler is stalled, and when it is merely idle."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from crawler.util.times import rough_duration

LONG_OVERDUE = timedelta(minutes=30)
MISSED_BEATS = 3
NO_OUTCOME = "work is due and no outcome was recorded"
NOTHING_READ = "listings show fresh comments and no read by id returns any"


@dataclass(frozen=True, slots=True, kw_only=True)
class WorkerReport:
    """A crawl that has not said that it finished."""

    id: int
    spider: str
    host: str
    pid: int
    interval_seconds: float
    reported_at: datetime
    stalled: bool
    # A later crawl of the same spider has reported.
    has_successor: bool
    stall_reason: str | None = None
    outage: str | None = None

    def is_silent(self, now: datetime) -> bool:
        return (now - self.reported_at).total_seconds() > MISSED_BEATS * self.interval_seconds


@dataclass(frozen=True, slots=True)
class Stall:
    spider: str
    reason: str
    is_outage: bool = False


def beat_is_stalled(*, had_work: bool, has_work: bool, outcomes: int) -> bool:
    """Work that fell due during the interval has not yet had its chance."""
    return had_work and has_work and not outcomes


@dataclass(frozen=True, slots=True, kw_only=True)
class StreamProgress:
    """One reader's state. Neither duration counts the wait for a rate limit."""

    # Seconds spent so far on a step that has not been committed.
    busy_for: float = 0
    # Seconds since a listing showed fresh comments, if no read by id has returned any since.
    unread_for: float = 0
    behind_ids: int = 0
    read_until: float | None = None


def stream_stall(progress: StreamProgress, interval: float) -> str | None:
    """Why it is stalled. As for any work, it gets one whole interval first."""
    if progress.unread_for >= interval:
        return NOTHING_READ
    return NO_OUTCOME if progress.busy_for >= interval else None


def find_stalls(
    workers: Iterable[WorkerReport], overdue_since: Mapping[str, datetime], now: datetime
) -> list[Stall]:
    """`overdue_since` is, for each spider, when its oldest source fell due, resting sites aside."""
    stalls = []
    running = set()
    for worker in workers:
        name = f"the worker with pid {worker.pid} on {worker.host}"
        if not worker.is_silent(now):
            running.add(worker.spider)
            if worker.outage:
                reason = f"{name} reports an outage, in which {worker.outage}"
                stalls.append(Stall(worker.spider, reason, is_outage=True))
            elif worker.stalled and worker.stall_reason not in (None, NO_OUTCOME):
                stalls.append(Stall(worker.spider, f"{name} reports that {worker.stall_reason}"))
            elif worker.stalled:
                stalls.append(Stall(worker.spider, f"{name} has work due and records no outcome"))
        elif not worker.has_successor:
            silence = rough_duration((now - worker.reported_at).total_seconds())
            reason = f"{name} stopped reporting {silence} ago without finishing"
            stalls.append(Stall(worker.spider, reason))
    for spider, since in overdue_since.items():
        if spider not in running and now - since > LONG_OVERDUE:
            late = rough_duration((now - since).total_seconds())
            stalls.append(Stall(spider, f"work is {late} overdue and no worker has it"))
    return stalls
