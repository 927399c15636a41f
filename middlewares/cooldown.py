"""A spent rate limit cools its whole site, and nothing is sent to a site while it rests."""

from datetime import UTC, datetime
from functools import partial
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.statscollectors import StatsCollector

from crawler.engine.politeness import COOLDOWN_STAT, Politeness
from crawler.engine.visits import Released, leg_of
from crawler.engine.wiring import Wiring
from crawler.errors import FetchError
from crawler.model import meta
from crawler.model.outcomes import ErrorClass, Rebuff
from crawler.net.raw_headers import header_of
from crawler.policy.responses import failure_of
from crawler.policy.schedule import site_cooldown
from crawler.sources import Source
from crawler.util.urls import site_of


class CooldownMiddleware:
    def __init__(self, politeness: Politeness, stats: StatsCollector) -> None:
        self._politeness = politeness
        self._stats = stats
        # For each site whose latest answer was a refusal, the source that got it.
        self._refused: dict[str, int] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Wiring.from_crawler(crawler).politeness, crawler.stats)

    def process_request(self, request: Request) -> None:
        # Scrapy's own slots then count by site too, for requests that bypass the scheduler.
        site = request.meta["download_slot"] = site_of(request.url)
        remaining = request.meta.pop(meta.TURNED_BACK, 0) or self._politeness.cooling_for(site)
        leg = leg_of(request)
        if leg and leg.visit.is_over:
            raise Released
        if not remaining:
            return
        # A source whose robots.txt cooled the site needs an outcome, or it would do so for ever.
        was_refused = leg and self._refused.get(site) == leg.visit.source.id
        is_cause = was_refused and self._politeness.cooling_for(site)
        if leg and leg.is_root and leg.visit.source.site == site and not is_cause:
            raise Released
        # Released, this source would be claimed again at once, since its own site is open.
        detail = f"{site} is resting, after a 429 or for its delay"
        error = FetchError(ErrorClass.THROTTLED, detail, retry_after=remaining)
        error.rebuff = Rebuff.LIMITED if is_cause else None
        raise error

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status < 400:
            # Not robots.txt, which a platform may serve from a cache while it limits the rest.
            if self._refused and leg_of(request):
                self._refused.pop(site_of(response.url), None)
            return response
        failure = failure_of(response.status, partial(header_of, response), datetime.now(UTC))
        if failure and failure.rebuff is Rebuff.LIMITED:
            site = site_of(response.url)
            if not self._is_refused_alone(request, site):
                seconds = site_cooldown(failure.retry_after)
                self._politeness.cool(site, seconds)
                self._stats.max_value(COOLDOWN_STAT, seconds)
        return response

    def _is_refused_alone(self, request: Request, site: str) -> bool:
        """A source that is refused again speaks for its site only straight after another one."""
        leg = leg_of(request)
        source: Source | None = leg.visit.source if leg else request.meta.get(meta.ON_BEHALF_OF)
        if not source:
            return False
        before = self._refused.get(site, source.id)
        self._refused[site] = source.id
        # A visit gives up its parts by itself, but only a cooldown stops other follow-ups.
        goes_on = leg and not (leg.is_root or leg.part)
        return source.was_throttled and before == source.id and not goes_on
