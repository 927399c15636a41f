"""Finds which of a source's parts need to be fetched."""

from crawler.engine.visits import Part, Visit
from crawler.engine.worker import Worker
from crawler.store.parts import KnownPart, known_parts


class Parts:
    """With no worker, as in a probe, nothing is remembered and every part is fetched."""

    def __init__(self, worker: Worker | None) -> None:
        self._store = worker.new_thread() if worker else None
        self._worker = worker

    async def to_fetch(self, visit: Visit, url: str, revision: str) -> Part | None:
        if visit.known_parts is None:
            visit.known_parts = await self._load(visit.source.id)
        known = visit.known_parts.get(url, KnownPart())
        if known.is_of_this_round and known.problem:
            visit.note_problem(f"{url}: {known.problem}")
            return None
        if revision == known.revision and (revision or known.is_of_this_round):
            return None
        return Part(visit, url, revision, known)

    async def _load(self, source_id: int) -> dict[str, KnownPart]:
        if not (self._worker and (store := self._store)):
            return {}
        return await self._worker.persist(lambda: store.run(known_parts, source_id))
