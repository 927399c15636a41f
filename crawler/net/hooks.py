"""Every use of what Scrapy, scrapy-playwright and aiohttp do not make public.

tests/net/test_hooks.py holds each one against the installed release, and says which has broken.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from aiohttp.connector import Connection
from pydispatch.dispatcher import getAllReceivers, liveReceivers  # type: ignore[import-untyped]
from scrapy import Request, Spider, signals
from scrapy.commands import BaseRunSpiderCommand
from scrapy.core import downloader
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import redirect
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from crawler.model import meta

if TYPE_CHECKING:
    from playwright.async_api import Page

_CONTEXT_NAME = "render"


class Engine:
    """What revisit asks of Scrapy's engine, which does not exist yet when components are built."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @property
    def is_running(self) -> bool:
        return self._crawler.engine.running

    @property
    def is_closing(self) -> bool:
        """No signal is sent until the closing is over."""
        slot = self._crawler.engine._slot
        return not slot or bool(slot.closing)

    @property
    def is_downloading(self) -> bool:
        return bool(self._crawler.engine.downloader.active)

    @property
    def has_queued_requests(self) -> bool:
        scheduler = self._crawler.engine.scheduler
        return scheduler is not None and scheduler.has_pending_requests()

    @property
    def has_item_consumers(self) -> bool:
        """Whether a user's pipeline, an output or an extension gets the items."""
        crawler = self._crawler
        listeners = liveReceivers(getAllReceivers(crawler, signals.item_scraped))
        return len(crawler.engine.scraper.itemproc.middlewares) > 1 or any(
            not isinstance(getattr(each, "__self__", None), CoreStats) for each in listeners
        )

    def crawl(self, request: Request) -> None:
        self._crawler.engine.crawl(request)

    async def download(self, request: Request) -> Response:
        return await self._crawler.engine.download_async(request)

    async def process_item(self, item: Any) -> None:
        await self._crawler.engine.scraper.start_itemproc_async(item, response=None)

    def when_pipelines_fail_to_close(self, tell: Callable[[], None]) -> None:
        """Scrapy only logs it."""
        scraper: Any = self._crawler.engine.scraper
        close = scraper.close_spider_async

        async def close_and_tell() -> None:
            try:
                await close()
            except Exception:
                tell()
                raise

        scraper.close_spider_async = close_and_tell

    def report_error(self, failure: Failure, request: Request, cause: Response | Failure) -> None:
        self._crawler.engine.scraper.handle_spider_error(failure, request, cause)

    def wake(self) -> None:
        """By itself, it would not look at the scheduler again for five seconds."""
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()

    @contextmanager
    def held_open(self) -> Iterator[None]:
        """A closing engine waits for nothing but its requests, so it is given one."""
        slot, placeholder = self._crawler.engine._slot, Request("about:held-open")
        assert slot
        slot.add_request(placeholder)
        try:
            yield
        finally:
            slot.remove_request(placeholder)

    async def close(self, reason: str) -> None:
        await self._crawler.engine.close_spider_async(reason=reason)


class Downloader(downloader.Downloader):
    """Scrapy's downloader, without a second queue for what the scheduler has already paced."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # AutoThrottle works through Scrapy's slots.
        self._uses_slots = crawler.settings.getbool("AUTOTHROTTLE_ENABLED")
        # No signal covers every way in which a request leaves.
        self.on_leaving: Callable[[Request], None] = lambda request: None

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Any]:
        def leave(result: Any) -> Any:
            self.on_leaving(request)
            return result

        fetching: Deferred[Any] = super().fetch(request)
        return fetching.addBoth(leave)

    def _get_slot(self, request: Request, spider: Spider | None = None) -> Any:
        key, slot = super()._get_slot(request)
        # Scrapy counts a new slot's delay from when the machine booted.
        slot.lastseen = slot.lastseen or time.monotonic() - slot.delay * (1 + slot.jitter)
        return key, slot

    async def _enqueue_request(self, request: Request) -> Response:
        request.meta[meta.BEGAN] = time.monotonic()
        request.meta[meta.SITE_REACHED] = request.meta.get("download_slot")
        if self._uses_slots or not request.meta.get(meta.PACED):
            return await super()._enqueue_request(request)
        send, spider = self.signals.send_catch_log, self.crawler.spider
        send(signals.request_reached_downloader, request=request, spider=spider)
        try:
            response = await self.handlers.download_request_async(request)
            send(signals.response_downloaded, response=response, request=request, spider=spider)
            return response
        finally:
            send(signals.request_left_downloader, request=request, spider=spider)


class QuietRedirects(redirect.RedirectMiddleware):
    def _engine_started(self) -> None:
        """The stock method warns that there is no Referer middleware. That is on purpose."""


def create_crawler(command: BaseRunSpiderCommand, spider: type[Spider]) -> Crawler:
    """As Scrapy's own `crawl` does, with its warning about an output that nothing writes."""
    return command._create_crawler(spider)


def wrap_transport(connection: Connection, wrapper: Callable[[Any], Any]) -> None:
    """Have aiohttp write the request to `wrapper(transport)`."""
    protocol: Any = connection.protocol
    protocol.transport = wrapper(protocol.transport)


class PlaywrightMeta:
    """What spiders ask of scrapy-playwright in `meta`, done by its own code on our page.

    Left to itself, its handler has no deadline, and leaks when cancelled.
    """

    def __init__(self, crawler: Crawler) -> None:
        # Playwright is slow to import, and most crawls render nothing.
        from scrapy_playwright import _utils, handler  # type: ignore[import-untyped]

        self._spider = crawler.spider
        self._utils = _utils
        # Built after the engine has started, it launches no browser of its own.
        self._handler = handler.ScrapyPlaywrightDownloadHandler(crawler)
        self._handler.process_request_headers = None

    async def before_load(self, page: "Page", listeners: object, request: Request) -> None:
        """`listeners.on` takes the page's event handlers."""
        self._utils._attach_page_event_handlers(listeners, request, self._spider, _CONTEXT_NAME)
        # A route takes every request of the page through our event loop, so only where needed.
        if self._handler.abort_request or request.method != "GET" or request.body:
            route = self._handler._make_request_handler(
                context_name=_CONTEXT_NAME,
                method=request.method,
                url=request.url,
                headers=request.headers.copy(),
                body=request.body,
                encoding=request.encoding,
                spider=self._spider,
                initial_request_done=asyncio.Event(),
            )
            await page.route("**", route)
        await self._utils._maybe_execute_page_init_callback(
            page, request, _CONTEXT_NAME, self._spider
        )

    async def after_load(self, page: "Page", request: Request) -> None:
        await self._handler._apply_page_methods(page, request, self._spider)
