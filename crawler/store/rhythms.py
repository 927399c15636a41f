"""What a source that has no rhythm yet can start one from."""

from collections.abc import Mapping

from crawler.model.results import Result, VisitResult
from crawler.model.state import State
from crawler.store.database import Connection

_DATES = """
    SELECT given.id, array_agg(date_part('epoch', dated))
    FROM unnest(%s::bigint[]) AS given (id),
         LATERAL (SELECT coalesce(published, updated, CASE WHEN NOT backfill THEN first_seen END)
                  FROM entries WHERE source_id = given.id
                  ORDER BY first_seen DESC LIMIT 1000) AS latest (dated)
    WHERE isfinite(dated) GROUP BY given.id"""


def earlier_dates(connection: Connection, old: Mapping[Result, State]) -> dict[int, list[float]]:
    """Of the stored entries of such sources, by id. Call it before any new one is written."""
    ids = [
        result.source.id
        for result, state in old.items()
        if not (state.rhythm or state.pinned or result.failure)
        and state.record_count is not None
        and isinstance(result, VisitResult)
    ]
    return dict(connection.execute(_DATES, [ids]).fetchall()) if ids else {}
