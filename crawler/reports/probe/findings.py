"""What a probe found, and what the schedule would make of it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from crawler.engine.visits import Visit
from crawler.model.outcomes import ErrorClass, Outcome, Succeeded
from crawler.model.state import State
from crawler.policy.schedule import Rules, after_visit, site_cooldown
from crawler.reports.probe.visit import Probed
from crawler.store.preview import News
from crawler.store.records import Row
from crawler.store.tables import PAGES, URLS, rows_of
from crawler.util.jsonable import jsonable
from crawler.util.times import DAY
from crawler.util.urls import hide_password

SAMPLE_SIZE = 5


def findings(
    probed: Probed,
    state: State | None,
    rules: Rules,
    now: datetime,
    compare: Callable[[Sequence[Row]], News],
) -> dict[str, Any]:
    """`state` is None for a stream, which has no schedule."""
    visit, failure = probed.visit, probed.visit.failure
    rows = rows_of(visit, visit.records) if state else []
    records = [row.item for row in rows] if state else visit.records
    news = compare(rows)
    moved_to = None if failure else visit.info.found_at or visit.moved_to
    return {
        "ok": not failure,
        "error": failure and failure.error,
        "detail": visit.detail,
        "phase": failure and failure.phase,
        "requests": [asdict(hop) for hop in probed.hops],
        "not_followed": probed.unfollowed,
        "failed_parts": [
            {"url": hide_password(part.url), "error": why.error, "detail": why.detail}
            for part in probed.failed_parts
            if (why := part.failure)
        ],
        "title": visit.info.title,
        "moved_to": moved_to and hide_password(moved_to),
        "records": len(records),
        "new": news.new if state else None,
        "changed": news.changed if state else None,
        "sample": [jsonable(record) for record in records[:SAMPLE_SIZE]],
        "would_follow": state and _sequel(probed, state, _outcome(visit, rows, news), rules, now),
    }


def _outcome(visit: Visit, rows: Sequence[Row], news: News) -> Outcome:
    is_window = not (rows and rows[0].table in (PAGES, URLS))
    return visit.failure or Succeeded(
        records=None if visit.unchanged else len(rows),
        new=news.new if is_window else news.new + news.changed,
        fresh_for=max(visit.max_age, min(visit.info.ttl or 0, DAY)),
        is_window=is_window,
    )


def _sequel(
    probed: Probed, state: State, outcome: Outcome, rules: Rules, now: datetime
) -> dict[str, Any]:
    after, failure = after_visit(state, outcome, now, rules, chance=0), probed.visit.failure
    cooldown = None
    if any(hop.http_status == 429 for hop in probed.hops):
        is_throttled = failure and failure.error is ErrorClass.THROTTLED
        cooldown = site_cooldown(failure.retry_after if failure and is_throttled else None)
    return {
        "status": after.status,
        "error_count": after.error_count,
        "wait_seconds": (after.next_fetch_at - now).total_seconds(),
        "next_fetch_at": after.next_fetch_at,
        "rule": after.next_rule,
        "site_cooldown_seconds": cooldown,
        # A crawl would first make sure that its own network works.
        "unless_outage": bool(failure and failure.miss),
    }
