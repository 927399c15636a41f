"""Gathers a visit as a crawl does, but only its first few follow-ups."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.statscollectors import StatsCollector

from crawler.engine.visits import Leg
from crawler.reports.probe import FOLLOW_UPS_SETTING, UNFOLLOWED_STAT

from .gather import GatherMiddleware


class ProbeGatherMiddleware(GatherMiddleware):
    _stats: StatsCollector
    _wanted: int

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        probe = super().from_crawler(crawler)
        probe._stats, probe._wanted = crawler.stats, crawler.settings.getint(FOLLOW_UPS_SETTING)
        return probe

    async def _follow(self, parent: Leg, parent_request: Request, request: Request) -> None:
        if parent.visit.follow_ups < self._wanted:
            await super()._follow(parent, parent_request, request)
        else:
            self._stats.inc_value(UNFOLLOWED_STAT)
