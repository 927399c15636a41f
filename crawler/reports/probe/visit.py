"""Runs the source's own spider for one visit, cut off from the store."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import BaseSettings, Settings

from crawler.engine.politeness import COOLDOWN_STAT
from crawler.engine.visits import Part, Visit
from crawler.errors import RevisitError, as_failure
from crawler.model.outcomes import ErrorClass, Failed
from crawler.model.results import PartResult, VisitResult
from crawler.reports.probe import FOLLOW_UPS_SETTING, UNFOLLOWED_STAT
from crawler.reports.probe.timings import Hop, Stopwatch
from crawler.sources import Source
from crawler.spider import SourceSpider
from crawler.util.logs import keep_log_plain
from crawler.util.own_packages import own_path, without_own

_GATHER = "middlewares.gather.GatherMiddleware"
_PROBE_GATHER = "middlewares.probe.ProbeGatherMiddleware"
_NO_OUTPUT: dict[str, Any] = {
    "ITEM_PIPELINES_BASE": {},
    "ITEM_PIPELINES": {},
    "FEEDS": {},
    "EXTENSIONS_BASE": {"crawler.engine.wiring.Wiring": 0},
}


@dataclass(frozen=True, slots=True)
class Probed:
    # Its records include those of its parts.
    result: VisitResult
    hops: list[Hop]
    failed_parts: list[PartResult]
    unfollowed: int
    # For how many seconds it cooled a site.
    cooldown: float | None


class _Probing(SourceSpider):
    probed_source: Source

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        # Without them it is no worker, and no component opens the database.
        del spider.run_options
        return spider

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        middlewares = without_own(settings.getdict("SPIDER_MIDDLEWARES_BASE"), _GATHER)
        middlewares[own_path(_PROBE_GATHER)] = 0
        settings.setdict({**_NO_OUTPUT, "SPIDER_MIDDLEWARES_BASE": middlewares}, "cmdline")

    async def start(self) -> AsyncIterator[Any]:
        source = self.probed_source
        if not (stream_for := getattr(self, "stream_for", None)):
            yield self._begin(source)
            return
        visit = Visit(source)
        try:
            listing = await stream_for(source).listing()
            for comment in filter(None, listing.items.values()):
                visit.take(None, comment)
        except RevisitError as error:
            visit.fail(Failed(ErrorClass.LOCAL, str(error)))
        except Exception as error:
            visit.fail(as_failure(error))
        yield visit


def probe(
    settings: Settings,
    spider: type[SourceSpider],
    source: Source,
    follow_ups: int,
    on_request: Callable[[Request], None],
) -> Probed | None:
    """None if it was stopped before the visit ended."""
    settings.set(FOLLOW_UPS_SETTING, follow_ups, "cmdline")
    process = AsyncCrawlerProcess(settings)
    probing = type(spider.__name__, (_Probing, spider), {"probed_source": source})
    crawler = process.create_crawler(probing)
    stopwatch = Stopwatch(crawler)
    results: list[VisitResult] = []
    parts: list[PartResult] = []

    def keep(item: object) -> None:
        if isinstance(item, Part):
            parts.append(item.visit.end_part(item, item.failure))
        elif isinstance(item, Visit) and (result := item.end()):
            results.append(result)

    crawler.signals.connect(on_request, signals.request_scheduled)
    crawler.signals.connect(keep, signals.item_scraped)
    crawler.signals.connect(keep_log_plain, signals.spider_opened)
    crawl: asyncio.Task[None] = process.crawl(crawler)
    process.start()
    if crawl.done() and not crawl.cancelled():
        crawl.result()
    if not results:
        return None
    (result,) = results
    if result.released and not result.failure:
        raise RevisitError(
            "the visit was given back with no outcome, as a crawl's would be: the site is resting "
            "for its delay or after a 429, or the spider closed itself"
        )
    result = replace(result, records=(*result.records, *(r for p in parts for r in p.records)))
    failed = [part for part in parts if part.failure]
    stat = crawler.stats.get_value
    return Probed(result, stopwatch.hops, failed, stat(UNFOLLOWED_STAT, 0), stat(COOLDOWN_STAT))
