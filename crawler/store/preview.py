"""What a visit would start from and what it would change, read without writing."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime

from psycopg.rows import namedtuple_row

from crawler.model.decisions import News
from crawler.model.state import State
from crawler.policy.moves import goes_back_to_start
from crawler.sources import Source
from crawler.store.database import Connection
from crawler.store.records import Row
from crawler.util.urls import site_of

_STATE = [field.name for field in fields(State)]
_LOAD = f"""
    SELECT id, url, tags, timeout_seconds, render, {", ".join(_STATE)}
    FROM sources WHERE id = %s"""


def load_source(connection: Connection, source_id: int) -> tuple[Source, State] | None:
    """As a claim would give it, but with no validators, so that there is a body to parse."""
    with connection.cursor(row_factory=namedtuple_row) as cursor:
        found = cursor.execute(_LOAD, [source_id]).fetchone()
    if not found:
        return None
    row = found._asdict()
    goes_back = goes_back_to_start(row["last_error"], row["error_count"])
    source = Source(
        id=source_id,
        url=row["url"],
        site=site_of(row["fetch_url"] or row["url"]),
        tags=tuple(row["tags"]),
        timeout=row["timeout_seconds"],
        render=row["render"],
        fetch_url=None if goes_back else row["fetch_url"],
        worked_as_added=row["record_count"] is not None and not row["fetch_url"],
        is_unread=row["record_count"] is None,
    )
    return source, State(**{name: row[name] for name in _STATE})


def news_among(connection: Connection, source_id: int, rows: Sequence[Row], now: datetime) -> News:
    new, changed = len(rows), 0
    for table in {row.table for row in rows}:
        by_key = {row.key: row for row in rows if row.table is table}
        format_ = "format" if table.reconcile else "NULL"
        found = connection.execute(
            f"""SELECT key, digest, {format_}, {", ".join(table.columns)} FROM {table.name}
                WHERE source_id = %s AND key = ANY (%b::bytea[])""",
            [source_id, list(by_key)],
        )
        for key, digest, version, *stored in found:
            new -= 1
            if (row := by_key[key]).digest != digest:
                row.meets_v1 = version is None
                changed += not table.reconcile or table.reconcile(row, tuple(stored), now)
    return News(len(rows), new, changed)
