"""The download handler for http and https: a plain fetch, or a render."""

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.engine.wiring import Shared
from crawler.errors import SourceTrouble
from crawler.net.handler import HttpHandler


class DownloadHandler(Shared, BaseDownloadHandler):
    """One for both schemes, so that there is one browser."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._http = HttpHandler(crawler)
        self._render: BaseDownloadHandler | None = None

    async def download_request(self, request: Request) -> Response:
        if request.meta.get("proxy"):
            raise SourceTrouble("meta['proxy'] is not supported: the guard cannot see past a proxy")
        if not request.meta.get("playwright"):
            return await self._http.download_request(request)
        if self._render is None:
            # Playwright is slow to import, and most crawls render nothing.
            from crawler.net.render import RenderHandler

            self._render = RenderHandler(self.crawler)
        return await self._render.download_request(request)

    async def close(self) -> None:
        render, self._render = self._render, None
        await self._http.close()
        if render:
            await render.close()
