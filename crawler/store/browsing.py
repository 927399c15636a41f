"""Searching the sources a page at a time, and the latest records of one."""

import math
import re
from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import NamedTuple

from psycopg.sql import SQL, Identifier, Literal

from crawler.parsers.typed import folded, search_words
from crawler.store.database import Connection, Row, rows, scalar
from crawler.store.sources import Selection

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

# The columns that date a record, the preferred one first.
_DATES = {
    "entries": ("published", "updated"),
    "urls": ("lastmod", "news_date"),
    "pages": ("changed_at",),
    "comments": ("created", "first_seen"),
    "records": ("changed_at",),
}
_MAY_BE_UNDATED = ("entries", "urls")

# One pass gives the counts and the page, and a deep page needs no larger a sort than the first.
# The search never sees a login, so it cannot confirm a guess at one. In place of a page of no
# rows, it gives the ids of all, so that an action reaches just what the list shows.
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
                   concat_ws(' / ', url, fetch_url, title, own_name) AS names) AS derived,
             LATERAL (SELECT CASE WHEN strpos(names, '@') = 0 THEN names
                                  ELSE regexp_replace(names, %(login)s, '://', 'g') END AS seen)
                 AS searched
        WHERE (%(spider)s = '' OR spider = ANY (%(spiders)s))
          AND (%(error)s = '' OR last_error = %(error)s)
          AND (%(warning)s = '' OR %(warning)s = ANY (warnings))
          AND (%(site)s = '' OR site = %(site)s)
          AND (%(tag)s = '' OR tags && %(tags)s)
          AND CASE %(state)s WHEN '' THEN true
                             WHEN 'paused' THEN NOT enabled
                             WHEN 'due' THEN enabled AND next_fetch_at <= now()
                             WHEN 'failing' THEN enabled AND last_error IS NOT NULL
                             WHEN 'resting' THEN enabled AND status IN ('parked', 'dead')
                             WHEN 'troubled' THEN is_troubled(sources)
                             WHEN 'warned' THEN enabled AND warnings <> '{{}}'
                             ELSE enabled AND status = %(state)s END
          AND (%(likes)s::text[] = '{{}}' OR lower(seen COLLATE "C") LIKE ALL (%(likes)s))
          AND (%(patterns)s::text[] = '{{}}' OR seen ~ ALL (%(patterns)s)))
    SELECT id, url, own_name AS name, title, spider, enabled, status, last_error, last_detail,
           error_count, last_fetched_at, next_fetch_at, warnings, rank, total, ahead, ids
    FROM (SELECT count(*) AS total, count(*) FILTER (WHERE is_ahead) AS ahead,
                 array_agg(id) FILTER (WHERE %(size)s = 0) AS ids FROM found) AS counts
    LEFT JOIN ((SELECT id, rank FROM found WHERE is_ahead
                ORDER BY rank {direction}, id {direction} LIMIT %(size)s) AS page
               JOIN sources USING (id)) ON true
    ORDER BY rank, id""")

_TAGS = "SELECT DISTINCT unnest(tags) FROM (SELECT DISTINCT tags FROM sources) AS sets"
_SPIDERS = "SELECT DISTINCT spider FROM sources"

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


class PageEdge(NamedTuple):
    """A page begins after this place in the order, or ends before it."""

    rank: float
    id: int
    backwards: bool = False


START = PageEdge(-math.inf, 0)
END = PageEdge(math.inf, 0, backwards=True)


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


def find_sources(connection: Connection, search: Search, place: PageEdge) -> SourcesPage:
    found = _search(connection, search, place, PAGE_SIZE)
    total, ahead = found[0]["total"], found[0]["ahead"]
    if not total:
        return SourcesPage([], 0, 0)
    if place == END:
        # It starts where paging forwards would, so that the pages before it do too.
        found = found[-(total % PAGE_SIZE) :]
    elif place.backwards and ahead < PAGE_SIZE:
        return find_sources(connection, search, START)
    elif not ahead:
        # What lay that way has gone since the link was made.
        return find_sources(connection, search, END)
    return SourcesPage(found, total, ahead - len(found) if place.backwards else total - ahead)


def found_ids(connection: Connection, search: Search) -> list[int]:
    return sorted(_search(connection, search, START, size=0)[0]["ids"] or [])


def tags_like(connection: Connection, typed: Collection[str]) -> tuple[str, ...]:
    return tuple(_stored_like(connection, _TAGS, typed))


def selection_like(connection: Connection, search: Search) -> Selection:
    """The sources of its spider, site and tag, however the names were typed."""

    def named(query: str, typed: str) -> list[str] | None:
        return [typed, *_stored_like(connection, query, [typed])] if typed else None

    sites = [search.site] if search.site else None
    return Selection(
        spiders=named(_SPIDERS, search.spider), sites=sites, tags=named(_TAGS, search.tag)
    )


def _stored_like(connection: Connection, query: str, typed: Collection[str]) -> list[str]:
    """Compared here, since the server may know the cases of no letters but ASCII's."""
    if not (wanted := set(map(folded, filter(None, typed)))):
        return []
    return [name for (name,) in connection.execute(query) if name and folded(name) in wanted]


def _search(connection: Connection, search: Search, place: PageEdge, size: int) -> list[Row]:
    likes, patterns = [], []
    for spellings in search_words(without_logins(search.q)):
        # LIKE is several times faster, and does for most words.
        if len(spellings) == 1 and (word := min(spellings)).isascii():
            likes.append("%" + re.sub(r"[%_\\]", r"\\\g<0>", word) + "%")
        else:
            patterns.append("|".join("".join(map(_in_either_case, each)) for each in spellings))
    return rows(
        connection,
        _PAGE.format(direction=SQL("DESC" if place.backwards else "ASC")),
        **asdict(search) | place._asdict(),
        likes=likes,
        patterns=patterns,
        tags=_stored_like(connection, _TAGS, [search.tag]),
        spiders=_stored_like(connection, _SPIDERS, [search.spider]),
        login=_LOGIN,
        size=size,
    )


def _in_either_case(character: str) -> str:
    forms = {form for form in (character, character.lower(), character.upper()) if len(form) == 1}
    return "[" + "".join(f"\\U{ord(form):08x}" for form in sorted(forms)) + "]"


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
