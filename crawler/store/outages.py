"""Witnesses to whether our network works, and telling others when it does not."""

from collections.abc import Collection
from typing import NamedTuple

from crawler.store.database import Connection
from crawler.store.queues import HOLD

# One source of each site. The sites that are failing now come last, and before them those that
# may be our own.
_WITNESSES = """
    SELECT site, min(coalesce(fetch_url, url)), coalesce(max(timeout_seconds), 0),
           options ->> 'proxy', options @> '{"insecure": true}'
    FROM sources
    WHERE enabled AND status = 'active' AND site NOT LIKE '%%.onion'
      AND spider = ANY (%(spiders)s)
      AND (NOT %(named)s OR site !~ '^[0-9.]+$|:')
      AND site NOT IN (SELECT site FROM sites WHERE is_resting(sites, %(hold)s))
    GROUP BY site, 4, 5
    ORDER BY site = ANY (%(failing)s), bool_or(exempt), max(last_success_at) DESC NULLS LAST
    LIMIT %(limit)s"""

_NOTE_OUTAGE = """
    UPDATE workers
    SET outage = %(cause)s,
        outage_since = CASE WHEN %(cause)s::text IS NOT NULL THEN coalesce(outage_since, now()) END
    WHERE id = %(worker)s"""


class Witness(NamedTuple):
    url: str
    # The budget that it is known to need, if that is not the usual one.
    seconds: float
    # Its own proxy, or `none`, if it has that option.
    proxy: str | None = None
    is_insecure: bool = False


def witnesses(
    connection: Connection,
    failing: Collection[str],
    spiders: Collection[str],
    *,
    named: bool,
    limit: int,
) -> dict[str, Witness]:
    """One for each of the sites that were healthy most lately. `named` leaves out literals."""
    asked = {"failing": list(failing), "named": named, "limit": limit, "hold": HOLD}
    asked["spiders"] = list(spiders)
    return {site: Witness(*rest) for site, *rest in connection.execute(_WITNESSES, asked)}


def note_outage(connection: Connection, worker: int, cause: str | None) -> None:
    connection.execute(_NOTE_OUTAGE, {"cause": cause, "worker": worker})
