"""Following stored entries when their publisher changes their ids, or gives one to another."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any

from crawler.policy.identity import Looks, is_another, renamed
from crawler.store.database import Connection
from crawler.store.records import Row
from crawler.store.upgrades import follow_rereadings

_BY_KEY = """
    SELECT source_id, key, url, title, published, summary, content
    FROM unnest(%b::bigint[], %b::bytea[]) AS given (source_id, key)
    JOIN entries USING (source_id, key)"""

# Of the stored entries that share one link and title, only the latest 200 are compared.
_BY_LIKENESS = """
    SELECT source_id, stored.*
    FROM unnest(%b::bigint[], %b::bigint[]) AS given (source_id, likeness),
    LATERAL (SELECT key, url, title, published, summary, content FROM entries
             WHERE source_id = given.source_id AND likeness = given.likeness
             ORDER BY first_seen DESC LIMIT 200) AS stored"""

_BY_LINK = """
    SELECT source_id, stored.* FROM unnest(%b::bigint[], %b::text[]) AS given (source_id, url),
    LATERAL (SELECT key, url, title, published, summary, content FROM entries
             WHERE source_id = given.source_id AND url = given.url
             ORDER BY first_seen DESC LIMIT 200) AS stored"""

_REKEY = """
    UPDATE entries SET key = new_key, first_key = coalesce(first_key, key)
    FROM unnest(%b::bigint[], %b::bytea[], %b::bytea[]) AS given (source_id, old_key, new_key)
    WHERE entries.source_id = given.source_id AND key = old_key"""

_TAKEN = """
    SELECT source_id, first_key
    FROM unnest(%b::bigint[], %b::bytea[]) AS given (source_id, first_key)
    JOIN entries USING (source_id, first_key)"""


def rekey_entries(connection: Connection, rows: Sequence[Row]) -> bool:
    """Whether any stored entry's key was changed."""
    rows = [row for row in rows if not row.notes[0]]  # for backfill, nothing is stored yet
    displaced = _displace(connection, [row for row in rows if row.first_seen and not row.is_new])
    reread = follow_rereadings(connection, rows)
    followed = _follow(connection, rows)
    _keep_ids_unique(connection, [row for row in rows if row.is_new])
    return displaced or reread or followed


def _displace(connection: Connection, changed: Sequence[Row]) -> bool:
    """Move aside the stored entries whose id now belongs to another."""
    by_key = {(row.source_id, row.key): row for row in changed}
    moves = []
    for source, stored in _stored(connection, _BY_KEY, by_key):
        row = by_key[source, stored.key]
        if is_another(_looks(row), stored, has_guid=row.values[0] != row.values[1]):
            row.is_new = True
            moves.append((source, stored.key, sha256(stored.key + repr(stored).encode()).digest()))
    _ask(connection, _REKEY, moves)
    return bool(moves)


def _follow(connection: Connection, rows: Sequence[Row]) -> bool:
    unknown = [row for row in rows if row.is_new and row.notes[1] is not None]
    if not unknown:
        return False
    known = {(row.source_id, row.key) for row in rows if not row.is_new}
    links = Counter((row.source_id, row.values[1]) for row in rows if row.values[1])
    alike = {(row.source_id, row.notes[1]) for row in unknown}
    # Among entries that share a link, the title is part of the id, and may have been edited.
    twins = {
        link
        for row in unknown
        if links[link := (row.source_id, row.values[1])] > 1 and "#" in row.values[0]
    }
    gone: dict[int, dict[bytes, Looks]] = defaultdict(dict)
    for source, stored in (
        *_stored(connection, _BY_LIKENESS, alike),
        *_stored(connection, _BY_LINK, twins),
    ):
        if (source, stored.key) not in known:
            gone[source][stored.key] = stored
    arrived: dict[int, list[Looks]] = defaultdict(list)
    for row in unknown:
        if row.source_id in gone:
            arrived[row.source_id].append(_looks(row))
    with_known = {source for source, _ in known}
    moves = [
        (source, old, new)
        for source, stored_looks in gone.items()
        for old, new in renamed(
            arrived[source], list(stored_looks.values()), some_are_known=source in with_known
        ).items()
    ]
    _ask(connection, _REKEY, moves)
    found = {(source, new) for source, _, new in moves}
    for row in unknown:
        row.is_new = (row.source_id, row.key) not in found
    return bool(moves)


def _keep_ids_unique(connection: Connection, new: Sequence[Row]) -> None:
    """An entry that has moved to another key has kept its id."""
    by_key = {(row.source_id, row.key): row for row in new}
    for taken in set(_ask(connection, _TAKEN, by_key)):
        row = by_key[taken]
        row.values = (f"{row.values[0]}#{row.digest.hex()}", *row.values[1:])
        row.item = replace(row.item, id=row.values[0])


def _looks(row: Row) -> Looks:
    _, url, title, _, published, _, summary, content, *_ = row.values
    return Looks(row.key, url, title, published, (summary, content))


def _stored(
    connection: Connection, query: str, wanted: Collection[tuple[Any, ...]]
) -> list[tuple[int, Looks]]:
    return [
        (source, Looks(key, url, title, published, tuple(text)))
        for source, key, url, title, published, *text in _ask(connection, query, wanted)
    ]


def _ask(
    connection: Connection, query: str, rows: Collection[tuple[Any, ...]]
) -> list[tuple[Any, ...]]:
    if not rows:
        return []
    cursor = connection.execute(query, [list(column) for column in zip(*rows, strict=True)])
    return cursor.fetchall() if cursor.description else []
