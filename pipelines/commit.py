"""Commits visits in batches, and the steps of a long visit one by one."""

import asyncio
import logging
import time
from dataclasses import replace
from typing import Any, NamedTuple, Self

import psycopg
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from crawler.engine.frontier import Frontier
from crawler.engine.outages import Outages
from crawler.engine.parser_queue import ParserQueue
from crawler.engine.visits import Receipt, Step, Visit
from crawler.engine.wiring import step_committed, visits_committed
from crawler.engine.worker import Worker
from crawler.errors import DatabaseUnavailable, SourceTrouble
from crawler.model.outcomes import UNCOUNTED
from crawler.policy.schedule import Rules
from crawler.spider import SourceSpider
from crawler.store.database import describe
from crawler.store.parts import commit_step
from crawler.store.visits import commit_visits
from crawler.util.text import one_line
from pipelines.handover import Handover

logger = logging.getLogger(__name__)

# How long the first visit of a batch waits for company.
LINGER = 0.2
_GLANCE = 0.02
LARGEST_BATCH = 200
# So many parts in a row that are throttled or `local` end their visit with that class.
MOST_SETBACKS = 3


class _Waiting(NamedTuple):
    visit: Visit
    receipt: asyncio.Future[Receipt]
    deadline: float


class CommitPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._worker = Worker.from_crawler(crawler)
        self._frontier = Frontier.from_crawler(crawler)
        self._outages = Outages.from_crawler(crawler)
        self._turns = ParserQueue.from_crawler(crawler)
        self._handover = Handover(crawler)
        self._link = self._worker.new_link()
        self._waiting: list[_Waiting] = []
        self._writer: asyncio.Task[None] | None = None
        assert isinstance(crawler.spider, SourceSpider)
        config = self._worker.config
        self._rules = Rules(config.recheck, config.park_after, crawler.spider.max_retry_after)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def close_spider(self) -> None:
        await self._link.close()

    async def process_item(self, item: Any) -> Any:
        # Waiting here keeps the response in Scrapy's scraper slot, which is the back-pressure.
        if isinstance(item, Step):
            with self._turns.storing(len(item.records)):
                await self._commit_step(item)
        elif not isinstance(item, Visit):
            return item
        elif not (item.accepted or item.open_legs):
            item.accepted = True
            if item.failure:
                item.failure = await self._outages.judge(item.failure)
            with self._turns.storing(len(item.records)):
                receipt = await self._enqueue(item)
                await self._handover.pass_on(receipt, backfill=item.source.is_unread)
            item.records = []
        raise DropItem("the visit goes no further than the store", log_level="DEBUG")

    async def _commit_step(self, step: Step) -> None:
        visit, worker = step.visit, self._worker.leases.worker
        await self._weigh(step)
        try:
            receipt = await self._worker.persist(lambda: self._link.run(commit_step, worker, step))
        except DatabaseUnavailable:
            receipt = None
        except Exception as error:
            visit.note_problem(f"{step.part.url}: it could not be stored: {_cause(error)}")
            return
        finally:
            step.records = []
        if receipt is None:
            visit.released = True
            return
        visit.stepped_new += receipt.new
        visit.stepped_fresh += len(receipt.fresh)
        self._crawler.signals.send_catch_log(step_committed, receipt=receipt)
        await self._handover.pass_on(receipt, backfill=step.part.is_backfill)
        # The source stays due, and its next visit goes on from here.
        if len(visit.open_legs) > 1 and not (visit.halted or step.part.is_unfinished):
            visit.released |= self._frontier.should_give_way(visit.source.site)

    async def _weigh(self, step: Step) -> None:
        """What the part's outcome means for the rest of its visit."""
        visit, part = step.visit, step.part
        if part.unchanged and part.known.revision and part.revision != part.known.revision:
            # A cache may still have had the old file, so the new revision is believed next time.
            part.revision, visit.must_be_reread = "", True
        if not (met := part.failure):
            visit.setbacks = 0
            return
        part.failure = failure = await self._outages.judge(met)
        visit.max_age = max(visit.max_age, failure.retry_after or 0)
        is_setback = failure.error in UNCOUNTED and not failure.sticky
        visit.setbacks = visit.setbacks + 1 if is_setback else 0
        if failure.error != met.error or visit.setbacks >= MOST_SETBACKS:
            visit.halted = True
            visit.fail(replace(failure, detail=one_line(f"{part.url}: {failure.detail}")))

    def _enqueue(self, visit: Visit) -> asyncio.Future[Receipt]:
        receipt: asyncio.Future[Receipt] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(visit, receipt, time.monotonic() + self._worker.config.lease))
        if not self._writer or self._writer.done():
            self._writer = asyncio.create_task(self._write_batches())
        return receipt

    async def _write_batches(self) -> None:
        while self._waiting:
            for _ in range(round(LINGER / _GLANCE)):
                await asyncio.sleep(_GLANCE)
                if len(self._waiting) >= min(LARGEST_BATCH, self._frontier.held):
                    break
            batch, self._waiting = self._waiting[:LARGEST_BATCH], self._waiting[LARGEST_BATCH:]
            receipts = await self._commit([each.visit for each in batch])
            for each in batch:
                if each.visit in receipts:
                    continue
                if time.monotonic() < each.deadline and not self._worker.is_stopping:
                    self._waiting.append(each)
                else:
                    receipts |= self._abandon(
                        each.visit, "another transaction keeps its row locked"
                    )
            self._crawler.signals.send_catch_log(visits_committed, receipts=receipts.values())
            for visit, future, _ in batch:
                if visit in receipts:
                    visit.last_attempt = None
                    self._frontier.done(visit.source)
                    if not future.done():
                        future.set_result(receipts[visit])

    async def _commit(self, visits: list[Visit]) -> dict[Visit, Receipt]:
        """If a batch is refused, its halves are tried, down to the one visit that is at fault."""
        worker = self._worker.leases.worker
        try:
            return await self._worker.persist(
                lambda: self._link.run(commit_visits, worker, visits, self._rules)
            )
        except DatabaseUnavailable:
            return {visit: Receipt(visit) for visit in visits}
        except Exception as error:
            cause = _cause(error)
        if len(visits) > 1:
            half = len(visits) // 2
            return await self._commit(visits[:half]) | await self._commit(visits[half:])
        (visit,) = visits
        failure = SourceTrouble(f"the visit could not be stored: {cause}").outcome
        if visit.failure and visit.failure.sticky and not visit.records:
            return self._abandon(visit, cause)
        logger.error("source %d: %s", visit.source.id, failure.detail)
        visit.failure, visit.records = failure, []
        return await self._commit(visits)

    def _abandon(self, visit: Visit, cause: str) -> dict[Visit, Receipt]:
        logger.error("source %d: no outcome could be stored: %s", visit.source.id, cause)
        self._crawler.stats.inc_value("sources/unstored")
        return {visit: Receipt(visit)}


def _cause(error: Exception) -> str:
    return describe(error) if isinstance(error, psycopg.Error) else repr(error)
