"""Sources whose last failure was shared with many others."""

from crawler.store.database import Connection, Row, rows

# Only a first failure, which leaves no doubt of what the source was before.
_PARDON = """
    WITH pardoned AS (
        UPDATE sources
        SET status = CASE WHEN last_success_at IS NULL THEN 'new' ELSE 'active' END,
            error_count = 0, broken_count = 0, render_error = NULL,
            last_error = 'local', incident = last_error, incident_count = 1,
            last_detail = 'incident, found later; ' || last_error || ': ' || last_detail,
            next_fetch_at = now() + least(%(wait)s, interval_seconds) * interval '1 s',
            next_rule = %(rule)s
        WHERE id IN (SELECT id FROM sources
                     WHERE id = ANY (%(ids)s) AND last_error = %(error)s AND error_count = 1
                       AND lease_owner IS NULL
                     FOR NO KEY UPDATE SKIP LOCKED)
        RETURNING id)
    SELECT (SELECT count(*) FROM pardoned),
           ARRAY(SELECT id FROM sources WHERE id = ANY (%(ids)s) AND lease_owner = %(worker)s)"""

# A build that knows of no incidents leaves `incident` behind, but not `last_error`.
_OPEN = """
    SELECT spider, incident AS error, count(*) AS sources, count(DISTINCT site) AS sites,
           max(last_fetched_at) AS last_failed_at, min(next_fetch_at) AS next_try_at
    FROM sources WHERE incident IS NOT NULL AND last_error = 'local' AND enabled
    GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"""


def pardon(
    connection: Connection, worker: int, ids: list[int], error: str, wait: int, rule: str
) -> tuple[int, list[int]]:
    """Take back a counted failure. Gives how many were, and those that `worker` still holds."""
    asked = {"worker": worker, "ids": ids, "error": str(error), "wait": wait, "rule": rule}
    pardoned, held = next(connection.execute(_PARDON, asked))
    return pardoned, held


def open_incidents(connection: Connection) -> list[Row]:
    """For each spider and class, the sources that were excused and have not been fetched since."""
    return rows(connection, _OPEN)
