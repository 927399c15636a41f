"""Stands in for `gather` while Scrapy's `parse`, `fetch` or `check` tries a SourceSpider."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import arg_to_iter

from crawler.errors import RevisitError
from crawler.model import meta
from crawler.sources import Source
from crawler.spider import SourceSpider
from crawler.util.urls import site_of

# Where `parse` keeps the spider's callback, while its own is in the request.
_CALLBACK = "_callback"


class TrialMiddleware:
    def __init__(self, spider: SourceSpider) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, SourceSpider)
        return cls(crawler.spider)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for request in start:
            source = _source(request.url, request.meta.pop(meta.SOURCE, {}))
            if _CALLBACK in request.meta:
                request = self._as_the_spider_asks(request, source)
            request.meta[meta.SOURCE] = source
            yield request

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Request):
                output.meta[meta.SOURCE] = response.meta[meta.SOURCE]
            yield output

    def _as_the_spider_asks(self, given: Request, source: Source) -> Request:
        # With --callback, the URL is that of a follow-up.
        if getattr(given.callback, "__wrapped__", None) != self._spider.parse:
            return given
        first = self._spider.request_for(source)
        return first.replace(
            callback=given.callback,
            cb_kwargs=first.cb_kwargs | given.cb_kwargs,
            meta=first.meta | given.meta | {_CALLBACK: first.callback},
            dont_filter=True,
        )


def _source(url: str, given: Any) -> Source:
    """`given` is what `--meta` says of it."""
    if not (isinstance(given, dict) and given.keys() <= {"url", "tags", "options"}):
        raise RevisitError('"source" in --meta takes an object with "url", "tags" and "options"')
    url = given.get("url", url)
    tags: tuple[str, ...] = tuple(arg_to_iter(given.get("tags")))
    return Source(0, url, site_of(url), tags, is_unread=True, options=given.get("options", {}))
