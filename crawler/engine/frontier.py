"""Claims due sources as room frees up, and keeps their leases alive until they are committed."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection
from contextlib import suppress

import psycopg
from scrapy import signals
from scrapy.crawler import Crawler

from crawler.engine.outages import Outages
from crawler.engine.politeness import Politeness
from crawler.engine.wiring import Shared, worker_started
from crawler.engine.worker import Worker
from crawler.errors import DatabaseUnavailable, RevisitError
from crawler.model.config import whole_number
from crawler.policy.claims import site_share
from crawler.sources import Source
from crawler.store import reports
from crawler.store.database import describe
from crawler.store.leases import Claim, SiteTimes, resting_sites, wanted_sites
from crawler.store.sources import still_enabled

logger = logging.getLogger(__name__)

# Most held sources are waiting out their site's delay, so it takes several to fill one slot.
HELD_PER_SLOT = 8
LARGEST_CLAIM = 256
POLL_INTERVAL = 1
RENEWALS_PER_LEASE = 4
# In an outage, a trickle of claims is enough to notice its end.
OUTAGE_CLAIM, OUTAGE_INTERVAL = 4, 5
# After holding a site for one lease, a worker leaves it free for this long, so that other
# spiders get their turn.
SITE_PAUSE = 2 * POLL_INTERVAL


class Frontier(Shared):
    def __init__(self, crawler: Crawler) -> None:
        self._worker = Worker.from_crawler(crawler)
        self._politeness = Politeness.from_crawler(crawler)
        concurrency = whole_number("CONCURRENT_REQUESTS", crawler.settings["CONCURRENT_REQUESTS"])
        self._capacity = HELD_PER_SLOT * concurrency
        self._link = self._worker.new_link()
        self._outages = Outages.from_crawler(crawler)
        self._next_outage_claim = 0.0
        self._held: set[int] = set()
        self._held_renders: set[int] = set()
        self._held_by_site: Counter[str] = Counter()
        self._held_since: dict[str, float] = {}
        self._paused_until: dict[str, float] = {}
        self._full_sites: set[str] = set()
        self._wanted: set[str] = set()
        self._was_full = False
        self._room_freed = asyncio.Event()
        self._renewing: asyncio.Task[None] | None = None
        self._claimed = 0
        self._closed = False
        crawler.signals.connect(self._open, worker_started)
        crawler.signals.connect(self._close, signals.spider_closed)

    @property
    def held(self) -> int:
        return len(self._held)

    @property
    def may_claim(self) -> int:
        """How many more sources `-a limit` allows."""
        limit = self._worker.options.limit
        return LARGEST_CLAIM if limit is None else limit - self._claimed

    async def sources(self) -> AsyncIterator[Source]:
        """Ends when all that this run may claim has been committed."""
        found_nothing = False
        while not self._closed:
            self._room_freed.clear()
            was_empty = not self._held
            try:
                claim = await self._worker.persist(self._claim)
            except DatabaseUnavailable:
                return
            except psycopg.Error as error:
                self._worker.give_up(RevisitError(f"cannot claim sources: {describe(error)}"))
                return
            for source in claim.sources:
                if self._closed:
                    return
                yield source
            if claim.more and claim.sources:
                found_nothing = False
                continue
            keeps_polling = self.may_claim and (self._worker.options.follow or claim.waits)
            if was_empty and not (self._held or claim.sources or claim.more or keeps_polling):
                # Twice, since a site may be let go between the two halves of one claim.
                if found_nothing:
                    return
                found_nothing = True
                continue
            found_nothing = False
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_INTERVAL):
                    await self._room_freed.wait()

    def done(self, source: Source) -> None:
        """The source is no longer ours. If it was not committed, its lease runs out by itself."""
        self._held.discard(source.id)
        self._held_renders.discard(source.id)
        self._held_by_site[source.site] -= 1
        if self._held_by_site[source.site] <= 0:
            if self._has_had_its_turn(source.site):
                self._paused_until[source.site] = time.monotonic() + SITE_PAUSE
            del self._held_by_site[source.site], self._held_since[source.site]
        reopened = source.site in self._full_sites and not self._is_full(source.site)
        if reopened or self._was_full or source.render or not self._held:
            self._room_freed.set()

    def _is_full(self, site: str) -> bool:
        # A site is topped up when it is half empty, not source by source.
        return 2 * self._held_by_site[site] > self._share(site) or self._has_had_its_turn(site)

    def _has_had_its_turn(self, site: str) -> bool:
        now = time.monotonic()
        return now - self._held_since.get(site, now) > self._worker.config.lease

    async def _claim(self) -> Claim:
        await self._leave_sites()
        self._was_full = len(self._held) >= self._capacity
        room = min(self._capacity - len(self._held), self.may_claim, LARGEST_CLAIM)
        if room <= 0 or self._closed:
            return Claim([], {}, more=False)
        now = time.monotonic()
        if self._outages.cause:
            if now < self._next_outage_claim:
                return Claim([], {}, more=await self._has_more())
            room, self._next_outage_claim = min(room, OUTAGE_CLAIM), now + OUTAGE_INTERVAL
        self._paused_until = {site: at for site, at in self._paused_until.items() if at > now}
        self._full_sites = {*filter(self._is_full, self._held_by_site), *self._paused_until}
        held = self._held_by_site.copy()
        claim = await self._link.run(
            self._worker.leases.claim,
            room=room,
            turn=self._claimed,
            held=frozenset(self._held),
            full_sites=list(self._full_sites),
            site_room=lambda site: self._share(site) - held[site],
            renders=len(self._held_renders) < HELD_PER_SLOT * self._worker.config.render_slots,
        )
        self._claimed += len(claim.sources)
        for source in claim.sources:
            self._held.add(source.id)
            if source.render:
                self._held_renders.add(source.id)
            self._held_by_site[source.site] += 1
            self._held_since.setdefault(source.site, now)
        for site, ready_in in claim.ready_in.items():
            self._politeness.wait(site, ready_in)
            if site not in self._politeness.unsaved:
                # The store knows of no cooldown, so `retry` has lifted any that we remember.
                self._politeness.end_cooldown(site)
        return claim

    async def _has_more(self) -> bool:
        leases = self._worker.leases
        backlog = await self._link.run(reports.backlog, leases.spider, leases.worker, leases.due_by)
        return backlog.free > 0

    def _share(self, site: str) -> int:
        pace = self._politeness.pace(site)
        return site_share(pace.concurrency, pace.delay)

    async def _leave_sites(self) -> None:
        politeness = self._politeness
        saving = {
            s
            for s in politeness.unsaved
            if s not in self._held_by_site or politeness.cooling_for(s)
        }
        politeness.unsaved -= saving
        times = [
            SiteTimes(
                s,
                politeness.ready_in(s),
                politeness.cooling_for(s),
                politeness.has_long_crawl_delay(s),
            )
            for s in saving
        ]
        try:
            await self._link.run(
                self._worker.leases.leave_sites,
                [each for each in times if each.ready_in or each.cooling_for],
                keep=list(self._held_by_site),
            )
        except BaseException:
            politeness.unsaved |= saving
            raise

    async def _open(self) -> None:
        self._renewing = asyncio.create_task(self._keep_renewing())
        with suppress(DatabaseUnavailable):
            await self._learn_rests()

    async def _keep_renewing(self) -> None:
        # Driven by the event loop on purpose: a worker that hangs must lose its leases.
        while True:
            await asyncio.sleep(self._worker.config.lease / RENEWALS_PER_LEASE)
            self._politeness.forget_the_past()
            try:
                await self._worker.persist(self._renew)
            except DatabaseUnavailable:
                return
            except psycopg.Error as error:
                logger.warning("Leases were not renewed: %s", describe(error))

    async def _renew(self) -> None:
        await self._link.run(self._worker.leases.renew, list(self._held))
        await self._learn_rests()
        long_held = list(filter(self._has_had_its_turn, self._held_since))
        self._wanted = await self._link.run(wanted_sites, long_held) if long_held else set()

    async def still_enabled(self, ids: list[int]) -> Collection[int]:
        return ids if self._closed else await self._link.run(still_enabled, ids)

    def should_give_way(self, site: str) -> bool:
        """Whether a long visit is keeping other sources from its site."""
        return site in self._wanted and self._has_had_its_turn(site)

    async def _learn_rests(self) -> None:
        """Redirects and follow-ups reach sites that we never claim."""
        resting = await self._link.run(resting_sites, self._worker.leases.spider)
        for site, ready_in, cooling_for, _ in resting:
            self._politeness.wait(site, ready_in)
            self._politeness.cool(site, cooling_for, ours=False)

    async def _close(self) -> None:
        self._closed = True
        self._room_freed.set()
        if self._renewing:
            self._renewing.cancel()
            self._held_by_site.clear()
            try:
                await self._link.run(self._worker.leases.release_sources)
                await self._leave_sites()
            except (DatabaseUnavailable, psycopg.Error) as error:
                if not self._worker.error:
                    logger.warning("Leases were not released and will run out instead: %s", error)
        await self._link.close()
