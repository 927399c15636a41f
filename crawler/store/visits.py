"""Committing visits: records, validators and the next due time, in one transaction."""

import json
import random
from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from psycopg.rows import dict_row

from crawler.engine.visits import Receipt, Visit
from crawler.model.outcomes import UNCOUNTED, Outcome, Succeeded
from crawler.model.state import State
from crawler.policy.schedule import Rules, after_visit
from crawler.sources import Validators
from crawler.store import parts, records
from crawler.store.database import Connection
from crawler.store.tables import PAGES, URLS, rows_of
from crawler.util.text import storable
from crawler.util.times import DAY
from crawler.util.urls import site_of

LONGEST_TITLE = 1000

_STATE = tuple(field.name for field in fields(State))
_WRITTEN = (
    *(name for name in _STATE if name not in ("pinned", "exempt")),
    *("title", "ttl_seconds", "etag", "last_modified", "body_hash", "lost_leases"),
    *("last_detail", "last_fetched_at", "last_success_at"),
    *("read_at", "fetch_url", "discovered", "site", "render_error"),
)

# The lease is the fence: a worker that lost it finds no row, and so writes nothing.
_LOCK = f"""
    SELECT id, url, pinned, exempt, {", ".join(_WRITTEN)}, now() FROM sources
    WHERE id = ANY (%s) AND lease_owner = %s
    FOR NO KEY UPDATE SKIP LOCKED"""

_LOOK_AT = "SELECT id, lease_owner, last_fetched_at FROM sources WHERE id = ANY (%s)"

_UPDATE = f"""
    UPDATE sources
    SET {", ".join(f"{name} = given.{name}" for name in _WRITTEN)},
        lease_owner = NULL, lease_until = NULL
    FROM json_populate_recordset(NULL::sources, %s) AS given
    WHERE sources.id = given.id"""

_REMEMBER = """COPY attempts (source_id, attempted_at, error, detail, phase, http_status, seconds,
                              status, new_records) FROM STDIN"""


def commit_visits(
    connection: Connection, worker: int, visits: Sequence[Visit], rules: Rules
) -> dict[Visit, Receipt]:
    """Safe to call again after an error. A visit whose row somebody has locked gets no receipt."""
    rows = {v: rows_of(v, v.records, backfill=v.source.is_unread) for v in visits}
    for visit in visits:
        visit.records = [row.item for row in rows[visit]]  # so that no problem is noted twice
    with connection.transaction(), connection.cursor(row_factory=dict_row) as cursor:
        cursor.execute(_LOCK, [[visit.source.id for visit in visits], worker])
        sources = {source["id"]: source for source in cursor}
        receipts = _explain(connection, worker, [v for v in visits if v.source.id not in sources])
        if not sources:
            return receipts
        now = next(iter(sources.values()))["now"]
        ours = [visit for visit in visits if visit.source.id in sources]
        records.write(connection, (row for visit in ours for row in rows[visit]), now)
        for visit in ours:
            state = _apply(sources[visit.source.id], visit, rows[visit], now, rules)
            receipts[visit] = Receipt.of(visit, rows[visit], now, state)
            visit.last_attempt = now, receipts[visit]
        cursor.execute(_UPDATE, [json.dumps(list(sources.values()), default=_as_sql_text)])
        _remember(connection, [receipts[visit] for visit in ours], now)
        _settle_parts(connection, ours)
    return receipts


def _explain(connection: Connection, worker: int, visits: Sequence[Visit]) -> dict[Visit, Receipt]:
    """Receipts for those of `visits` whose sources are no longer leased to us."""
    if not visits:
        return {}
    found = connection.execute(_LOOK_AT, [[visit.source.id for visit in visits]])
    sources = {id_: (owner, fetched_at) for id_, owner, fetched_at in found}
    receipts = {}
    for visit in visits:
        owner, fetched_at = sources.get(visit.source.id, (None, None))
        if visit.last_attempt and visit.last_attempt[0] == fetched_at:
            # It did commit, and the connection broke before we were told.
            receipts[visit] = visit.last_attempt[1]
        elif owner != worker:
            receipts[visit] = Receipt(visit)
    return receipts


def _remember(connection: Connection, receipts: Sequence[Receipt], now: datetime) -> None:
    with connection.cursor() as cursor, cursor.copy(_REMEMBER) as copy:
        for receipt in receipts:
            visit, state = receipt.visit, receipt.state
            if state:
                cause = state.last_error, visit.detail, visit.failure and visit.failure.phase
                result = state.status, receipt.new + visit.stepped_new
                answer = visit.http_status, visit.seconds
                copy.write_row((visit.source.id, now, *cause, *answer, *result))


def _settle_parts(connection: Connection, visits: Sequence[Visit]) -> None:
    whole = [
        visit
        for visit in visits
        if visit.known_parts is not None
        and not (visit.failure or visit.problem_count or visit.released)
    ]
    for visit in whole:
        if visit.must_be_reread:
            continue
        for branch in visit.branches:
            branch.is_unfinished = False
        parts.save_parts(connection, visit.source.id, visit.branches)
    if whole:
        parts.forget_parts(connection, [visit.source.id for visit in whole])


def _apply(
    source: dict[str, Any], visit: Visit, rows: Sequence[records.Row], now: datetime, rules: Rules
) -> State | None:
    """Change the source's columns to what follows from the visit."""
    if visit.released and not visit.failure:
        return None
    outcome: Outcome = visit.failure or _succeed(source, visit, rows, now)
    before = State(**{name: source[name] for name in _STATE})
    state = after_visit(before, outcome, now, rules, random.random())
    source.update({name: getattr(state, name) for name in _STATE})
    source.update(last_detail=visit.detail, last_fetched_at=now)
    source["lost_leases"] = visit.lost_leases_to_keep
    if state.last_error not in UNCOUNTED:
        source["render_error"] = state.last_error if visit.source.render else None
    return state


def _succeed(
    source: dict[str, Any], visit: Visit, rows: Sequence[records.Row], now: datetime
) -> Succeeded:
    # After a problem, the next visit must read the source again even if it has not changed.
    rereads = visit.problem_count or visit.must_be_reread or visit.info.found_at
    validators = Validators() if rereads else visit.validators
    if not visit.source.fetch_url:
        source["discovered"] = bool(visit.info.found_at)
    address = visit.info.found_at or visit.moved_to or visit.source.fetch_url or source["url"]
    fetch_url = None if address == source["url"] else storable(address)
    if fetch_url != source["fetch_url"]:
        source.update(fetch_url=fetch_url, site=site_of(address))
    if visit.http_status != 304:
        source["read_at"] = now
    source.update(
        etag=validators.etag,
        last_modified=validators.last_modified,
        body_hash=validators.body_hash,
        last_success_at=now,
    )
    if not visit.unchanged:
        title, ttl = visit.info.title, visit.info.ttl
        source["title"] = storable(title)[:LONGEST_TITLE] if title else None
        source["ttl_seconds"] = int(min(ttl, DAY)) if ttl and ttl > 0 else None
    # For a page or a sitemap, a change is as much a sign of life as a new record.
    is_window = not (visit.stepped_fresh or (rows and rows[0].table in (PAGES, URLS)))
    return Succeeded(
        records=None if visit.unchanged else len(rows),
        new=visit.stepped_fresh
        + sum(row.is_new if is_window else bool(row.first_seen) for row in rows),
        fresh_for=max(visit.max_age, source["ttl_seconds"] or 0),
        is_window=is_window,
    )


def _as_sql_text(value: datetime | bytes) -> str:
    return value.isoformat() if isinstance(value, datetime) else "\\x" + value.hex()
