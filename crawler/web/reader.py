"""Runs the dashboard's reads off the event loop, and turns their failures into one error."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import psycopg

from crawler.errors import DatabaseUnavailable
from crawler.store.dashboard import snapshot
from crawler.store.database import Connection, Database, describe

T = TypeVar("T")

STATEMENT_PATIENCE = 5
# For the wait for a thread, the connection and all the statements of a read.
READ_PATIENCE = 15


class SnapshotReader:
    """Each read has a new connection, so a database that comes back needs no mending here."""

    def __init__(self, database: Database, threads: int) -> None:
        self._database = database
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="dashboard")

    async def read(self, function: Callable[[Connection], T]) -> T:
        """Raises DatabaseUnavailable, with a cause that is fit to show."""
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(READ_PATIENCE):
                return await loop.run_in_executor(self._threads, self._read, function)
        except TimeoutError:
            raise DatabaseUnavailable(f"PostgreSQL gave no answer in {READ_PATIENCE} s") from None
        except psycopg.Error as error:
            raise DatabaseUnavailable(f"PostgreSQL failed: {describe(error)}") from None

    def _read(self, function: Callable[[Connection], T]) -> T:
        with self._database.connect() as connection, snapshot(connection, STATEMENT_PATIENCE):
            return function(connection)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
