"""Commits results in batches, then counts them and hands their new records on."""

import asyncio
import logging
import random
import time
from dataclasses import replace
from datetime import datetime

import psycopg

from crawler.engine.frontier import Frontier
from crawler.engine.handover import Handover
from crawler.engine.parser_queue import ParserQueue
from crawler.engine.tally import Tally
from crawler.engine.worker import Worker
from crawler.errors import DatabaseUnavailable, SourceTrouble
from crawler.model.decisions import Decision, News, Receipt
from crawler.model.results import Result, Step
from crawler.model.state import State
from crawler.policy.decide import decide
from crawler.policy.schedule import Rules
from crawler.store.commit import Transaction
from crawler.store.database import describe

logger = logging.getLogger(__name__)

# How long the first visit of a batch waits for company.
LINGER = 0.2
_GLANCE = 0.02
LARGEST_BATCH = 200
# How long a locked row is waited for in a crawl that is stopping. Otherwise it is one lease.
LAST_WAIT = 1


class NotStored(Exception):
    """The database refused a result."""


class Committer:
    def __init__(
        self,
        worker: Worker,
        frontier: Frontier,
        rules: Rules,
        parsers: ParserQueue,
        tally: Tally,
        handover: Handover,
    ) -> None:
        self._worker = worker
        self._frontier = frontier
        self._rules = rules
        self._parsers = parsers
        self._tally = tally
        self._handover = handover
        self._store = worker.new_thread()
        self._waiting: dict[Result, asyncio.Future[Receipt | None]] = {}
        self._writer: asyncio.Task[None] | None = None

    async def step(self, result: Step) -> Receipt:
        """Commit under a lease that goes on. Raises NotStored."""
        receipt = await self._outwait_locks(result)
        await self._announce(receipt)
        return receipt

    async def finish(self, result: Result) -> None:
        """Commit a source's last result, and let go of the source."""
        try:
            receipt = await self._outwait_locks(result)
        except NotStored as error:
            if result.records or not (result.failure and result.failure.sticky):
                failure = SourceTrouble(f"the visit could not be stored: {error}").outcome
                logger.error("source %d: %s", result.source.id, failure.detail)
                await self.finish(replace(result, records=(), failure=failure))
                return
            receipt = self._abandon(result, str(error))
        self._frontier.done(result.source)
        await self._announce(receipt)

    async def _announce(self, receipt: Receipt) -> None:
        self._tally.count(receipt)
        with self._parsers.storing(len(receipt.fresh)):
            await self._handover.pass_on(receipt)

    async def _outwait_locks(self, result: Result) -> Receipt:
        locked_since = None
        while not (receipt := await self._enqueue(result)):
            locked_since = locked_since or time.monotonic()
            patience = LAST_WAIT if self._worker.is_stopping else self._worker.config.lease
            if time.monotonic() - locked_since > patience:
                return self._abandon(result, "another transaction keeps its row locked")
            await asyncio.sleep(LINGER)
        return receipt

    def _abandon(self, result: Result, cause: str) -> Receipt:
        logger.error("source %d: no outcome could be stored: %s", result.source.id, cause)
        self._tally.add("sources/unstored")
        return Receipt(result)

    async def _enqueue(self, result: Result) -> Receipt | None:
        """None if its source's row was locked."""
        self._waiting[result] = asyncio.get_running_loop().create_future()
        if not self._writer or self._writer.done():
            self._writer = asyncio.create_task(self._write_batches())
        with self._parsers.storing(len(result.records)):
            return await asyncio.shield(self._waiting[result])

    async def _write_batches(self) -> None:
        while self._waiting:
            deadline = time.monotonic() + LINGER
            while not self._has_a_batch() and time.monotonic() < deadline:  # noqa: ASYNC110
                await asyncio.sleep(_GLANCE)
            # The earliest result of each source.
            firsts = {result.source.id: result for result in reversed(self._waiting)}
            batch = [result for result in self._waiting if firsts[result.source.id] is result]
            await self._commit(batch[:LARGEST_BATCH])

    def _has_a_batch(self) -> bool:
        """A step waits for no company, since its source's next one waits for it."""
        is_full = len(self._waiting) >= min(LARGEST_BATCH, self._frontier.held)
        return is_full or any(isinstance(result, Step) for result in self._waiting)

    async def _commit(self, batch: list[Result]) -> None:
        """If a batch is refused, its halves are tried, down to the one result that is at fault."""
        transaction = Transaction(self._worker.leases, batch, self._decide)
        try:
            receipts = await self._worker.persist(lambda: self._store.run(transaction.run))
        except DatabaseUnavailable:
            receipts = {result: Receipt(result) for result in batch}
        except Exception as error:
            if half := len(batch) // 2:
                await self._commit(batch[:half])
                await self._commit(batch[half:])
            else:
                cause = describe(error) if isinstance(error, psycopg.Error) else repr(error)
                self._waiting.pop(batch[0]).set_exception(NotStored(cause))
            return
        for result in batch:
            self._waiting.pop(result).set_result(receipts.get(result))

    def _decide(self, old: State, result: Result, news: News, now: datetime) -> Decision:
        return decide(old, result, news, now, self._rules, random.random())
