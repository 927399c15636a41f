"""Whether a network failure was the source's, or our own outage.

Times are seconds on any one clock.
"""

from dataclasses import dataclass, field
from enum import Enum

from crawler.model.outcomes import Miss, Need

SILENT_SITES = 20
# A witness that takes longer than this has met a silence.
PROMPT_ANSWER = 1
_REMEMBERED_OUTAGES = 16


class Verdict(Enum):
    COUNT = "count"
    EXCUSE = "excuse"


def vouches_for(*, is_public: bool, looked_up: bool) -> list[Need]:
    """A service on our own network says nothing about the way out of it."""
    return [Need.ROUTE, *[Need.INTERNET] * is_public, *[Need.RESOLVER] * looked_up]


@dataclass
class Evidence:
    """What is known of one thing that fetches rely on."""

    # When the latest answered request began, for the two sites that have the latest.
    _answers: dict[str, float] = field(default_factory=dict)
    _silent_sites: set[str] = field(default_factory=set)
    _outages: list[tuple[float, float]] = field(default_factory=list)
    _declared_at: float = 0
    _silences: list[tuple[float, float]] = field(default_factory=list)
    _asked_at: float | None = None
    outage_since: float | None = None

    def answered(self, site: str, began: float, now: float) -> None:
        if began > self._answers.get(site, began - 1):
            self._answers[site] = began
            if len(self._answers) > 2:
                del self._answers[min(self._answers, key=self._answers.__getitem__)]
        if self.outage_since is not None and began >= self._declared_at:
            self._outages = [*self._outages[-_REMEMBERED_OUTAGES:], (self.outage_since, now)]
            self.outage_since = None
        if self._asked_at is not None and now - self._asked_at > PROMPT_ANSWER:
            self._silences = [*self._silences[-_REMEMBERED_OUTAGES:], (self._asked_at, now)]
        self._asked_at = None
        self._silent_sites.clear()

    def asked(self, now: float) -> None:
        """A witness was asked while fetches were still waiting."""
        self._asked_at = now if self._asked_at is None else self._asked_at

    def was_silent_at(self, moment: float) -> bool:
        return any(asked_at < moment < answered_at for asked_at, answered_at in self._silences)

    def missed(self, miss: Miss) -> None:
        if not self.many_are_silent:
            self._silent_sites.add(miss.site)

    @property
    def many_are_silent(self) -> bool:
        return len(self._silent_sites) >= SILENT_SITES

    def declare_outage(self, since: float, now: float) -> None:
        if self.outage_since is None:
            self.outage_since, self._declared_at = since, now

    def verdict(self, miss: Miss) -> Verdict | None:
        """None while nothing speaks either way."""
        if self.outage_since is not None and miss.ended >= self.outage_since:
            return Verdict.EXCUSE
        if any(miss.began <= end and miss.ended >= start for start, end in self._outages):
            return Verdict.EXCUSE
        if any(site != miss.site and began > miss.ended for site, began in self._answers.items()):
            return Verdict.COUNT
        return None
