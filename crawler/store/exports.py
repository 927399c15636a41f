"""Reading records back out."""

from collections.abc import Iterable
from contextlib import closing
from datetime import datetime
from typing import NamedTuple

from psycopg.sql import SQL, Composed, Identifier

from crawler.model.rereading import METADATA
from crawler.store.database import Connection, Row, Rows, scalar, stream
from crawler.store.records import Table
from crawler.store.sources import Selection
from crawler.store.tables import COMMENTS, ENTRIES, PAGES, RECORDS, URLS


class Export(NamedTuple):
    table: Table
    # What follows the table's own columns. A column of the source begins with `source.`.
    more: tuple[str, ...]
    # Among the records of a source that were first seen together.
    order: tuple[str, ...]

    @property
    def columns(self) -> list[str]:
        """One that `more` names too comes there, so that the older ones keep their places."""
        return [*(each for each in self.table.columns if each not in self.more), *self.more]

    @property
    def fields(self) -> list[str]:
        return ["source", *(each.split(".")[-1] for each in self.columns)]


class Window(NamedTuple):
    """The records whose latest change is above `after` and `upto` at most, or from `since` on."""

    after: int | None = None
    upto: int | None = None
    since: datetime | None = None


_SEEN = ("first_seen", "backfill")
EXPORTS = {
    "entries": Export(ENTRIES, (*_SEEN, *METADATA), ("published", "id")),
    "urls": Export(URLS, _SEEN, ("url",)),
    "pages": Export(PAGES, ("source.render_error", "changed_at", *_SEEN, "diff"), ("url",)),
    "comments": Export(COMMENTS, ("first_seen",), ("created", "id")),
}
OWN_RECORDS = Export(RECORDS, _SEEN, ("id",))
TABLES = [export.table for export in (*EXPORTS.values(), OWN_RECORDS)]

_EXPORT = SQL("""
    SELECT source.url AS source, {columns}
    FROM sources AS source JOIN {table} AS record ON record.source_id = source.id
    WHERE is_selected(source, %(filters)s)
      AND (%(after)s::bigint IS NULL OR change > %(after)s AND change <= %(upto)s)
      AND (%(since)s::timestamptz IS NULL OR changed_at >= %(since)s)
    ORDER BY {order}""")

# It is a list even where it has not been filled in.
_CATEGORIES = SQL("coalesce(record.categories, '{}') AS categories")

_HAS_RECORDS = SQL("""
    SELECT true FROM {table}
    WHERE source_id IN (SELECT id FROM sources WHERE is_selected(sources, %(filters)s))
      AND (%(after)s::bigint IS NULL OR change > %(after)s AND change <= %(upto)s)
      AND (%(since)s::timestamptz IS NULL OR changed_at >= %(since)s)
    LIMIT 1""")

_OWN_FIELDS = """
    SELECT DISTINCT jsonb_object_keys(data) FROM records
    WHERE source_id IN (SELECT id FROM sources WHERE is_selected(sources, %(filters)s))
      AND (%(after)s::bigint IS NULL OR change > %(after)s AND change <= %(upto)s)
      AND (%(since)s::timestamptz IS NULL OR changed_at >= %(since)s)
    ORDER BY 1"""


def select(
    connection: Connection, export: Export, selection: Selection, window: Window | None = None
) -> Rows:
    """Source by source or, within a window, in the order in which they were written."""
    first = ("change", "source_id") if window else ("source_id", "first_seen")
    query = _EXPORT.format(
        columns=column_list(export.columns),
        table=Identifier(export.table.name),
        order=column_list((*first, *export.order)),
    )
    return stream(connection, query, _values(selection, window), url_column="source")


def everything(connection: Connection, selection: Selection, window: Window | None = None) -> Rows:
    """Each kind of record, then all other items, whose own fields win over the store's."""
    for export in EXPORTS.values():
        yield from select(connection, export, selection, window)
    with closing(select(connection, OWN_RECORDS, selection, window)) as rows:
        yield from map(with_own_fields, rows)


def with_own_fields(row: Row) -> Row:
    data = row.pop("data")
    return row | {k: v for k, v in data.items() if v is not None or k not in row}


def field_names(
    connection: Connection, selection: Selection, window: Window | None = None
) -> list[str]:
    """Every field that `everything` gives."""
    values = _values(selection, window)
    names = [
        name
        for export in EXPORTS.values()
        if scalar(connection, _HAS_RECORDS.format(table=Identifier(export.table.name)), values)
        for name in export.fields
    ]
    own = [name for (name,) in connection.execute(_OWN_FIELDS, values)]
    if own or not names:
        names += ["source", "id", "first_seen", "backfill", *own]
    return list(dict.fromkeys(names))


def _values(selection: Selection, window: Window | None) -> dict[str, object]:
    return {"filters": selection.filters, **(window or Window())._asdict()}


def column_list(names: Iterable[str]) -> Composed:
    """The record's, unless a name begins with `source.`."""
    paths = (name.split(".") if "." in name else ("record", name) for name in names)
    return SQL(", ").join(
        _CATEGORIES if path == ("record", "categories") else Identifier(*path) for path in paths
    )
