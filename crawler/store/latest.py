"""The latest records of one source."""

from typing import NamedTuple

from psycopg.sql import SQL, Identifier, Literal

from crawler.store.database import Connection, Row, rows, scalar

# No index orders a source's records by age, so these bound the search for its latest.
RECORDS_SORTED = 50_000
CHANGES_SEARCHED = 200_000

# The columns that date a record, the preferred one first.
_DATES = {
    "entries": ("published", "updated"),
    "urls": ("lastmod", "news_date"),
    "pages": ("changed_at",),
    "comments": ("created", "first_seen"),
    "records": ("changed_at",),
}
_MAY_BE_UNDATED = ("entries", "urls")

_COUNT_RECORDS = SQL("""
    SELECT count(*) FROM (SELECT FROM {table} WHERE source_id = %s LIMIT %s) AS counted""")

# A date in the future counts as the time of storing, so that it does not stay on top. A record
# with none is as new as our first sight of it, unless it was there before we first looked.
_LATEST = SQL("""
    WITH own AS NOT MATERIALIZED (
        SELECT ctid, * FROM {table} WHERE NOT %(recent)s AND source_id = %(id)s LIMIT %(bound)s),
    recent AS NOT MATERIALIZED (
        SELECT ctid, * FROM {table} WHERE %(recent)s ORDER BY change DESC LIMIT %(bound)s)
    SELECT ctid FROM (TABLE own UNION ALL SELECT * FROM recent WHERE source_id = %(id)s) AS found,
                     LATERAL (SELECT coalesce({dates}) AS dated) AS derived
    ORDER BY CASE WHEN dated IS NOT NULL THEN least(dated, changed_at)
                  WHEN NOT {backfill} THEN first_seen END DESC NULLS LAST, dated DESC, change DESC
    LIMIT %(limit)s""")

_SHOWN = """
    SELECT heading, url, author, dated, left(text, 5000) AS text, shown.changed_at, more.*
    FROM (SELECT 'entries', ctid, changed_at, title, url, author, coalesce(published, updated),
                 coalesce(summary, content) FROM entries
          UNION ALL SELECT 'urls', ctid, changed_at, news_title, url, NULL,
                           coalesce(lastmod, news_date), NULL FROM urls
          UNION ALL SELECT 'pages', ctid, changed_at, title, url, NULL, NULL, text FROM pages
          UNION ALL SELECT 'comments', ctid, changed_at, concat_ws(' in ', id, community), url,
                           author, created, body FROM comments
          UNION ALL SELECT 'records', ctid, changed_at, id, NULL, NULL, NULL, data::text
                    FROM records)
        AS shown (kind, ctid, changed_at, heading, url, author, dated, text)
    LEFT JOIN LATERAL (SELECT categories, image, duration, episode, season FROM entries
                       WHERE kind = 'entries' AND entries.ctid = shown.ctid) AS more ON true
    WHERE kind = %(table)s AND ctid = ANY (%(ctids)s::tid[])
    ORDER BY array_position(%(ctids)s, ctid)"""


class Records(NamedTuple):
    table: str
    # No more than one above RECORDS_SORTED.
    total: int
    shown: list[Row]
    are_latest: bool


def latest_records(connection: Connection, source_id: int, limit: int) -> list[Records]:
    """One for each table that holds any of the source's. Call it in a snapshot."""

    def latest(table: str, bound: int, recent: bool = False) -> list[Row]:
        asked = {"id": source_id, "limit": limit, "bound": bound, "recent": recent}
        dates = SQL(", ").join(map(Identifier, _DATES[table]))
        backfill = Identifier("backfill") if table in _MAY_BE_UNDATED else Literal(False)
        statement = _LATEST.format(table=Identifier(table), dates=dates, backfill=backfill)
        chosen = connection.execute(statement, asked)
        return rows(connection, _SHOWN, table=table, ctids=[ctid for (ctid,) in chosen])

    found = []
    for table in _DATES:
        counting = _COUNT_RECORDS.format(table=Identifier(table))
        total = scalar(connection, counting, [source_id, RECORDS_SORTED + 1])
        if total > RECORDS_SORTED:
            recent = latest(table, CHANGES_SEARCHED, recent=True)
            shown = recent or latest(table, limit)
            found.append(Records(table, total, shown, bool(recent)))
        elif total:
            found.append(Records(table, total, latest(table, total), True))
    return found
