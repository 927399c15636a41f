"""Gives each request the cookies of its visit. The handlers send them, and take new ones."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler.engine.visits import leg_of
from crawler.model import meta
from crawler.net.cookies import Cookies
from crawler.net.hooks import keep_stock_cookies_offline


class VisitCookiesMiddleware:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if crawler.settings.getbool("COOKIES_ENABLED"):
            # The user has asked for Scrapy's own jar, which lasts for the whole crawl.
            keep_stock_cookies_offline()
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        options = request.meta
        if options.get("dont_merge_cookies"):
            options.pop(meta.COOKIES, None)
            return
        # Outside a visit they last as long as the `meta` does, which is through the redirects.
        leg, name = leg_of(request), options.get("cookiejar")
        jars = leg.visit.cookie_jars if leg else options.setdefault(meta.COOKIE_JARS, {})
        cookies = options[meta.COOKIES] = jars.setdefault(name, Cookies())
        if request.cookies:
            cookies.give(request)
