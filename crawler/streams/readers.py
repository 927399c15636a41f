"""Claims a spider's streams, runs a reader for each, and keeps their leases alive."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import psycopg
from scrapy import Request
from scrapy.crawler import Crawler

from crawler.engine.visits import Receipt, Visit
from crawler.engine.wiring import visits_committed
from crawler.engine.worker import Worker
from crawler.errors import DatabaseUnavailable, FetchError, RevisitError, as_failure
from crawler.model.outcomes import ErrorClass, Failed
from crawler.model.state import State, Status
from crawler.policy.streams.cursor import Cursor
from crawler.policy.streams.pacing import LONGEST_BACKOFF
from crawler.sources import Source
from crawler.store import streams
from crawler.store.database import describe
from crawler.store.streams import Step
from crawler.streams.client import ServiceClient, Stopping, rest
from crawler.streams.ledger import LeaseLost, Ledger
from crawler.streams.reader import StreamReader
from crawler.streams.service import Stream
from crawler.streams.takeover import free_abandoned
from crawler.streams.watch import StreamWatch

logger = logging.getLogger(__name__)

CLAIM_INTERVAL = 1
RENEWALS_PER_LEASE = 4
TICK = 0.1
# An id that was absent is asked for again after this many head intervals.
ASK_AGAIN_AFTER = 3
NOT_A_STREAM_REST = timedelta(days=1)


class StreamReaders:
    def __init__(
        self,
        crawler: Crawler,
        stream_for: Callable[[Source], Stream],
        head_interval: float,
        stopping: asyncio.Event,
    ) -> None:
        self._crawler = crawler
        self._stream_for = stream_for
        self._head_interval = head_interval
        self._stopping = stopping
        self._worker = Worker.from_crawler(crawler)
        self._watch = StreamWatch.from_crawler(crawler)
        self._ledger = Ledger(crawler)
        self._held: dict[int, asyncio.Task[None]] = {}
        # URLs that this run is not to take again.
        self._done: list[str] = []
        # The service of each stream that is held.
        self._clients: dict[int, ServiceClient] = {}
        # Why a service cannot be read. A run with an end reads the others before it says so.
        self._refusal: RevisitError | None = None

    async def run(self) -> None:
        with self._holding_the_engine_open():
            watching = asyncio.create_task(self._watch_for_closing())
            try:
                await self._supervise()
                if self._refusal:
                    self._worker.give_up(self._refusal)
            except DatabaseUnavailable:
                pass  # the worker has given up
            except psycopg.Error as error:
                self._worker.give_up(RevisitError(f"cannot claim streams: {describe(error)}"))
            finally:
                self._stopping.set()
                await asyncio.gather(watching, *self._held.values())
                await self._ledger.close()

    @contextmanager
    def _holding_the_engine_open(self) -> Iterator[None]:
        """A comment is new only once, so the outputs must stay open until the last commit.

        The engine waits for nothing but its requests, and has no public way to be given one.
        """
        slot, placeholder = self._crawler.engine._slot, Request("about:streams")
        assert slot
        slot.add_request(placeholder)
        try:
            yield
        finally:
            slot.remove_request(placeholder)

    async def _watch_for_closing(self) -> None:
        # No signal is sent until the closing is over.
        slot = self._crawler.engine._slot
        while slot and not (slot.closing or self._worker.is_stopping or self._stopping.is_set()):
            await rest(TICK, unless=self._stopping)
        self._stopping.set()

    async def _supervise(self) -> None:
        renew_every = self._worker.config.lease / RENEWALS_PER_LEASE
        await self._ledger.run(free_abandoned, self._ledger.leases.spider)
        await self._claim()
        claimed_at = renewed_at = time.monotonic()
        follow = self._worker.options.follow
        while self._held or (follow and not self._stopping.is_set()):
            await asyncio.sleep(min(TICK, renew_every))
            now = time.monotonic()
            if now - renewed_at >= renew_every:
                renewed_at = now
                await self._ledger.run(self._ledger.leases.renew, list(self._held))
            if follow and now - claimed_at >= CLAIM_INTERVAL and not self._stopping.is_set():
                claimed_at = now
                await self._claim()

    async def _claim(self) -> None:
        limit = self._worker.options.limit
        room = None if limit is None else limit - len(self._held)
        claim = self._ledger.leases.claim
        for source in await self._ledger.run(claim, list(self._held), list(self._done), room):
            self._held[source.id] = asyncio.create_task(self._hold(source))

    async def _hold(self, source: Source) -> None:
        try:
            await self._read(source)
        except LeaseLost:
            logger.info("source %d: no longer ours, so its reader stops", source.id)
            self._crawler.stats.inc_value("sources/released")
        except (DatabaseUnavailable, psycopg.Error) as error:
            cause = describe(error) if isinstance(error, psycopg.Error) else error
            self._worker.give_up(RevisitError(f"cannot store a stream's outcome: {cause}"))
        finally:
            with suppress(DatabaseUnavailable, psycopg.Error):
                await self._ledger.run(streams.release, source.id, self._ledger.leases.worker)
            self._clients.pop(source.id, None)
            del self._held[source.id]

    async def _read(self, source: Source) -> None:
        try:
            stream = self._stream_for(source)
        except FetchError as error:
            self._done.append(source.url)
            await self._fail(source, error.outcome, NOT_A_STREAM_REST)
            return
        self._clients[source.id] = stream.client
        try:
            self._report(source, await self._run_reader(source, stream))
        except (LeaseLost, DatabaseUnavailable):
            raise
        except RevisitError as error:
            await self._refused(source, stream, error)
        except Exception as error:
            # The cursor in memory may be ahead of the store. The next reader starts from the store.
            logger.exception("source %d: its reader failed", source.id)
            await self._fail(source, as_failure(error))
            if self._worker.options.follow:
                await rest(min(LONGEST_BACKOFF, self._head_interval), unless=self._stopping)
            else:
                self._crawler.stats.inc_value("sources/unstored")

    async def _refused(self, source: Source, stream: Stream, error: RevisitError) -> None:
        """Credentials that are missing or wrong end the crawl, but cost no other service."""
        failure = Failed(ErrorClass.LOCAL, str(error))
        has_neighbours = any(each is not stream.client for each in self._clients.values())
        if self._worker.options.follow and has_neighbours:
            logger.error("source %d: %s", source.id, error)
            await self._fail(source, failure)
            await rest(LONGEST_BACKOFF, unless=self._stopping)
            return
        self._refusal = error
        if self._worker.options.follow:
            self._stopping.set()
        await self._ledger.commit(source, Step(source_id=source.id, failure=failure))

    async def _run_reader(self, source: Source, stream: Stream) -> Failed | None:
        cursor = Cursor(
            *await self._ledger.load(source, stream.name),
            by_id=stream.by_id,
            block=stream.block,
            ask_again_after=ASK_AGAIN_AFTER * self._head_interval,
        )
        reader = StreamReader(
            source,
            stream,
            cursor,
            self._ledger,
            self._watch,
            head_interval=self._head_interval,
            follow=self._worker.options.follow,
        )
        self._watch.readers.append(reader)
        try:
            with suppress(Stopping):
                await reader.run(self._stopping)
        finally:
            self._watch.readers.remove(reader)
        return reader.failure

    async def _fail(self, source: Source, failure: Failed, pause: timedelta = timedelta(0)) -> None:
        await self._ledger.commit(source, Step(source_id=source.id, failure=failure, rest=pause))
        self._watch.count(f"failed/{failure.error}")
        self._report(source, failure, pause)

    def _report(
        self, source: Source, failure: Failed | None, pause: timedelta = timedelta(0)
    ) -> None:
        """For the summary and the exit code, a reader's whole run is one visit."""
        if self._worker.error and failure:
            return  # the crawl's last line says it
        state = State(
            next_fetch_at=datetime.now(UTC) + pause,
            status=Status.RETRYING if failure else Status.ACTIVE,
            last_error=failure.error if failure else None,
        )
        receipt = Receipt(Visit(source, failure=failure), state)
        self._crawler.signals.send_catch_log(visits_committed, receipts=[receipt])
