"""Counts for the heartbeat, the summary and `status`."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from crawler.policy.rollouts import MISSES_TO_SLOW
from crawler.store.database import Connection, Row, rows, scalar
from crawler.store.queues import HOLD

_BACKLOG = """
    SELECT now(), count(*) AS due, min(next_fetch_at) AS oldest,
           count(*) FILTER (WHERE free AND next_fetch_at <= coalesce(%(due_by)s, now())) AS free,
           count(*) FILTER (WHERE resting) AS resting,
           count(*) FILTER (WHERE NOT free AND NOT resting) AS leased,
           min((SELECT greatest(cooldown_until, delay_ends(sites, %(spider)s)) FROM sites
                WHERE site = due.site)) FILTER (WHERE resting) AS rest_ends,
           greatest((SELECT max(lease_until) FROM sites WHERE lease_until > now()),
                    (SELECT max(lease_until) FROM sources
                     WHERE spider = %(spider)s AND lease_owner IS NOT NULL)) AS leases_end,
           least((SELECT min(next_fetch_at) FROM sources WHERE in_queue(sources, 'new')
                  AND spider = %(spider)s AND next_fetch_at > now()),
                 (SELECT min(next_fetch_at) FROM sources WHERE in_queue(sources, 'due')
                  AND spider = %(spider)s AND next_fetch_at > now()),
                 (SELECT min(next_fetch_at) FROM sources WHERE in_queue(sources, 'dead')
                  AND spider = %(spider)s AND next_fetch_at > now())) AS next_due
    FROM (SELECT next_fetch_at, site,
                 ((lease_until IS NULL OR lease_until <= now()) AND site NOT IN (
                     SELECT site FROM sites
                     WHERE is_closed(sites, %(spider)s, %(worker)s, %(hold)s))
                 ) IS NOT FALSE AS free,
                 site IN (SELECT site FROM sites WHERE rests_for(sites, %(spider)s, %(hold)s))
                     IS TRUE AS resting
          FROM sources
          WHERE spider = %(spider)s AND in_any_queue(sources) AND next_fetch_at <= now()) AS due"""

# One pass for all spiders: asking each for its backlog would read a large one again and again.
# A site that rests for no spider in particular rests for all.
_CENSUS = """
    SELECT spider, CASE WHEN enabled THEN status ELSE 'paused' END AS status, last_error, warnings,
           sum(count)::bigint AS count,
           coalesce(sum(count) FILTER (WHERE due), 0)::bigint AS due,
           coalesce(sum(count) FILTER (WHERE resting), 0)::bigint AS resting,
           min(first) FILTER (WHERE due) AS oldest_due,
           min(first) FILTER (WHERE due AND resting IS NOT TRUE) AS oldest_not_resting,
           min(first) FILTER (WHERE enabled AND NOT due) AS next_due
    FROM (SELECT spider, enabled, status, last_error, enabled AND next_fetch_at <= now() AS due,
                 enabled AND next_fetch_at <= now() AND (
                     site IN (SELECT site FROM sites WHERE rests_for(sites, NULL, %(hold)s))
                     OR (site, spider) IN (SELECT site, unnest(ready_for) FROM sites
                                           WHERE is_resting(sites, %(hold)s))) AS resting,
                 warnings, count(*), min(next_fetch_at) AS first
          FROM sources GROUP BY 1, 2, 3, 4, 5, 6, 7) AS kinds
    GROUP BY 1, 2, 3, 4 ORDER BY 1, 5 DESC"""

# Compiling the census would take longer than its scan.
_NO_JIT = "SET LOCAL jit = off"
_NOW = "SELECT now()"

_ABANDONED = """
    SELECT spider, count(*) FROM sources
    WHERE enabled AND last_error = 'unknown-spider' AND miss_count >= %s GROUP BY 1 ORDER BY 1"""

_TROUBLED = """
    SELECT url, spider, last_error, last_detail, trouble_count, next_fetch_at,
           greatest(next_fetch_at, (SELECT cooldown_until FROM sites WHERE site = sources.site))
               AS next_check_at,
           count(*) OVER () AS total
    FROM sources WHERE is_troubled(sources)
    ORDER BY trouble_count DESC, id LIMIT %(limit)s"""

_PARKED_BY_ONE_FAILURE = """
    SELECT url, spider, last_error, last_detail, last_fetched_at, next_fetch_at, total, since
    FROM (SELECT id, count(*) OVER () AS total, min(last_fetched_at) OVER () AS since
          FROM sources WHERE is_parked_by_one_failure(sources)
          ORDER BY last_fetched_at DESC, id LIMIT %(limit)s) AS latest JOIN sources USING (id)
    ORDER BY last_fetched_at DESC, id"""


@dataclass(frozen=True, slots=True)
class Backlog:
    """One spider's due sources: free to claim, behind a resting site, or leased."""

    now: datetime
    due: int
    oldest: datetime | None
    free: int
    resting: int
    leased: int
    rest_ends: datetime | None
    leases_end: datetime | None
    next_due: datetime | None

    @property
    def overdue_seconds(self) -> float:
        return (self.now - (self.oldest or self.now)).total_seconds()


def backlog(
    connection: Connection, spider: str, worker: int | None = None, due_by: datetime | None = None
) -> Backlog:
    """With `worker` and `due_by`, `free` counts what that worker could claim."""
    (row,) = rows(connection, _BACKLOG, spider=spider, worker=worker, due_by=due_by, hold=HOLD)
    return Backlog(**row)


def census(connection: Connection) -> list[Row]:
    """Counts and due times for each combination of spider, status, last error and warnings."""
    with connection.transaction():
        connection.execute(_NO_JIT)
        return rows(connection, _CENSUS, hold=HOLD)


def abandoned_spiders(connection: Connection) -> list[tuple[Any, ...]]:
    """Each spider that no node has had for long, with how many sources wait for it."""
    return connection.execute(_ABANDONED, [MISSES_TO_SLOW]).fetchall()


def troubled_sources(connection: Connection, limit: int) -> list[Row]:
    """Sources with uncounted trouble of their own, or whose last success had problems."""
    return rows(connection, _TROUBLED, limit=limit)


def parked_by_one_failure(connection: Connection, limit: int) -> list[Row]:
    """The latest of the long-healthy sources that a single failure has parked."""
    return rows(connection, _PARKED_BY_ONE_FAILURE, limit=limit)


def now(connection: Connection) -> datetime:
    moment: datetime = scalar(connection, _NOW)
    return moment
