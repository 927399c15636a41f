"""A worker's way to the database."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

import psycopg

from crawler.errors import DatabaseUnavailable
from crawler.store.database import Connection, ConnectionLost, describe
from crawler.store.watched import WatchedConnection, WatchedDatabase

P = ParamSpec("P")
T = TypeVar("T")

CLOSING_PATIENCE = 2
# A worker that freezes in the middle of a transaction, or vanishes, loses its locks.
_SESSION = """
    SET lock_timeout = '5s'; SET idle_in_transaction_session_timeout = '2min';
    SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"""
# Errors that say nothing about what was asked: connection, read-only, deadlock, resources, lock
# timeout, cancelled or stopping, I/O.
_PASSING = ("08", "25006", "40", "53", "55P03", "57", "58")


class DatabaseThread:
    """One connection on a thread of its own, so that no query blocks the event loop.

    A call loses its connection if that goes silent, or after `patience` seconds even if the server
    is working. Each time, both limits double for that query, in case it is only slow.
    """

    def __init__(self, database: WatchedDatabase, patience: float | None) -> None:
        self._database = database
        self._patience = patience or math.inf
        self._connection: WatchedConnection | None = None
        self._cuts: Counter[str] = Counter()
        self._closing_by = math.inf
        self._is_open = False
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="store")

    async def run(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Raises DatabaseUnavailable for trouble that may pass; the next call connects afresh."""
        name = getattr(query, "__qualname__", "")
        call = partial(self._call, name, lambda connection: query(connection, *args, **kwargs))
        self._is_open = True
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)

    async def close(self) -> None:
        """A later call connects afresh."""
        if self._is_open:
            self._is_open = False
            self._closing_by = time.monotonic() + CLOSING_PATIENCE
            if connection := self._connection:
                connection.deadline = self._closing_by
            try:
                await asyncio.get_running_loop().run_in_executor(self._thread, self._disconnect)
            finally:
                self._closing_by = math.inf

    def _call(self, name: str, query: Callable[[Connection], T]) -> T:
        if self._connection and self._connection.opened_at < self._database.last_loss:
            self._database.abandon(self._connection)
            self._disconnect()
        connection, is_ready = self._connection, bool(self._connection)
        try:
            connection = self._connection = connection or self._database.open()
            stretch = 2 ** self._cuts[name]
            connection.silence = stretch * self._database.silence
            connection.deadline = min(time.monotonic() + stretch * self._patience, self._closing_by)
            if not is_ready:
                self._database.set_up(connection)
                connection.execute(_SESSION)
                is_ready = True
            result = query(connection)
        except psycopg.Error as error:
            is_lost = not connection or connection.closed
            if not (is_lost or (error.sqlstate or "").startswith(_PASSING)):
                raise
            is_ready, cut_because = False, connection and connection.cut_because
            self._cuts[name] += bool(cut_because)
            kind = ConnectionLost if is_lost else DatabaseUnavailable
            raise kind(f"PostgreSQL failed: {cut_because or describe(error)}") from None
        finally:
            if not is_ready:
                self._disconnect()
        del self._cuts[name]
        return result

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
