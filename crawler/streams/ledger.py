"""Commits a reader's steps, then passes on the comments that proved new or changed."""

import logging
from collections.abc import Callable, Collection
from datetime import timedelta
from typing import Concatenate, ParamSpec, TypeVar

from scrapy.crawler import Crawler

from crawler.engine.worker import Worker
from crawler.model.streams import Debt, Position
from crawler.sources import Source
from crawler.store import streams
from crawler.store.database import Connection
from crawler.store.streams import Step, StreamLeases
from crawler.streams.watch import StreamWatch
from crawler.util.urls import hide_password

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")


class LeaseLost(Exception):
    """The stream was paused, changed or removed, or another reader has it."""


class Ledger:
    """All of a crawl's streams share its connection."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._worker = worker = Worker.from_crawler(crawler)
        self._watch = StreamWatch.from_crawler(crawler)
        self._link = worker.new_link()
        self.leases = StreamLeases(
            worker.leases.worker, worker.leases.spider, timedelta(seconds=worker.config.lease)
        )

    async def run(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._worker.persist(lambda: self._link.run(query, *args, **kwargs))

    async def load(self, source: Source, name: str) -> tuple[Position, dict[int, Debt]]:
        return await self.run(streams.load, source.id, name)

    async def stored_ids(self, source: Source, ids: Collection[str]) -> set[str]:
        return await self.run(streams.stored_ids, source.id, ids)

    async def commit(self, source: Source, step: Step) -> None:
        written = await self.run(self.leases.commit, step)
        if written is None:
            raise LeaseLost
        self._count(step, [row.is_new for row in written.rows])
        for warning in step.changes.warnings:
            logger.warning("source %d: %s", source.id, warning)
        for gap in step.changes.gaps:
            size = f" of {gap.size:,} ids" if gap.size else ""
            logger.warning("source %d: stored a gap%s: %s", source.id, size, gap.reason)
        url = hide_password(source.url)
        for row in written.rows:
            row.item.source, row.item.first_seen = url, row.first_seen
            await self._crawler.engine.scraper.start_itemproc_async(row.item, response=None)

    async def close(self) -> None:
        await self._link.close()

    def _count(self, step: Step, are_new: list[bool]) -> None:
        self._crawler.stats.inc_value("records/new", sum(are_new))
        self._crawler.stats.inc_value("records/changed", len(are_new) - sum(are_new))
        self._watch.count("steps")
        self._watch.count("gaps", len(step.changes.gaps))
        self._watch.count("ids_skipped", sum(gap.size for gap in step.changes.gaps))
