"""Streams and their gaps, for `status`."""

from crawler.store.database import Connection, Row, rows

_STREAMS = """
    SELECT url, spider, mode, cursor, head,
           CASE WHEN mode = 'ids' THEN greatest(head - cursor, 0) ELSE 0 END AS behind_ids,
           greatest(extract(epoch FROM now() - read_until), 0)::float8 AS behind_seconds,
           read_until, (lease_until > now()) IS TRUE AS held, last_error, last_detail,
           (SELECT count(*) FROM owed_ids WHERE source_id = sources.id) AS owed_ids,
           gaps, ids_skipped
    FROM streams JOIN sources ON sources.id = source_id,
         LATERAL (SELECT count(*) AS gaps, coalesce(sum(last_id - first_id + 1), 0) AS ids_skipped
                  FROM gaps WHERE source_id = sources.id) AS skipped
    WHERE enabled ORDER BY sources.id"""

_GAPS = """
    SELECT url, noted_at, reason, first_id, last_id, since, until
    FROM gaps JOIN sources ON sources.id = source_id ORDER BY noted_at DESC LIMIT %(limit)s"""


def streams(connection: Connection) -> list[Row]:
    return rows(connection, _STREAMS)


def latest_gaps(connection: Connection, limit: int) -> list[Row]:
    return rows(connection, _GAPS, limit=limit)
