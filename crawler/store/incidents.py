"""Sources whose last failure was shared with many others."""

from collections.abc import Sequence
from datetime import timedelta

from crawler.policy.schedule import INCIDENT_RULE, LOCAL_WAIT, MOST_INCIDENTS
from crawler.store.database import Connection, Row, rows

# Only a first failure, which leaves no doubt of what the source was before.
_PARDON = """
    UPDATE sources
    SET status = CASE WHEN last_success_at IS NULL THEN 'new' ELSE 'active' END,
        error_count = 0, broken_count = 0, render_error = NULL,
        last_error = 'local', incident = last_error, incident_count = incident_count + 1,
        last_detail = concat('incident, found later; ', last_error, ': ', last_detail),
        next_fetch_at = now() + least(%(wait)s, interval_seconds) * interval '1 s',
        next_rule = %(rule)s
    WHERE id IN (
        SELECT id FROM sources
        WHERE id IN (SELECT source_id FROM attempts
                     WHERE error = %(error)s
                       AND attempted_at BETWEEN now() - %(since)s AND now() - %(until)s)
          AND last_error = %(error)s AND error_count = 1 AND lease_owner IS NULL
          AND incident_count < %(most)s AND (%(is_general)s OR incident_count > 0)
          AND id <> ALL (%(but)s::bigint[])
        FOR NO KEY UPDATE SKIP LOCKED)"""

# A build that knows of no incidents leaves `incident` behind, but not `last_error`.
_OPEN = """
    SELECT spider, incident AS error, count(*) AS sources, count(DISTINCT site) AS sites,
           max(last_fetched_at) AS last_failed_at, min(next_fetch_at) AS next_try_at
    FROM sources WHERE incident IS NOT NULL AND last_error = 'local' AND enabled
    GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"""


def pardon(
    connection: Connection,
    error: str,
    since: float,
    until: float,
    *,
    is_general: bool,
    but: Sequence[int] = (),
) -> int:
    """Take back the failures that were counted from `since` to `until` seconds ago.

    Unless `is_general`, only those of sources that an incident had excused before.
    """
    span = {"since": timedelta(seconds=since), "until": timedelta(seconds=until)}
    rules = {"wait": LOCAL_WAIT, "rule": INCIDENT_RULE, "most": MOST_INCIDENTS}
    asked = {"error": str(error), "is_general": is_general, "but": list(but)}
    return connection.execute(_PARDON, asked | span | rules).rowcount


def open_incidents(connection: Connection) -> list[Row]:
    """For each spider and class, the sources that were excused and have not been fetched since."""
    return rows(connection, _OPEN)
