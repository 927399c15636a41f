"""Gathers a visit as a crawl does, but with no database, and only the first few follow-ups."""

from typing import cast

from scrapy import Request

from crawler.engine.parts import Parts
from crawler.engine.visits import Leg, Part, Step
from crawler.reports.probe import FOLLOW_UPS_SETTING, UNFOLLOWED_STAT
from crawler.sources import Validators
from middlewares.gather import GatherMiddleware


class _NoStoredParts:
    async def step_for(self, parent: Leg, request: Request) -> Step:
        return Step(parent.visit, Part(request.url, "", Validators()))

    async def close(self) -> None: ...


class ProbeGatherMiddleware(GatherMiddleware):
    def _new_parts(self) -> Parts:
        return cast(Parts, _NoStoredParts())

    async def _follow(self, parent: Leg, parent_request: Request, request: Request) -> None:
        if parent.visit.follow_ups < self._crawler.settings.getint(FOLLOW_UPS_SETTING):
            await super()._follow(parent, parent_request, request)
        else:
            self._crawler.stats.inc_value(UNFOLLOWED_STAT)
