"""The download handler for http and https: a plain fetch, or a render."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.engine.wiring import Wiring
from crawler.errors import SourceTrouble
from crawler.model import meta
from crawler.net.handler import HttpHandler

if TYPE_CHECKING:
    from crawler.net.render import RenderHandler


class DownloadHandler:
    lazy = False

    def __init__(self, http: HttpHandler, renderer: Callable[[], "RenderHandler"]) -> None:
        self._http = http
        self._renderer = renderer

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        wiring = Wiring.from_crawler(crawler)
        return cls(wiring.http, lambda: wiring.renderer)

    async def download_request(self, request: Request) -> Response:
        if request.meta.get(meta.PROXY):
            raise SourceTrouble("meta['proxy'] is not supported: the guard cannot see past a proxy")
        handler = self._renderer() if request.meta.get("playwright") else self._http
        return await handler.download_request(request)

    async def close(self) -> None:
        """Both schemes share the handlers, so the wiring closes them."""
