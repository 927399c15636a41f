"""The three queues of due sources, and reading their heads."""

import random
from collections.abc import Mapping
from datetime import timedelta
from itertools import pairwise
from typing import Any

from psycopg.sql import SQL

from crawler.policy.claims import LONGEST_HOLD, Candidate, Queue
from crawler.store.database import Connection

# A site whose delay ends later than this is resting.
HOLD = timedelta(seconds=LONGEST_HOLD)

_CANDIDATES = SQL("""
    SELECT id, site, next_fetch_at FROM sources
    WHERE spider = %(spider)s AND in_queue(sources, {queue})
      AND next_fetch_at <= coalesce(%(due_by)s, now())
      AND hashtext(site) > %(above)s AND hashtext(site) < %(below)s
      AND site <> ALL (%(full_sites)s::text[])
      AND (%(renders)s OR NOT render) AND (lease_until IS NULL OR lease_until <= now())
      AND site NOT IN (SELECT site FROM sites
                       WHERE is_closed(sites, %(spider)s, %(worker)s, %(hold)s))
    ORDER BY next_fetch_at {direction}, id
    LIMIT %(look_at)s
    FOR UPDATE SKIP LOCKED""")
# The latest addition goes first, so that it does not wait behind a large import.
CANDIDATES = {
    queue: _CANDIDATES.format(queue=queue.value, direction=SQL(direction)).as_string()
    for queue, direction in {Queue.NEW: "DESC", Queue.DUE: "ASC", Queue.DEAD: "ASC"}.items()
}

CROWDED_FROM = 10_000
MOST_CROWDED = 6

# The largest sites, by the planner's statistics, that cannot be claimed from just now.
_CROWDED = """
    SELECT hashtext(site)
    FROM pg_class,
         LATERAL (SELECT most_common_vals::text::text[], most_common_freqs FROM pg_stats
                  WHERE schemaname = relnamespace::regnamespace::text AND tablename = 'sources'
                    AND attname = 'site' AND reltuples > %(crowded_from)s OFFSET 0) AS statistics,
         unnest(most_common_vals, most_common_freqs) AS common (site, share)
    WHERE pg_class.oid = 'sources'::regclass AND share * reltuples > %(crowded_from)s
      AND (site = ANY (%(full_sites)s::text[])
           OR site IN (SELECT site FROM sites
                       WHERE is_closed(sites, %(spider)s, %(worker)s, %(hold)s)))
    ORDER BY share DESC LIMIT %(most_crowded)s"""

# The planner cannot estimate the range of hashes, and would sort the whole backlog.
IN_INDEX_ORDER = "SET LOCAL enable_sort = off; SET LOCAL jit = off"


def heads(connection: Connection, asked: Mapping[str, Any]) -> dict[Queue, list[Candidate]]:
    """Locks and returns the first free sources of each queue. Call it in a transaction.

    One site's backlog may stand in front of all others. The indexes end in the site's hash, so
    asking for the ranges around that hash passes over the backlog without reading its rows.
    """
    asked = {**asked, "crowded_from": CROWDED_FROM, "most_crowded": MOST_CROWDED}
    crowded = sorted(hash_ for (hash_,) in connection.execute(_CROWDED, asked))
    ranges = list(pairwise([-(2**31) - 1, *crowded, 2**31]))
    # Each range costs one pass, so only as many are read as it takes. A range comes first as often
    # as its share of the sites deserves.
    ranges.sort(key=lambda ends: random.expovariate(1 + ends[1] - ends[0]))
    connection.execute(IN_INDEX_ORDER)
    found = {}
    for queue, query in CANDIDATES.items():
        rows: list[tuple[Any, ...]] = []
        for above, below in ranges:
            if len(rows) < asked["look_at"]:
                rows += connection.execute(query, {**asked, "above": above, "below": below})
        rows.sort()
        rows.sort(key=lambda row: row[2], reverse=queue is Queue.NEW)
        found[queue] = [Candidate(*row[:2]) for row in rows[: asked["look_at"]]]
    return found
