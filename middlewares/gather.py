"""The spider middleware that gathers all that one source yields into one Visit.

Each request is a leg of its visit. However a leg ends (callback, errback, exception or a filter
that drops it), it ends here, and the last one sends the visit to the pipelines.
"""

import asyncio
import copy
import inspect
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Item, Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.misc import arg_to_iter
from twisted.python.failure import Failure

from crawler.engine.parts import REVISION_KEY, Parts, note_branch
from crawler.engine.visits import LEG_KEY, Leg, Released, Unchanged, Visit, leg_of
from crawler.errors import FetchError, as_failure
from crawler.items import Entry, SitemapUrl, SourceInfo
from crawler.model.outcomes import UNCOUNTED, ErrorClass, Failed
from crawler.spider import SourceSpider

# What a follow-up must not inherit when it is given its parent's `meta`.
_REDIRECT_KEYS = ("redirect_times", "redirect_ttl", "redirect_urls", "redirect_reasons")
_OUTPUTS_AT_A_TIME = 1000


class GatherMiddleware:
    def __init__(self, crawler: Crawler, max_follow_ups: int) -> None:
        self._max_follow_ups = max_follow_ups
        self._crawler = crawler
        self._parts = self._new_parts()
        self._commits: set[asyncio.Task[None]] = set()

    def _new_parts(self) -> Parts:
        return Parts(self._crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, SourceSpider):
            raise NotConfigured
        middleware = cls(crawler, crawler.spider.max_follow_ups)
        crawler.signals.connect(middleware._request_scheduled, signals.request_scheduled)
        crawler.signals.connect(middleware._parts.close, signals.spider_closed)
        return middleware

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if isinstance(output, Request) and "source" in output.meta:
                self._open(Leg(Visit(output.meta["source"]), True, output.errback), output)
            yield output

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        request = response.request
        leg = leg_of(request) if request else None
        async for output in (
            self._gather(leg, request, response, result) if request and leg else result
        ):
            yield output

    def process_spider_exception(
        self, response: Response, exception: Exception
    ) -> AsyncIterator[Visit] | None:
        request = response.request
        leg = leg_of(request) if request else None
        if not (request and leg):
            return None
        # Scrapy takes it out of the callback's output, which may be being gathered just now.
        leg.raised = exception
        return self._gather(leg, request, response, as_async_generator(()))

    async def _errback(self, failure: Failure) -> AsyncIterator[Visit]:
        request: Request = failure.request  # type: ignore[attr-defined]
        leg: Leg = request.meta[LEG_KEY]
        async for visit in self._gather(
            leg, request, failure, self._recover(leg, request, failure)
        ):
            yield visit

    async def _recover(self, leg: Leg, request: Request, failure: Failure) -> AsyncIterator[Any]:
        """Record the failure, and give what the spider's own errback makes of it."""
        visit, error = leg.visit, failure.value
        assert error is not None
        if isinstance(error, Released):
            visit.released, leg.step = not visit.halted, None
            return
        if isinstance(error, Unchanged):
            (leg.step.part if leg.step else visit).unchanged = True
            return
        if isinstance(error, IgnoreRequest):
            outcome = Failed(ErrorClass.FETCH_FAILED, as_failure(error).detail)
        else:
            outcome = as_failure(error)
            if not isinstance(error, FetchError):
                self._crawler.engine.scraper.handle_spider_error(failure, request, failure)
        if leg.is_root:
            visit.fail(outcome)
        elif leg.step:
            leg.step.part.failure = outcome
            # One that is refused though it is the first must not stand in the way of the rest.
            went_first = leg.site_reached and not visit.has_read_a_part
            leg.step.part.keeps_its_place = outcome.error in UNCOUNTED and not went_first
        try:
            output = leg.errback(failure) if leg.errback else failure
            output = await output if inspect.isawaitable(output) else output
            if output is not failure:
                many = output if isinstance(output, AsyncIterator) else arg_to_iter(output)
                async for each in as_async_generator(many):
                    yield each
                return
        except Exception as raised:
            if raised is not error:
                raise
        if not leg.is_root and not isinstance(error, IgnoreRequest):
            visit.note_problem(f"{request.url}: {outcome.error}: {outcome.detail}")

    async def _gather(
        self, leg: Leg, request: Request, cause: Response | Failure, outputs: AsyncIterator[Any]
    ) -> AsyncIterator[Visit]:
        # Open again, for what another middleware yields in place of an exception.
        leg.visit.open_legs.add(leg)
        try:
            try:
                await self._take_all(leg, request, outputs)
            except FetchError as error:
                if not (leg.step and isinstance(cause, Response)):
                    raise
                # A part that cannot be read is no worse than one that cannot be fetched.
                failure = Failure(error)  # type: ignore[no-untyped-call]
                failure.request = request  # type: ignore[attr-defined]
                await self._take_all(leg, request, self._recover(leg, request, failure))
        except Exception as error:
            self._spider_raised(leg, request, cause, error)
        step, leg.step = leg.step, None
        if step:
            leg.visit.has_read_a_part |= not step.part.failure
            await self._crawler.engine.scraper.start_itemproc_async(step, response=None)
        leg.visit.open_legs.discard(leg)
        if not leg.visit.open_legs:
            yield leg.visit

    async def _take_all(self, leg: Leg, request: Request, outputs: AsyncIterator[Any]) -> None:
        records, taken = leg.step.records if leg.step else leg.visit.records, 0
        async for output in outputs:
            if isinstance(output, Request):
                await self._follow(leg, request, output)
            elif isinstance(output, SourceInfo):
                _learn(leg, request, output)
            elif output is not None and output is not leg.visit:
                records.append(_snapshot(output))
            taken += 1
            if taken % _OUTPUTS_AT_A_TIME == 0:
                await asyncio.sleep(0)
        error, leg.raised = leg.raised, None
        if error:
            raise error

    async def _follow(self, parent: Leg, parent_request: Request, request: Request) -> None:
        visit, is_part = parent.visit, REVISION_KEY in request.meta
        if is_part:
            note_branch(parent, request)
        if parent.step and not parent.step.part.is_unfinished:
            parent.step.part.is_unfinished = True
            visit.branches.append(parent.step.part)
        fingerprint = self._crawler.request_fingerprinter.fingerprint
        visit.fingerprints.add(fingerprint(parent_request))
        if fingerprint(request) in visit.fingerprints and not request.dont_filter:
            return
        visit.fingerprints.add(fingerprint(request))
        step = await self._parts.step_for(parent, request) if is_part else None
        if is_part and not step:
            return
        visit.follow_ups += 1
        if visit.follow_ups > self._max_follow_ups:
            limit = f"{self._max_follow_ups:,} follow-ups in one visit (max_follow_ups)"
            visit.note_problem(f"{request.url}: over the limit of {limit}")
            return
        request = request.copy()
        for key in (*_REDIRECT_KEYS, REVISION_KEY):
            request.meta.pop(key, None)
        errback = parent.errback if request.errback == self._errback else request.errback
        self._open(Leg(visit, False, errback, step), request)
        self._crawler.engine.crawl(request)

    def _open(self, leg: Leg, request: Request) -> None:
        leg.visit.open_legs.add(leg)
        request.meta.update({LEG_KEY: leg, "source": leg.visit.source})
        request.errback = self._errback

    def _spider_raised(
        self, leg: Leg, request: Request, cause: Response | Failure, error: Exception
    ) -> None:
        if isinstance(error, CloseSpider):
            leg.visit.released = True
        else:
            leg.visit.fail(as_failure(error))
            if leg.step:
                leg.step.part.failure = leg.step.part.failure or as_failure(error)
        if not isinstance(error, FetchError):
            self._crawler.engine.scraper.handle_spider_error(Failure(error), request, cause)  # type: ignore[no-untyped-call]

    def _request_scheduled(self, request: Request) -> None:
        # Another handler of this signal may drop the request, and Scrapy then tells nobody.
        if leg := leg_of(request):
            leg.queued = False
            asyncio.get_running_loop().call_soon(self._close_if_dropped, leg)

    def _close_if_dropped(self, leg: Leg) -> None:
        if leg.queued:
            return
        if leg.is_root:
            leg.visit.fail(Failed(ErrorClass.FETCH_FAILED, "a filter dropped the request"))
        leg.visit.open_legs.discard(leg)
        if not leg.visit.open_legs and self._crawler.engine.running:
            scraper = self._crawler.engine.scraper
            commit = asyncio.create_task(scraper.start_itemproc_async(leg.visit, response=None))
            self._commits.add(commit)
            commit.add_done_callback(self._commits.discard)


def _snapshot(item: Any) -> Any:
    """A copy, since a spider may change one item and yield it again."""
    if type(item) in (Entry, SitemapUrl):
        twin = object.__new__(type(item))  # `copy` takes four times as long over slots
        for name in item.__slots__:
            setattr(twin, name, getattr(item, name))
        return twin
    return item.copy() if isinstance(item, Item) else copy.copy(item)


def _learn(leg: Leg, request: Request, info: SourceInfo) -> None:
    if info != SourceInfo(problem=info.problem):
        leg.visit.info = info
    if info.problem:
        leg.visit.note_problem(info.problem if leg.is_root else f"{request.url}: {info.problem}")
        if leg.step:
            leg.step.part.is_unfinished = True
