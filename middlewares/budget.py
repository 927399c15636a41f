"""Gives each fetch or render its budget. Redirects share it, and the handlers run the clock."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from crawler.engine.visits import leg_of
from crawler.model import meta
from crawler.model.config import Config
from crawler.net.budget import Budget
from crawler.util.urls import is_onion


class BudgetMiddleware:
    def __init__(self, config: Config) -> None:
        self._config = config

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Config.from_settings(crawler.settings))

    def process_request(self, request: Request) -> None:
        budget = request.meta.get(meta.BUDGET)
        if budget and (request.meta.get("redirect_times") or meta.GIVEN_UP in request.meta):
            # A redirect into Tor gets Tor's budget, less what has been spent.
            budget.seconds = max(budget.seconds, self._seconds_for(request))
        else:
            request.meta[meta.BUDGET] = Budget(self._seconds_for(request))

    def _seconds_for(self, request: Request) -> float:
        leg = leg_of(request)
        if own_timeout := (leg and leg.visit.source.timeout) or request.meta.get(meta.TIMEOUT):
            return float(own_timeout)
        tor = self._config.tor_timeout if is_onion(urlparse_cached(request).hostname) else 0
        if request.meta.get("playwright"):
            return max(self._config.render_timeout, tor)
        return tor or self._config.fetch_timeout
