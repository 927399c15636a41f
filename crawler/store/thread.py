"""A worker's way to the database."""

import asyncio
import os
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Concatenate, ParamSpec, TypeVar

import psycopg

from crawler.errors import DatabaseUnavailable
from crawler.store.database import Connection, Database, describe

P = ParamSpec("P")
T = TypeVar("T")

CLOSING_PATIENCE = 2
# A worker that freezes in the middle of a transaction loses its locks.
_SESSION = "SET lock_timeout = '5s'; SET idle_in_transaction_session_timeout = '2min'"
# Errors that say nothing about what was asked: connection, read-only, deadlock, resources, lock
# timeout, cancelled or stopping, I/O.
_PASSING = ("08", "25006", "40", "53", "55P03", "57", "58")


class DatabaseThread:
    """One connection on a thread of its own, so that no query blocks the event loop.

    A call with no answer after `patience` seconds loses its connection.
    """

    def __init__(self, database: Database, patience: float | None) -> None:
        self._database = database
        self._patience = patience
        self._connection: Connection | None = None
        self._is_open = False
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="store")

    async def run(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Raises DatabaseUnavailable for trouble that may pass; the next call connects afresh."""

        def call() -> T:
            try:
                if self._connection is None:
                    self._connection = self._database.connect()
                    self._connection.execute(_SESSION)
                return query(self._connection, *args, **kwargs)
            except psycopg.Error as error:
                is_open = self._connection and not self._connection.closed
                if is_open and not (error.sqlstate or "").startswith(_PASSING):
                    raise
                self._disconnect()
                raise DatabaseUnavailable(f"PostgreSQL failed: {describe(error)}") from None

        self._is_open = True
        return await self._on_thread(call, self._patience)

    async def close(self) -> None:
        """A later call connects afresh."""
        if self._is_open:
            self._is_open = False
            await self._on_thread(self._disconnect, CLOSING_PATIENCE)

    async def _on_thread(self, call: Callable[[], T], patience: float | None) -> T:
        loop = asyncio.get_running_loop()
        watchdog = loop.call_later(patience, self._cut) if patience else None
        try:
            return await loop.run_in_executor(self._thread, call)
        finally:
            if watchdog:
                watchdog.cancel()

    def _cut(self) -> None:
        # A frozen server still answers keepalives. Only this wakes the thread that waits for it.
        if connection := self._connection:
            with (
                suppress(OSError, psycopg.Error),
                socket.socket(fileno=os.dup(connection.fileno())) as end,
            ):
                end.shutdown(socket.SHUT_RDWR)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
