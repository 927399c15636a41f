"""Searching the sources a page at a time, and the latest records of one."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from crawler.store.dashboard import Row, rows
from crawler.store.database import Connection
from crawler.store.reports import IS_TROUBLED

PAGE_SIZE = 50
# No index orders a source's records by age, so these bound the search for its latest.
RECORDS_SORTED = 50_000
CHANGES_SEARCHED = 200_000

# Wider than what `hide_password` masks. Both Python and PostgreSQL read it.
_LOGIN = "://[^/?#]*@"

STATES = {
    **{
        status: f"enabled AND status = '{status}'"
        for status in ("new", "active", "retrying", "parked", "dead")
    },
    "paused": "NOT enabled",
    "due": "enabled AND next_fetch_at <= now()",
    "failing": "enabled AND last_error IS NOT NULL",
    "resting": "enabled AND status IN ('parked', 'dead')",
    "troubled": IS_TROUBLED,
}
# Each gives a number to sort by, the least first.
ORDERS = {
    "added": "id",
    "newest": "-id",
    "next": "date_part('epoch', next_fetch_at)",
    "fetched": "coalesce(-date_part('epoch', last_fetched_at), 0)",
    "failures": "-error_count",
}
_FILTERS = {
    "spider": "spider = %(spider)s",
    "error": "last_error = %(error)s",
    "site": "site = %(site)s",
    "tag": "%(tag)s = ANY (tags)",
}

# One pass gives the counts and the page, and a deep page needs no larger a sort than the first.
_PAGE = """
    WITH found AS MATERIALIZED (
        SELECT id, rank, (rank, id) {side} (%(rank)s::float8, %(id)s) AS is_ahead
        FROM (SELECT id, ({rank})::float8 AS rank FROM sources WHERE {where}) AS ranked)
    SELECT id, url, title, spider, enabled, status, last_error, last_detail, error_count,
           last_fetched_at, next_fetch_at, rank, total, ahead
    FROM (SELECT count(*) AS total, count(*) FILTER (WHERE is_ahead) AS ahead FROM found) AS counts
    LEFT JOIN ((SELECT id, rank FROM found WHERE is_ahead
                ORDER BY rank {direction}, id {direction} LIMIT %(size)s) AS page
               JOIN sources USING (id)) ON true
    ORDER BY rank, id"""

_SPIDERS_OF_URL = "SELECT count(*) FROM sources WHERE md5(url) = md5(%s)"

# For each table: a heading, a URL, an author, the record's own time, and a text.
_SHOWN = {
    "entries": "title, url, author, coalesce(published, updated), coalesce(summary, content)",
    "urls": "news_title, url, NULL, coalesce(lastmod, news_date), NULL",
    "pages": "title, url, NULL, NULL, text",
    "comments": "concat_ws(' in ', id, community), url, author, created, body",
    "records": "id, NULL, NULL, NULL, data::text",
}
_COUNT = "SELECT count(*) FROM (SELECT FROM {table} WHERE source_id = %s LIMIT %s) AS some_"
_OWN = "SELECT * FROM {table} WHERE source_id = %(id)s LIMIT %(bound)s"
_RECENT = "SELECT * FROM {table} ORDER BY change DESC LIMIT %(bound)s"
_LATEST = """
    SELECT heading, url, author, dated, left(text, 5000) AS text, changed_at
    FROM (SELECT {shown}, changed_at
          FROM (SELECT * FROM ({among}) AS among WHERE source_id = %(id)s
                ORDER BY change DESC LIMIT %(limit)s) AS latest
          ORDER BY change DESC) AS shown (heading, url, author, dated, text, changed_at)"""


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    """An empty field selects everything."""

    q: str = ""
    state: str = ""
    spider: str = ""
    error: str = ""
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
    values = {name: value for name in _FILTERS if (value := getattr(search, name))}
    conditions = [_FILTERS[name] for name in values]
    if search.state:
        conditions.append(STATES[search.state])
    if search.q:
        condition, values["q"] = _containing(without_logins(search.q))
        conditions.append(condition)
    query = _PAGE.format(
        rank=ORDERS[search.order],
        where=" AND ".join(f"({condition})" for condition in conditions) or "true",
        side="<" if place.backwards else ">",
        direction="DESC" if place.backwards else "ASC",
    )
    found = rows(connection, query, **values, rank=place.rank, id=place.id, size=PAGE_SIZE)
    total, ahead = found[0]["total"], found[0]["ahead"]
    if ahead:
        return SourcesPage(found, total, ahead - len(found) if place.backwards else total - ahead)
    if total and place not in (START, END):
        # What lay that way has gone since the link was made.
        return find_sources(connection, search, START if place.backwards else END)
    return SourcesPage([], 0, 0)


def _containing(text: str) -> tuple[str, str]:
    """A condition and its value. It never sees a login, so no search can confirm a guess at one."""
    if text.isascii():
        test, value = 'strpos(lower({} COLLATE "C"), %(q)s) > 0', text.lower()
    else:
        # The server may know the cases of no letters but ASCII's.
        test, value = "{} ~ %(q)s", "".join(map(_in_either_case, text))
    seen = "CASE WHEN {0} LIKE '%%@%%' THEN regexp_replace({0}, '{1}', '://', 'g') ELSE {0} END"
    return " OR ".join(test.format(seen.format(name, _LOGIN)) for name in ("url", "title")), value


def _in_either_case(character: str) -> str:
    forms = {form for form in (character, character.lower(), character.upper()) if len(form) == 1}
    return "[" + "".join(f"\\U{ord(form):08x}" for form in sorted(forms)) + "]"


def is_shared(connection: Connection, url: str) -> bool:
    """Whether it is a source of more than one spider."""
    return connection.execute(_SPIDERS_OF_URL, [url]).fetchone() != (1,)


def latest_records(connection: Connection, source_id: int, limit: int) -> list[Records]:
    """One for each table that holds any of the source's."""

    def latest(table: str, among: str, bound: int) -> list[Row]:
        query = _LATEST.format(shown=_SHOWN[table], among=among.format(table=table))
        return rows(connection, query, id=source_id, limit=limit, bound=bound)

    found = []
    for table in _SHOWN:
        counting = _COUNT.format(table=table)
        (total,) = next(connection.execute(counting, [source_id, RECORDS_SORTED + 1]))
        if total > RECORDS_SORTED:
            recent = latest(table, _RECENT, CHANGES_SEARCHED)
            found.append(Records(table, total, recent or latest(table, _OWN, limit), bool(recent)))
        elif total:
            found.append(Records(table, total, latest(table, _OWN, total), True))
    return found
