"""Applies a source's options to each request that is made for it, and to each response."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response, TextResponse

from crawler.model import meta
from crawler.net.raw_headers import header_of
from crawler.net.source_options import add_source_headers, choose_the_way, source_of
from crawler.spider import SourceSpider


class OptionsMiddleware:
    """It stands next to the downloader, and takes the headers off again on the way back.

    So no redirect, retry or follow-up that copies a request can carry them anywhere.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, SourceSpider):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        if not (source := source_of(request)) or not (settings := source.settings):
            return
        choose_the_way(request, source)
        # A browser asks many origins, so a render adds them to one request at a time.
        if "headers" in settings and not request.meta.get("playwright"):
            _restore_headers(request)  # a later middleware may have sent a copy back
            request.meta[meta.PLAIN_HEADERS] = request.headers.copy()
            add_source_headers(request)

    def process_response(self, request: Request, response: Response) -> Response:
        _restore_headers(request)
        source = source_of(request)
        encoding = source and source.settings.get("encoding")
        if not encoding or meta.ON_BEHALF_OF in request.meta or "playwright" in response.flags:
            return response
        # As a label, it holds for a body that is still to be unpacked.
        media_type = (header_of(response, "Content-Type") or "").partition(";")[0]
        headers = response.headers.copy()
        headers["Content-Type"] = f"{media_type}; charset={encoding}".encode("latin-1")
        if isinstance(response, TextResponse):
            return response.replace(headers=headers, encoding=None)
        return response.replace(headers=headers)

    def process_exception(self, request: Request, exception: Exception) -> None:
        _restore_headers(request)


def _restore_headers(request: Request) -> None:
    if meta.PLAIN_HEADERS in request.meta:
        request.headers = request.meta.pop(meta.PLAIN_HEADERS)
