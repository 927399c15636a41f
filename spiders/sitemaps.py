"""Sitemaps: url sets, indexes, news, text and feeds, from a file's URL or a site's address."""

from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime, time, timedelta
from functools import partial
from typing import Any
from urllib.parse import urljoin, urlsplit

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler import FetchError, SitemapUrl, Source, SourceInfo, SourceSpider
from crawler.model.outcomes import SLOW_OR_BROKEN, UNCOUNTED
from crawler.parsers.links import web_url
from crawler.parsers.robots import robots_text, sitemap_lines
from crawler.parsers.sitemap import LARGEST_FILE, Child, NotASitemap, SitemapTooLarge, parse_sitemap
from crawler.util.times import DAY

MAX_DEPTH = 5
_NO_FILE = [status for status in range(400, 500) if status != 429]


class SitemapsSpider(SourceSpider):
    name = "sitemaps"
    arguments = ()
    max_retry_after = 30 * DAY
    max_follow_ups = 50_000
    custom_settings: Any = {  # noqa: RUF012
        "DOWNLOAD_MAXSIZE": LARGEST_FILE,
        "SCRAPER_SLOT_MAX_ACTIVE_SIZE": LARGEST_FILE,
    }

    def request_for(self, source: Source) -> Request:
        request = super().request_for(source)
        address = urlsplit(request.url)
        if address.path not in ("", "/", "/robots.txt") or address.query:
            return request
        return Request(
            urljoin(request.url, "/robots.txt"),
            self.parse_robots,
            # The copy that binds this crawl. Where none does, a 4xx is the site naming no sitemap.
            meta={"cached_robotstxt": True, "handle_httpstatus_list": _NO_FILE},
        )

    def parse_robots(self, response: Response) -> Iterator[Request]:
        text = robots_text(response.body) if response.status < 300 else ""
        named = (web_url(line, response.url) for line in sitemap_lines(text))
        urls = list(dict.fromkeys(filter(None, named)))
        requests = [self._request(response, url, "", 0) for url in urls or ["/sitemap.xml"]]
        errback = partial(_fail_if_all_fail, [], len(requests), bool(urls))
        for request in requests:
            yield request.replace(errback=errback, dont_filter=True)

    async def parse(
        self, response: Response, depth: int = 0
    ) -> AsyncIterator[SitemapUrl | Request | SourceInfo]:
        try:
            # A small file may unpack into a large one.
            is_packed = response.body.startswith(b"\x1f\x8b")
            sitemap = await self.parse_response(parse_sitemap, response, slow=is_packed)
        except NotASitemap as error:
            raise FetchError("no-sitemap-found", str(error)) from None
        except SitemapTooLarge as error:
            raise FetchError("too-large", str(error)) from None
        if sitemap.problem:
            yield SourceInfo(problem=sitemap.problem)
        for url in sitemap.urls:
            yield url
        if sitemap.children and depth >= MAX_DEPTH:
            yield SourceInfo(problem=f"its children are over the limit of depth {MAX_DEPTH}")
            return
        for child in sitemap.children:
            try:
                yield self._request(response, child.url, _revision(child), depth + 1)
            except (FetchError, ValueError) as error:
                yield SourceInfo(problem=f"{child.url}: {error}")

    def _request(self, response: Response, url: str, revision: str, depth: int) -> Request:
        request = self.request_to(response.meta["source"], urljoin(response.url, url))
        request.meta["revision"], request.cb_kwargs["depth"] = revision, depth
        return request


def _revision(child: Child) -> str:
    if not child.lastmod:
        return ""
    # A bare date says nothing of a second change on the same day, wherever it is still that day.
    is_bare_date = child.lastmod.time() == time.min
    if is_bare_date and timedelta(days=-1) < datetime.now(UTC) - child.lastmod < timedelta(days=2):
        return ""
    return child.lastmod.isoformat()


def _fail_if_all_fail(
    errors: list[FetchError], files: int, were_named: bool, failure: Failure
) -> Failure:
    """A site none of whose sitemaps can be read has failed, as a sitemap's own URL would."""
    error = failure.value
    if not isinstance(error, FetchError):
        return failure
    errors.append(error.about(failure.request.url))  # type: ignore[attr-defined]
    if len(errors) < files:
        return failure
    if not were_named and error.response and error.response.status in (404, 410):
        raise FetchError("no-sitemap-found", "robots.txt names none, and /sitemap.xml is not there")
    # The mildest, or one stale line in robots.txt would park a site that only asked us to wait.
    raise min(errors, key=lambda each: (each.error not in UNCOUNTED, each.error in SLOW_OR_BROKEN))
