"""Claims articles as sources are claimed, and gives a site up when one of its sources is due."""

import time
from collections import Counter
from collections.abc import Collection

from crawler.engine.outages import Outages
from crawler.engine.politeness import Politeness
from crawler.engine.site_frontier import SiteFrontier
from crawler.engine.worker import Worker
from crawler.sources import Source
from crawler.store.article_leases import still_wanted, yield_sites
from crawler.store.leases import Claim

# Articles keep a site for this long at least, so that one with many feeds cannot starve them.
SHORTEST_TURN = 3


class ArticleFrontier(SiteFrontier):
    def __init__(
        self, worker: Worker, politeness: Politeness, outages: Outages, slots: int
    ) -> None:
        super().__init__(worker, politeness, outages, slots)
        # The site of each held article, the earliest claim first.
        self._sites: dict[int, str] = {}

    async def _claim(self) -> Claim:
        claim = await super()._claim()
        self._sites.update((article.id, article.site) for article in claim.sources)
        return claim

    def done(self, source: Source) -> None:
        super().done(source)
        del self._sites[source.id]

    async def still_enabled(self, ids: list[int]) -> Collection[int]:
        """On a site that is given up, only as many are kept as may be under way."""
        if self._closed:
            return ids
        wanted = await self._store.run(still_wanted, ids)
        began_by = time.monotonic() - SHORTEST_TURN
        if long_held := [site for site, since in self._held_since.items() if since < began_by]:
            yielded = await self._store.run(yield_sites, long_held)
            seen: Counter[str] = Counter()
            for id_, site in self._sites.items():
                seen[site] += id_ in wanted
                if site in yielded and seen[site] > self._politeness.pace(site).concurrency:
                    wanted.discard(id_)
        return wanted
