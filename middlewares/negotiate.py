"""Asks again as curl would, when a server refuses what we said that we accept."""

from functools import partial
from typing import Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.model import meta
from crawler.net import encodings
from crawler.net.raw_headers import header_of
from crawler.net.source_options import source_headers, source_of
from crawler.policy.responses import challenge_in

from .classify import spider_handles


class NegotiateMiddleware:
    def __init__(self, spider: Spider | None) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spider)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if (
            response.status not in (406, 415)
            or request.method not in ("GET", "HEAD")
            or "playwright" in response.flags
            or spider_handles(self._spider, request, response.status)
            or challenge_in(partial(header_of, response))
        ):
            return response
        given_up = request.meta.get(meta.GIVEN_UP, ())
        of_source = source_headers(source_of(request), request.url)
        # A header with any other value is the user's, and stays.
        for name, ours, plain in (
            ("Accept", request.meta.get(meta.USUAL_ACCEPT), "*/*"),
            ("Accept-Encoding", encodings.ACCEPTED.decode(), None),
        ):
            is_ours = ours and request.headers.get(name) == ours.encode()
            if is_ours and name not in given_up and name.lower() not in of_source:
                again = request.replace(dont_filter=True)
                again.headers[name] = plain
                again.meta[meta.GIVEN_UP] = (*given_up, name)
                return again
        return response
