"""Passes new and changed records on to feed exports and users' pipelines, after their commit."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any

from itemadapter import ItemAdapter
from pydispatch.dispatcher import getAllReceivers, liveReceivers  # type: ignore[import-untyped]
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats

from crawler.engine.visits import Receipt
from crawler.items import Entry, Page, SitemapUrl
from crawler.util.times import iso_time
from crawler.util.urls import hide_password


class Handover:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @cached_property
    def _is_wanted(self) -> bool:
        """Scrapy's way with an item costs more than storing it, so it is spared if nobody looks."""
        crawler = self._crawler
        listeners = liveReceivers(getAllReceivers(crawler, signals.item_scraped))
        return (
            len(crawler.engine.scraper.itemproc.middlewares) > 1
            or crawler.settings["LOG_LEVEL"] in ("DEBUG", 10)
            or any(not isinstance(getattr(each, "__self__", None), CoreStats) for each in listeners)
        )

    async def pass_on(self, receipt: Receipt, *, backfill: bool) -> None:
        if not receipt.fresh:
            return
        if not self._is_wanted:
            self._crawler.stats.inc_value("item_scraped_count", len(receipt.fresh))
            return
        url = hide_password(receipt.visit.source.url)
        for record, first_seen in receipt.fresh:
            _stamp(record, url, first_seen, backfill)
            if isinstance(record, Page):
                record.changed_at = receipt.committed_at
            await self._crawler.engine.scraper.start_itemproc_async(record, response=None)


def _stamp(record: Any, source: str, first_seen: datetime, backfill: bool) -> None:
    """Fill in what the store knows, where the item has room for it and left it empty."""
    if isinstance(record, Entry | SitemapUrl | Page):
        record.source, record.first_seen, record.backfill = source, first_seen, backfill
        return
    adapter = ItemAdapter(record)
    known = {"source": source, "first_seen": iso_time(first_seen), "backfill": backfill}
    for name, value in known.items():
        if adapter.get(name) is None:
            with suppress(KeyError, AttributeError, ValueError):
                adapter[name] = value
