"""A 429 cools its whole site, and nothing is sent to a site while it rests."""

from datetime import UTC, datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.engine.politeness import Politeness
from crawler.engine.visits import Released, leg_of
from crawler.engine.wiring import Wiring
from crawler.errors import FetchError
from crawler.model import meta
from crawler.model.outcomes import ErrorClass
from crawler.net.raw_headers import header_of
from crawler.policy.responses import seconds_to_wait
from crawler.policy.schedule import site_cooldown
from crawler.util.urls import site_of


class CooldownMiddleware:
    def __init__(self, politeness: Politeness) -> None:
        self._politeness = politeness

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Wiring.from_crawler(crawler).politeness)

    def process_request(self, request: Request) -> None:
        # Scrapy's own slots then count by site too, for requests that bypass the scheduler.
        site = request.meta["download_slot"] = site_of(request.url)
        remaining = request.meta.pop(meta.TURNED_BACK, 0) or self._politeness.cooling_for(site)
        leg = leg_of(request)
        if leg and leg.visit.is_over:
            raise Released
        if not remaining:
            return
        if leg and leg.is_root and leg.visit.source.site == site:
            raise Released
        # Released, this source would be claimed again at once, since its own site is open.
        detail = f"{site} is resting, after a 429 or for its delay"
        raise FetchError(ErrorClass.THROTTLED, detail, retry_after=remaining)

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status == 429:
            asked = seconds_to_wait(header_of(response, "Retry-After"), datetime.now(UTC))
            self._politeness.cool(site_of(response.url), site_cooldown(asked))
        return response
