"""Conditional requests, not reading the same body twice, and noticing a permanent move."""

import re
from hashlib import sha256
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.engine.visits import Leg, Unchanged, Visit, leg_of
from crawler.net.raw_headers import header_of
from crawler.policy.moves import permanent_target
from crawler.policy.responses import max_age
from crawler.sources import Validators

_SENDABLE = re.compile(r"[\t\x20-\x7e\x80-\xff]{1,4096}")


class ConditionalMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._enabled: bool = getattr(crawler.spider, "conditional", False)
        self._adopts_moves: bool = getattr(crawler.spider, "adopts_moves", False)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        leg = leg_of(request)
        # What a page's scripts show may change while the page itself does not.
        is_plain_get = request.method == "GET" and not request.meta.get("playwright")
        if not (self._enabled and leg and is_plain_get):
            return
        stored = _stored(leg)
        for name, value in (
            ("If-None-Match", stored.etag),
            ("If-Modified-Since", stored.last_modified),
        ):
            if value and _SENDABLE.fullmatch(value):
                request.headers[name] = value.encode("latin-1")

    def process_response(self, request: Request, response: Response) -> Response:
        leg = leg_of(request)
        if not (leg and (leg.is_root or leg.step)):
            return response
        if leg.is_root:
            self._note(leg.visit, request, response)
        stored, keeper = _stored(leg), leg.step.part if leg.step else leg.visit
        etag, last_modified = _validator(response, "ETag"), _validator(response, "Last-Modified")
        if response.status == 304:
            keeper.validators = Validators(
                etag or stored.etag, last_modified or stored.last_modified, stored.body_hash
            )
            raise Unchanged
        if self._enabled and response.status < 300:
            keeper.validators = Validators(etag, last_modified, _fingerprint(response))
            if keeper.validators.body_hash == stored.body_hash:
                raise Unchanged
        return response

    def _note(self, visit: Visit, request: Request, response: Response) -> None:
        cache_control = b",".join(response.headers.getlist("Cache-Control"))
        visit.max_age = max_age(cache_control.decode("latin-1"))
        if self._adopts_moves and (hops := request.meta.get("redirect_urls")):
            statuses = request.meta["redirect_reasons"]
            visit.moved_to = permanent_target([*hops, request.url], statuses)


def _stored(leg: Leg) -> Validators:
    if leg.step:
        return leg.step.part.validators
    return leg.visit.source.validators if leg.is_root else Validators()


def _validator(response: Response, name: str) -> str | None:
    value = header_of(response, name)
    return value if value and _SENDABLE.fullmatch(value) else None


def _fingerprint(response: Response) -> bytes:
    return sha256(response.body).digest()[:16]
