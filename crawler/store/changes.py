"""How far the numbered writes of records can be read with none still to appear."""

import time
from collections.abc import Iterable

from psycopg.sql import SQL, Identifier

from crawler.errors import RevisitError
from crawler.store.database import Connection, scalar
from crawler.store.records import Table

PATIENCE = 30
_POLL = 0.02

_DATABASE_ID = "SELECT extract(epoch FROM min(applied_at))::text FROM revisit_migrations"
_LAST_ISSUED = "SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM changes"
_IS_STANDBY = "SELECT pg_is_in_recovery()"
_LAST_STORED = SQL("SELECT coalesce(max(change), 0) FROM {table} WHERE change <= %s")
_NEXT_STORED = SQL("SELECT min(change) FROM {table} WHERE change > %s")

# The transactions that hold the lock which `next_change` takes.
_WRITERS = """
    SELECT virtualtransaction, pid FROM pg_locks
    WHERE locktype = 'advisory' AND granted AND objsubid = 1
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND (classid::bigint << 32 | objid::bigint) = hashtext('revisit changes')"""


def database_id(connection: Connection) -> str:
    """When the schema was made, to the microsecond. It survives a dump and a restore."""
    return str(scalar(connection, _DATABASE_ID))


def last_issued(connection: Connection) -> int:
    return int(scalar(connection, _LAST_ISSUED))


def next_stored(connection: Connection, tables: Iterable[Table], after: int) -> int | None:
    queries = (_NEXT_STORED.format(table=Identifier(table.name)) for table in tables)
    return min(filter(None, (scalar(connection, each, [after]) for each in queries)), default=None)


def settled(connection: Connection, tables: Iterable[Table], patience: float = PATIENCE) -> int:
    """The latest change in `tables` such that every earlier one is committed or rolled back.

    A writer takes the lock before its number and keeps it to the end. So it is enough to outwait
    those that hold it now, and no writer ever waits for us.
    """
    if scalar(connection, _IS_STANDBY):
        raise RevisitError("a cursor needs the primary database: a standby cannot see its writers")
    issued = last_issued(connection)
    awaited, deadline = set(connection.execute(_WRITERS)), time.monotonic() + patience
    while awaited:
        if time.monotonic() > deadline:
            pids = ", ".join(sorted(str(pid) for _, pid in awaited))
            raise RevisitError(
                f"a transaction that writes records has been open for over {patience:g} s "
                f"(PostgreSQL pid {pids}); nothing was exported, so try again when it has ended"
            )
        time.sleep(_POLL)
        awaited &= set(connection.execute(_WRITERS))
    # Not `issued` itself: after a crash, a number that was never committed can be issued again.
    queries = (_LAST_STORED.format(table=Identifier(table.name)) for table in tables)
    return max(int(scalar(connection, query, [issued])) for query in queries)
