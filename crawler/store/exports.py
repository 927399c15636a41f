"""Reading records back out."""

from contextlib import closing
from typing import NamedTuple

from crawler.store.database import Connection, Rows, stream
from crawler.store.records import Table
from crawler.store.sources import Selection
from crawler.store.tables import COMMENTS, ENTRIES, PAGES, RECORDS, URLS


class Export(NamedTuple):
    table: Table
    # What follows the table's own columns, as `source.` or `record.` and a column.
    more: tuple[str, ...]
    # Among the records of a source that were first seen together.
    order: str

    @property
    def fields(self) -> list[str]:
        return ["source", *self.table.columns, *(each.partition(".")[2] for each in self.more)]


class Window(NamedTuple):
    """The records whose latest change is above `after`, and `upto` at most."""

    after: int
    upto: int


_SEEN = ("record.first_seen", "record.backfill")
EXPORTS = {
    "entries": Export(ENTRIES, _SEEN, "record.published, record.id"),
    "urls": Export(URLS, _SEEN, "record.url"),
    "pages": Export(PAGES, ("source.render_error", "record.changed_at", *_SEEN), "record.url"),
    "comments": Export(COMMENTS, ("record.first_seen",), "record.created, record.id"),
}
_RECORDS = Export(RECORDS, _SEEN, "record.id")
TABLES = [export.table for export in (*EXPORTS.values(), _RECORDS)]

_SELECT = """
    SELECT source.url AS source, {columns}
    FROM (SELECT id, url, render_error FROM sources WHERE {where}) AS source
    JOIN {table} AS record ON record.source_id = source.id
    WHERE {within} ORDER BY {order}"""

_OF_SELECTION = """
    FROM {table} WHERE source_id IN (SELECT id FROM sources WHERE {where}) AND {within}"""


def select(
    connection: Connection, export: Export, selection: Selection, window: Window | None = None
) -> Rows:
    """Source by source or, within a window, in the order in which they were written."""
    columns = ", ".join([*(f"record.{column}" for column in export.table.columns), *export.more])
    first = "record.change, record.source_id" if window else "record.source_id, record.first_seen"
    query = _SELECT.format(
        columns=columns,
        where=selection.where,
        table=export.table.name,
        within=_within(window),
        order=f"{first}, {export.order}",
    )
    return stream(connection, query, vars(selection), url_column="source")


def everything(connection: Connection, selection: Selection, window: Window | None = None) -> Rows:
    """Each kind of record, then all other items, whose own fields win over the store's."""
    for export in EXPORTS.values():
        yield from select(connection, export, selection, window)
    with closing(select(connection, _RECORDS, selection, window)) as rows:
        for row in rows:
            data = row.pop("data")
            yield row | {k: v for k, v in data.items() if v is not None or k not in row}


def field_names(
    connection: Connection, selection: Selection, window: Window | None = None
) -> list[str]:
    """Every field that `everything` gives."""

    def found(what: str, table: Table, rest: str) -> list[str]:
        rows = _OF_SELECTION.format(table=table.name, where=selection.where, within=_within(window))
        return [
            row[0] for row in connection.execute(f"SELECT {what} {rows} {rest}", vars(selection))
        ]

    names = [
        name
        for export in EXPORTS.values()
        if found("1", export.table, "LIMIT 1")
        for name in export.fields
    ]
    own = found("DISTINCT jsonb_object_keys(data)", RECORDS, "ORDER BY 1")
    if own or not names:
        names += ["source", "id", "first_seen", "backfill", *own]
    return list(dict.fromkeys(names))


def _within(window: Window | None) -> str:
    return f"change > {window.after:d} AND change <= {window.upto:d}" if window else "true"
