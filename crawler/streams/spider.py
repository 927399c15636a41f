"""The base class of a spider whose sources are streams."""

import asyncio
from collections.abc import AsyncIterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from crawler.engine.wiring import Wiring
from crawler.sources import Source
from crawler.spider import SourceSpider

# Every crawl loads every spider, so the reader is imported when it runs.
if TYPE_CHECKING:
    from crawler.streams.client import ServiceClient
    from crawler.streams.config import StreamConfig
    from crawler.streams.service import Stream
    from crawler.streams.watch import StreamWatch

# Each service's client keeps below this.
MOST_AT_ONCE = 64


class StreamSpider(SourceSpider):
    """Subclasses give a `name` and a `stream_for`."""

    conditional = False
    config: "StreamConfig"
    _stopping: asyncio.Event

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        from crawler.streams.config import StreamConfig

        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.config = StreamConfig.from_settings(crawler.settings)
        spider._stopping = asyncio.Event()
        return spider

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        # A service's own rate limit takes the place of the site's delay and cooldown.
        pace = {"DOWNLOAD_DELAY": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": MOST_AT_ONCE}
        middlewares = settings.getdict("DOWNLOADER_MIDDLEWARES_BASE")
        middlewares.pop("middlewares.cooldown.CooldownMiddleware", None)
        settings.setdict({**pace, "DOWNLOADER_MIDDLEWARES_BASE": middlewares}, priority="spider")
        super().update_settings(settings)

    def stream_for(self, source: Source) -> "Stream":
        """Raises FetchError if the URL names no stream."""
        raise NotImplementedError

    @cached_property
    def stream_watch(self) -> "StreamWatch":
        from crawler.streams.watch import StreamWatch

        return StreamWatch(self.crawler.stats)

    def new_client(self, name: str, at_once: int) -> "ServiceClient":
        from crawler.streams.client import ServiceClient

        return ServiceClient(
            Wiring.from_crawler(self.crawler).engine, name, at_once, self._stopping
        )

    async def start(self) -> AsyncIterator[Any]:
        from crawler.streams.readers import StreamReaders

        wiring = Wiring.from_crawler(self.crawler)
        readers = StreamReaders(
            wiring.require_work(),
            wiring.engine,
            self.stream_watch,
            self.stream_for,
            self.config.head_interval,
            self._stopping,
        )
        self._reading = asyncio.create_task(readers.run())
        # A shutdown cancels this method, and the readers must finish their steps.
        await asyncio.shield(self._reading)
        return
        yield  # makes this the generator that Scrapy expects
