"""Searching the sources a page at a time, and the latest records of one."""

import math
import re
from dataclasses import asdict, dataclass
from typing import NamedTuple

from psycopg.sql import SQL, Identifier

from crawler.store.database import Connection, Row, rows, scalar

PAGE_SIZE = 50
# No index orders a source's records by age, so these bound the search for its latest.
RECORDS_SORTED = 50_000
CHANGES_SEARCHED = 200_000

# Wider than what `hide_password` masks. Both Python and PostgreSQL read it.
_LOGIN = "://[^/?#]*@"

STATES = (
    *("new", "active", "retrying", "parked", "dead"),
    *("paused", "due", "failing", "resting", "troubled", "warned"),
)
ORDERS = ("added", "newest", "next", "fetched", "failures")
_TABLES = ("entries", "urls", "pages", "comments", "records")

# One pass gives the counts and the page, and a deep page needs no larger a sort than the first.
# The search never sees a login, so it cannot confirm a guess at one.
_PAGE = SQL("""
    WITH found AS MATERIALIZED (
        SELECT id, rank, CASE WHEN %(backwards)s THEN (rank, id) < (%(rank)s::float8, %(id)s)
                              ELSE (rank, id) > (%(rank)s::float8, %(id)s) END AS is_ahead
        FROM sources, LATERAL (
            SELECT CASE %(order)s
                       WHEN 'added' THEN id
                       WHEN 'newest' THEN -id
                       WHEN 'next' THEN date_part('epoch', next_fetch_at)
                       WHEN 'fetched' THEN coalesce(-date_part('epoch', last_fetched_at), 0)
                       WHEN 'failures' THEN -error_count END AS rank,
                   CASE WHEN url LIKE '%%@%%' THEN regexp_replace(url, %(login)s, '://', 'g')
                        ELSE url END AS seen_url,
                   CASE WHEN title LIKE '%%@%%' THEN regexp_replace(title, %(login)s, '://', 'g')
                        ELSE title END AS seen_title,
                   CASE WHEN own_name LIKE '%%@%%'
                        THEN regexp_replace(own_name, %(login)s, '://', 'g')
                        ELSE own_name END AS seen_name) AS derived
        WHERE (%(spider)s = '' OR spider = %(spider)s)
          AND (%(error)s = '' OR last_error = %(error)s)
          AND (%(warning)s = '' OR %(warning)s = ANY (warnings))
          AND (%(site)s = '' OR site = %(site)s)
          AND (%(tag)s = '' OR %(tag)s = ANY (tags))
          AND CASE %(state)s WHEN '' THEN true
                             WHEN 'paused' THEN NOT enabled
                             WHEN 'due' THEN enabled AND next_fetch_at <= now()
                             WHEN 'failing' THEN enabled AND last_error IS NOT NULL
                             WHEN 'resting' THEN enabled AND status IN ('parked', 'dead')
                             WHEN 'troubled' THEN is_troubled(sources)
                             WHEN 'warned' THEN enabled AND warnings <> '{{}}'
                             ELSE enabled AND status = %(state)s END
          AND CASE WHEN %(q)s = '' THEN true
                   WHEN %(is_pattern)s THEN seen_url ~ %(q)s OR seen_title ~ %(q)s
                                         OR seen_name ~ %(q)s
                   ELSE strpos(lower(seen_url COLLATE "C"), %(q)s) > 0
                     OR strpos(lower(seen_title COLLATE "C"), %(q)s) > 0
                     OR strpos(lower(seen_name COLLATE "C"), %(q)s) > 0 END)
    SELECT id, url, own_name AS name, title, spider, enabled, status, last_error, last_detail,
           error_count, last_fetched_at, next_fetch_at, warnings, rank, total, ahead
    FROM (SELECT count(*) AS total, count(*) FILTER (WHERE is_ahead) AS ahead FROM found) AS counts
    LEFT JOIN ((SELECT id, rank FROM found WHERE is_ahead
                ORDER BY rank {direction}, id {direction} LIMIT %(size)s) AS page
               JOIN sources USING (id)) ON true
    ORDER BY rank, id""")

_COUNT_RECORDS = SQL("""
    SELECT count(*) FROM (SELECT FROM {table} WHERE source_id = %s LIMIT %s) AS counted""")

_LATEST_OF_OWN = SQL("""
    SELECT ctid FROM (SELECT ctid, * FROM {table} WHERE source_id = %(id)s LIMIT %(bound)s) AS own
    ORDER BY change DESC LIMIT %(limit)s""")

_LATEST_OF_RECENT = SQL("""
    SELECT ctid FROM (SELECT ctid, * FROM {table} ORDER BY change DESC LIMIT %(bound)s) AS recent
    WHERE source_id = %(id)s ORDER BY change DESC LIMIT %(limit)s""")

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


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    """An empty field selects everything."""

    q: str = ""
    state: str = ""
    spider: str = ""
    error: str = ""
    warning: str = ""
    site: str = ""
    tag: str = ""
    order: str = "added"


class Place(NamedTuple):
    """A page begins after this place in the order, or ends before it."""

    rank: float
    id: int
    backwards: bool = False


START = Place(-math.inf, 0)
END = Place(math.inf, 0, backwards=True)


class SourcesPage(NamedTuple):
    sources: list[Row]
    total: int
    # How many of the total come before it.
    skipped: int


class Records(NamedTuple):
    table: str
    # No more than one above RECORDS_SORTED.
    total: int
    shown: list[Row]
    are_latest: bool


def without_logins(text: str) -> str:
    return re.sub(_LOGIN, "://", text)


def find_sources(connection: Connection, search: Search, place: Place) -> SourcesPage:
    text = without_logins(search.q)
    # The server may know the cases of no letters but ASCII's.
    q = text.lower() if text.isascii() else "".join(map(_in_either_case, text))
    values = asdict(search) | place._asdict() | {"q": q, "is_pattern": not text.isascii()}
    query = _PAGE.format(direction=SQL("DESC" if place.backwards else "ASC"))
    found = rows(connection, query, **values, login=_LOGIN, size=PAGE_SIZE)
    total, ahead = found[0]["total"], found[0]["ahead"]
    if ahead:
        return SourcesPage(found, total, ahead - len(found) if place.backwards else total - ahead)
    if total and place not in (START, END):
        # What lay that way has gone since the link was made.
        return find_sources(connection, search, START if place.backwards else END)
    return SourcesPage([], 0, 0)


def _in_either_case(character: str) -> str:
    forms = {form for form in (character, character.lower(), character.upper()) if len(form) == 1}
    return "[" + "".join(f"\\U{ord(form):08x}" for form in sorted(forms)) + "]"


def latest_records(connection: Connection, source_id: int, limit: int) -> list[Records]:
    """One for each table that holds any of the source's. Call it in a snapshot."""

    def latest(table: str, query: SQL, bound: int) -> list[Row]:
        asked = {"id": source_id, "limit": limit, "bound": bound}
        chosen = connection.execute(query.format(table=Identifier(table)), asked)
        return rows(connection, _SHOWN, table=table, ctids=[ctid for (ctid,) in chosen])

    found = []
    for table in _TABLES:
        counting = _COUNT_RECORDS.format(table=Identifier(table))
        total = scalar(connection, counting, [source_id, RECORDS_SORTED + 1])
        if total > RECORDS_SORTED:
            recent = latest(table, _LATEST_OF_RECENT, CHANGES_SEARCHED)
            shown = recent or latest(table, _LATEST_OF_OWN, limit)
            found.append(Records(table, total, shown, bool(recent)))
        elif total:
            found.append(Records(table, total, latest(table, _LATEST_OF_OWN, total), True))
    return found
