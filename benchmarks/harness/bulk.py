"""Writing millions of rows quickly, to set a store up."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

_INDEXES = """
    SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index
    WHERE indrelid = ANY (%s::regclass[]) AND NOT indisprimary"""


@contextmanager
def in_bulk(connection: psycopg.Connection[Any], *tables: str) -> Iterator[None]:
    """With no checks of foreign keys, and with these tables' indexes built last."""
    with connection.transaction():
        connection.execute("""
            SET LOCAL session_replication_role = replica; SET LOCAL jit = off;
            SET LOCAL maintenance_work_mem = '512MB'; SET LOCAL work_mem = '64MB'""")
        indexes = dict(connection.execute(_INDEXES, [list(tables)]).fetchall())
        connection.execute(f"DROP INDEX {', '.join(indexes)}")
        yield
        for definition in indexes.values():
            connection.execute(definition)
    connection.execute(f"VACUUM ANALYZE source_counts, source_names, {', '.join(tables)}")
