"""Scrapy's downloader, without a second queue for what the scheduler has already paced."""

import time
import traceback
from collections.abc import Callable
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.core import downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from crawler.engine.visits import Unchanged, leg_of

PACED_KEY = "revisit_paced"
BEGAN_KEY = "revisit_began"


class Downloader(downloader.Downloader):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # AutoThrottle works through Scrapy's slots.
        self._uses_slots = crawler.settings.getbool("AUTOTHROTTLE_ENABLED")
        # No signal covers every way in which a request leaves.
        self.on_leaving: Callable[[Request], None] = lambda request: None

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Any]:
        def leave(result: Any) -> Any:
            self.on_leaving(request)
            if isinstance(result, Failure) and isinstance(result.value, Unchanged):
                # Most polls end so, and these frames would hold each response in a cycle.
                traceback.clear_frames(result.tb)
                result.value.__traceback__ = result.tb = None
            return result

        fetching: Deferred[Any] = super().fetch(request)
        return fetching.addBoth(leave)

    def _get_slot(self, request: Request, spider: Spider | None = None) -> Any:
        key, slot = super()._get_slot(request)
        # Scrapy counts a new slot's delay from when the machine booted.
        slot.lastseen = slot.lastseen or time.monotonic() - slot.delay * (1 + slot.jitter)
        return key, slot

    async def _enqueue_request(self, request: Request) -> Response:
        request.meta[BEGAN_KEY] = time.monotonic()
        if leg := leg_of(request):
            leg.site_reached = request.meta.get("download_slot")
        if self._uses_slots or not request.meta.get(PACED_KEY):
            return await super()._enqueue_request(request)
        send, spider = self.signals.send_catch_log, self.crawler.spider
        send(signals.request_reached_downloader, request=request, spider=spider)
        try:
            response = await self.handlers.download_request_async(request)
            send(signals.response_downloaded, response=response, request=request, spider=spider)
            return response
        finally:
            send(signals.request_left_downloader, request=request, spider=spider)
