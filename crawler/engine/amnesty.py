"""Takes back the blame for failures that turn out to belong to an incident."""

import asyncio
import logging
import time
from contextlib import suppress

import psycopg

from crawler.engine.tally import Tally
from crawler.engine.worker import Worker
from crawler.errors import DatabaseUnavailable
from crawler.policy.incidents import Incident
from crawler.store.incidents import pardon
from crawler.util.text import counted

logger = logging.getLogger(__name__)

INTERVAL = 1
# For this long after an incident was last seen, other workers may still commit failures of it.
AFTERMATH = 8


class Amnesty:
    """Some were blamed before enough others had failed, or by a worker that saw too few."""

    def __init__(self, worker: Worker, tally: Tally) -> None:
        self._tally = tally
        self._store = worker.new_thread()
        # For each class and kind of incident, the times between which failures are pardoned.
        self._spans: dict[tuple[str, bool], tuple[float, float]] = {}
        self._pardoning: asyncio.Task[None] | None = None

    def declare(self, error: str, incident: Incident) -> None:
        since, _ = self._spans.get((error, incident.is_general), (incident.since, 0))
        self._spans[error, incident.is_general] = since, time.monotonic() + AFTERMATH
        if not self._pardoning or self._pardoning.done():
            self._pardoning = asyncio.create_task(self._keep_pardoning())

    async def close(self) -> None:
        if self._pardoning:
            self._pardoning.cancel()
            await self._pardon()

    async def _keep_pardoning(self) -> None:
        while self._spans:
            await asyncio.sleep(INTERVAL)
            await self._pardon()

    async def _pardon(self) -> None:
        for (error, is_general), (since, until) in list(self._spans.items()):
            with suppress(DatabaseUnavailable, psycopg.Error):
                now = time.monotonic()
                ago = now - since + INTERVAL, now - until
                if count := await self._store.run(pardon, error, *ago, is_general=is_general):
                    self._tally.add("sources/pardoned", count)
                    blamed = counted(count, "source")
                    logger.warning(
                        "incident: the blame for %s is taken back from %s", error, blamed
                    )
                if self._spans[error, is_general][1] < now:
                    del self._spans[error, is_general]
