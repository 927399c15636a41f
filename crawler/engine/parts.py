"""Remembers a source's parts from one visit to the next, and skips those that have not changed."""

from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.engine.visits import KnownPart, Leg, Part, Step
from crawler.engine.worker import Worker
from crawler.store.parts import known_parts

REVISION_KEY = "revision"


class Parts:
    def __init__(self, crawler: Crawler) -> None:
        self._worker = Worker.from_crawler(crawler)
        self._link = self._worker.new_link()

    async def close(self) -> None:
        await self._link.close()

    async def step_for(self, parent: Leg, request: Request) -> Step | None:
        """None if the part need not be fetched."""
        visit, revision = parent.visit, str(request.meta[REVISION_KEY] or "")
        if visit.known_parts is None:
            visit.known_parts = await self._worker.persist(
                lambda: self._link.run(known_parts, visit.source.id)
            )
        known = visit.known_parts.get(request.url, KnownPart())
        if known.is_of_this_round and known.problem:
            visit.note_problem(f"{request.url}: {known.problem}")
            return None
        if revision == known.revision and (revision or known.is_of_this_round):
            return None
        is_backfill = visit.source.is_unread or known.is_backfill
        return Step(visit, Part(request.url, revision, known.validators, known, is_backfill))


def note_branch(parent: Leg, request: Request) -> None:
    """A response that lists parts may be skipped only if revisions tell when those change."""
    parent.visit.must_be_reread |= not request.meta[REVISION_KEY]
    keeper = parent.step.part if parent.step else parent.visit
    if keeper.validators.body_hash:
        # With no hash, each full response is read, and the parts that are overdue are found.
        keeper.validators = replace(keeper.validators, body_hash=None)
