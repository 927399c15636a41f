"""Streams and their gaps, for `status` and the heartbeat."""

from crawler.policy.dispatch import STREAM_SPIDERS
from crawler.policy.stalls import FailingStream
from crawler.store.database import Connection, Row, rows, scalar

_STREAMS = """
    SELECT url, spider, mode, cursor, head,
           CASE WHEN mode = 'ids' THEN greatest(head - cursor, 0) ELSE 0 END AS behind_ids,
           greatest(extract(epoch FROM now() - read_until), 0)::float8 AS behind_seconds,
           read_until, (lease_until > now()) IS TRUE AS held, last_error, last_detail,
           (SELECT count(*) FROM owed_ids WHERE source_id = sources.id) AS owed_ids,
           gaps, ids_skipped, listed_at
    FROM streams JOIN sources ON sources.id = source_id,
         LATERAL (SELECT count(*) AS gaps, coalesce(sum(last_id - first_id + 1), 0) AS ids_skipped
                  FROM gaps WHERE source_id = sources.id) AS skipped
    WHERE enabled ORDER BY sources.id"""

_GAPS = """
    SELECT url, noted_at, reason, first_id, last_id, since, until
    FROM gaps JOIN sources ON sources.id = source_id ORDER BY noted_at DESC LIMIT %(limit)s"""

# A URL that names no stream rests, and so is not due.
_FAILING = """
    SELECT id, url, spider, lease_owner AS worker, last_error AS error, last_detail AS detail,
           latest.interval_seconds, crawl_gave_up
    FROM sources,
         LATERAL (SELECT workers.interval_seconds, error IS NOT NULL AS crawl_gave_up FROM workers
                  WHERE workers.spider = sources.spider ORDER BY started_at DESC LIMIT 1) AS latest
    WHERE spider = ANY (%(spiders)s) AND in_any_queue(sources) AND next_fetch_at <= now()
      AND last_error <> 'unknown-spider'
    ORDER BY id"""

# Apart, so that a healthy crawler's monitor never waits for `attempts`.
_FAILED_FOR = """
    SELECT extract(epoch FROM last_fetched_at - greatest(moved_at, (
               SELECT min(attempted_at) FROM attempts WHERE source_id = sources.id
                 AND attempted_at > coalesce(last_success_at, '-infinity'))))::float8
    FROM sources LEFT JOIN streams ON source_id = id WHERE id = %s AND last_error IS NOT NULL"""


def failing(connection: Connection) -> list[FailingStream]:
    return [
        FailingStream(**row, failed_for=scalar(connection, _FAILED_FOR, [row["id"]]) or 0)
        for row in rows(connection, _FAILING, spiders=[*STREAM_SPIDERS])
    ]


def streams(connection: Connection) -> list[Row]:
    return rows(connection, _STREAMS)


def latest_gaps(connection: Connection, limit: int) -> list[Row]:
    return rows(connection, _GAPS, limit=limit)
