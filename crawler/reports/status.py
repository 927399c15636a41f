"""What `status` finds."""

from collections import Counter
from dataclasses import asdict
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from crawler.model.state import Status
from crawler.policy.stalls import Stall, find_stalls
from crawler.reports.parking import parked_by_one_failure
from crawler.store import reports, stream_reports, workers
from crawler.store.database import Connection
from crawler.util.text import counted
from crawler.util.urls import hide_password

TROUBLE_SHOWN = 10
GAPS_SHOWN = 10
STATES = (*map(str, Status), "paused")


def gather(connection: Connection) -> dict[str, Any]:
    spiders: dict[str, dict[str, Any]] = {}
    overdue_since = {}
    for name, group in groupby(reports.census(connection), itemgetter("spider")):
        kinds = list(group)
        spiders[name] = _spider(kinds)
        if since := _earliest(kinds, "oldest_not_resting"):
            overdue_since[name] = since
    unfinished = workers.unfinished(connection)
    now = reports.now(connection)
    stalls = find_stalls(unfinished, overdue_since, now) + [
        Stall(name, f"its last crawl ended in an outage, in which {cause}", is_outage=True)
        for name, cause in workers.ended_in_outage(connection).items()
    ]
    stalls += [
        Stall(name, f"no scrapyd node has this spider, for {counted(count, 'source')}")
        for name, count in reports.abandoned_spiders(connection)
    ]
    troubled = reports.troubled_sources(connection, TROUBLE_SHOWN)
    trouble_count = max((row.pop("total") for row in troubled), default=0)
    return {
        "now": now,
        "healthy": not stalls,
        "stalls": [asdict(stall) for stall in stalls],
        "spiders": spiders,
        "workers": [
            {
                name: getattr(worker, name)
                for name in ("spider", "host", "pid", "reported_at", "stalled")
            }
            for worker in unfinished
            if not worker.is_silent(now)
        ],
        "troubled": trouble_count,
        "most_troubled": _without_passwords(troubled),
        "parked_by_one_failure": parked_by_one_failure(connection),
        "streams": _without_passwords(stream_reports.streams(connection)),
        "latest_gaps": _without_passwords(stream_reports.latest_gaps(connection, GAPS_SHOWN)),
    }


def _spider(kinds: list[dict[str, Any]]) -> dict[str, Any]:
    sources = dict.fromkeys(STATES, 0)
    errors: Counter[str] = Counter()
    for kind in kinds:
        sources[kind["status"]] += kind["count"]
        if kind["last_error"] and kind["status"] != "paused":
            errors[kind["last_error"]] += kind["count"]
    return {
        "sources": sources,
        "errors": errors,
        **{name: sum(kind[name] for kind in kinds) for name in ("due", "resting")},
        **{name: _earliest(kinds, name) for name in ("oldest_due", "next_due")},
    }


def _earliest(kinds: list[dict[str, Any]], name: str) -> datetime | None:
    return min((kind[name] for kind in kinds if kind[name]), default=None)


def _without_passwords(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [row | {"url": hide_password(row["url"])} for row in rows]
