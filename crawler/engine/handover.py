"""Passes new and changed records on to feed exports and users' pipelines, after their commit."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any

from itemadapter import ItemAdapter
from scrapy.statscollectors import StatsCollector

from crawler.items import Entry, Page, SitemapUrl
from crawler.model.comment import Comment
from crawler.model.decisions import Receipt
from crawler.net.hooks import Engine
from crawler.util.times import iso_time
from crawler.util.urls import hide_password


class Handover:
    def __init__(self, engine: Engine, stats: StatsCollector, *, is_logged: bool) -> None:
        self._engine = engine
        self._stats = stats
        self._is_logged = is_logged

    @cached_property
    def _is_wanted(self) -> bool:
        """Scrapy's way with an item costs more than storing it, so it is spared if nobody looks."""
        return self._is_logged or self._engine.has_item_consumers

    async def pass_on(self, receipt: Receipt) -> None:
        if not receipt.fresh:
            return
        if not self._is_wanted:
            self._stats.inc_value("item_scraped_count", len(receipt.fresh))
            return
        url = hide_password(receipt.result.source.url)
        for record, first_seen in receipt.fresh:
            _stamp(record, url, first_seen, receipt.result.backfill)
            if isinstance(record, Page):
                record.changed_at = receipt.committed_at
            await self._engine.process_item(record)


def _stamp(record: Any, source: str, first_seen: datetime, backfill: bool) -> None:
    """Fill in what the store knows, where the item has room for it and left it empty."""
    if isinstance(record, Comment):
        record.source, record.first_seen = source, first_seen
        return
    if isinstance(record, Entry | SitemapUrl | Page):
        record.source, record.first_seen, record.backfill = source, first_seen, backfill
        return
    adapter = ItemAdapter(record)
    known = {"source": source, "first_seen": iso_time(first_seen), "backfill": backfill}
    for name, value in known.items():
        if adapter.get(name) is None:
            with suppress(KeyError, AttributeError, ValueError):
                adapter[name] = value
