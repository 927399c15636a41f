"""Runs the dashboard's changes off the event loop, one at a time."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import psycopg

from crawler.errors import RevisitError
from crawler.store.dashboard import limit_lock_waits
from crawler.store.database import Connection, Database, describe

T = TypeVar("T")

LOCK_PATIENCE = 15


class ChangeFailed(RevisitError):
    """The database refused a change, or broke off. Batches that were committed stay so."""


class Writer:
    """A change that has begun goes on to its end, even if its browser leaves."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="dashboard-changes")

    async def write(self, function: Callable[[Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._write, function)

    def _write(self, function: Callable[[Connection], T]) -> T:
        try:
            with self._database.connect() as connection:
                limit_lock_waits(connection, LOCK_PATIENCE)
                return function(connection)
        except psycopg.Error as error:
            raise ChangeFailed(f"PostgreSQL failed: {describe(error)}") from None

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
