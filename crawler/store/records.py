"""Writing only those records that are new or changed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any

from psycopg import adapters
from psycopg.adapt import Dumper
from psycopg.pq import Format

from crawler.store.database import Connection

Values = tuple[Any, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    name: str
    columns: tuple[str, ...]
    # Written with each row, though a difference in them is no change.
    notes: tuple[str, ...] = ()
    # For a row that differs from the stored values: amends it, and says if the change is news.
    reconcile: "Callable[[Row, Values, datetime], bool] | None" = None
    # Once the rows have been compared: mends the keys of stored records, and says if it did.
    rekey: "Callable[[Connection, Sequence[Row]], bool] | None" = None


@dataclass(slots=True, eq=False)
class Row:
    table: Table
    source_id: int
    key: bytes
    digest: bytes
    values: Values
    item: Any
    notes: Values = ()
    # Set by `write`.
    is_new: bool = False
    first_seen: datetime | None = None
    # Set for `reconcile`: the stored record is in format version 1.
    meets_v1: bool = False


def digest_of(values: Values) -> bytes:
    return key_of("\0".join(["\1" if value is None else str(value) for value in values]))


def key_of(text: str) -> bytes:
    return sha256(text.encode()).digest()[:16]


class _JsonText(Dumper):
    """jsonb from text that is JSON already."""

    oid = adapters.types["jsonb"].oid
    format = Format.BINARY

    def dump(self, obj: str) -> bytes:
        return b"\x01" + obj.encode()


def write(connection: Connection, rows: Iterable[Row], now: datetime) -> None:
    """Store the rows that are new or changed, and set `first_seen` on those alone.

    The caller holds the lock on each row's source, so nobody else writes the same keys.
    """
    by_table: dict[Table, list[Row]] = {}
    for row in rows:
        by_table.setdefault(row.table, []).append(row)
    for table, table_rows in by_table.items():
        new, changed = _compare(connection, table, table_rows, now)
        if table.rekey and table.rekey(connection, table_rows):
            new, changed = _compare(connection, table, table_rows, now)
        if changed and table.reconcile:
            changed = _reconcile(connection, table, changed, now)
        if new or changed:
            (change,) = next(connection.execute("SELECT next_change()"))
            _insert(connection, table, new, change)
            _update(connection, table, changed, change)


def _compare(
    connection: Connection, table: Table, rows: Sequence[Row], now: datetime
) -> tuple[list[Row], list[Row]]:
    stored = _stored(connection, table, rows, ("digest", "first_seen"))
    new, changed = [], []
    for row in rows:
        digest, first_seen = stored.get((row.source_id, row.key), (None, now))
        row.is_new = digest is None
        row.first_seen = None if digest == row.digest else first_seen
        if row.is_new:
            new.append(row)
        elif row.first_seen:
            changed.append(row)
    return new, changed


def _reconcile(connection: Connection, table: Table, rows: list[Row], now: datetime) -> list[Row]:
    """The rows whose change is news. The others are brought up to date quietly."""
    assert table.reconcile
    stored = _stored(connection, table, rows, (*table.columns, "format"))
    quiet = []
    for row in rows:
        found = stored[row.source_id, row.key]
        before, row.meets_v1 = found[:-1], found[-1] is None
        if not table.reconcile(row, before, now):
            row.first_seen = None
            if row.values != before:
                quiet.append((*row.values, row.digest, row.source_id, row.key))
    _set(connection, table, [f"{name} = %s" for name in (*table.columns, "digest")], quiet)
    return [row for row in rows if row.first_seen]


def _stored(
    connection: Connection, table: Table, rows: Sequence[Row], columns: Sequence[str]
) -> dict[tuple[int, bytes], Values]:
    found = connection.execute(
        f"""SELECT source_id, key, {", ".join(columns)}
            FROM unnest(%b::bigint[], %b::bytea[]) AS given (source_id, key)
            JOIN {table.name} USING (source_id, key)""",
        [[row.source_id for row in rows], [row.key for row in rows]],
        binary=True,
    )
    return {row[:2]: row[2:] for row in found.fetchall()}


def _insert(connection: Connection, table: Table, rows: Sequence[Row], change: int) -> None:
    if not rows:
        return
    columns = ", ".join(("source_id", "key", "digest", "change", *table.columns, *table.notes))
    with connection.cursor() as cursor:
        described = cursor.execute(f"SELECT {columns} FROM {table.name} LIMIT 0").description
        cursor.adapters.register_dumper(None, _JsonText)
        with cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN (FORMAT binary)") as copy:
            copy.set_types([column.type_code for column in described or ()])
            for row in rows:
                copy.write_row(
                    (row.source_id, row.key, row.digest, change, *row.values, *row.notes)
                )


def _update(connection: Connection, table: Table, rows: Sequence[Row], change: int) -> None:
    names = (*table.columns, *table.notes, "digest", "change")
    _set(
        connection,
        table,
        [*(f"{name} = %s" for name in names), "changed_at = now()"],
        [(*row.values, *row.notes, row.digest, change, row.source_id, row.key) for row in rows],
    )


def _set(connection: Connection, table: Table, assignments: list[str], rows: list[Values]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(
                f"""UPDATE {table.name} SET {", ".join(assignments)}
                    WHERE source_id = %s AND key = %s""",
                rows,
            )
