"""Whether a source failed by itself, or together with many that were healthy.

Times are seconds on any one clock.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from crawler.model.outcomes import ErrorClass
from crawler.model.state import Status
from crawler.sources import Source
from crawler.util.times import MINUTE

# Healthy sites are many if they are so many, and so large a share of those that were fetched.
FEW_SITES, LARGE_SHARE = 5, 0.2
MANY_SITES, SMALL_SHARE = 20, 0.03
# This far back a failure testifies even if its site has answered since.
MOMENT = 5
# A slow crawl meets an incident one source at a time.
LONGEST_SPAN = 30 * MINUTE
MOST_REMEMBERED = 5000


class Standing(Enum):
    NEW = auto()
    HEALTHY = auto()
    # An incident excused its last failure.
    SUSPECT = auto()
    FAILING = auto()


def standing_of(source: Source) -> Standing:
    if source.incident_count:
        return Standing.SUSPECT
    known: dict[str, Standing] = {Status.NEW: Standing.NEW, Status.ACTIVE: Standing.HEALTHY}
    return known.get(source.status, Standing.FAILING)


@dataclass(slots=True)
class Sighting:
    """How one visit ended. `error` is None if its site answered as a working one does."""

    site: str
    standing: Standing
    at: float
    error: ErrorClass | None = None
    http_status: int | None = None
    # Our own network explains it, so it says nothing of its site.
    is_explained: bool = False


class Incident(NamedTuple):
    sites: int
    # When the first of them failed.
    since: float
    # Healthy sites show it, so it excuses any source that failed alike.
    is_general: bool


class Incidents:
    def __init__(self) -> None:
        self._log: deque[Sighting] = deque(maxlen=MOST_REMEMBERED)
        # When each class was last found to be shared.
        self._found: dict[ErrorClass | None, tuple[float, Incident]] = {}

    def note(self, sighting: Sighting) -> None:
        self._log.append(sighting)

    def around(self, failure: Sighting, now: float) -> Incident | None:
        """The incident that the failure is a part of, if any."""
        if (found := self._found.get(failure.error)) and failure.at <= found[0]:
            return found[1]
        log = [s for s in reversed(self._log) if now - s.at <= LONGEST_SPAN and not s.is_explained]
        healthy = _healthy_fellows(log, failure) or _fellows_of_the_moment(log, failure)
        if not (fellows := healthy or _fellows_of_its_standing(log, failure)):
            return None
        incident = Incident(len({each.site for each in fellows}), fellows[-1].at, bool(healthy))
        self._found[failure.error] = now, incident
        return incident


def _healthy_fellows(latest_first: Iterable[Sighting], failure: Sighting) -> list[Sighting]:
    """Those that failed alike, in the shortest span up to now in which they are many."""
    fellows: list[Sighting] = []
    latest: dict[str, Sighting] = {}
    healthy, failing = set[str](), set[str]()
    for each in latest_first:
        is_of_the_moment = each.at >= failure.at - MOMENT
        if not is_of_the_moment and _are_many(len(failing), len(healthy)):
            break
        last = latest.setdefault(each.site, each)
        if each.standing is not Standing.HEALTHY:
            continue
        healthy.add(each.site)
        still_holds = (last.error, last.standing) == (each.error, each.standing)
        if each.error is failure.error and (is_of_the_moment or still_holds):
            failing.add(each.site)
            fellows.append(each)
    return fellows if _are_many(len(failing), len(healthy)) else []


def _fellows_of_the_moment(latest_first: list[Sighting], failure: Sighting) -> list[Sighting]:
    """Just after one incident few sites count as healthy, and the next must not park those few."""
    if failure.standing is not Standing.HEALTHY:
        return []
    peers = [
        each
        for each in latest_first
        if each.at >= failure.at - MOMENT and each.standing in (Standing.HEALTHY, Standing.SUSPECT)
    ]
    fellows = [each for each in peers if each.error is failure.error]
    return fellows if _are_most(fellows, peers) else []


def _are_most(fellows: list[Sighting], peers: list[Sighting]) -> bool:
    failing = len({each.site for each in fellows})
    return failing >= FEW_SITES and 2 * failing > len({each.site for each in peers})


def _are_many(failing: int, of: int) -> bool:
    share = SMALL_SHARE if failing >= MANY_SITES else LARGE_SHARE
    return failing >= FEW_SITES and failing >= share * of


def _fellows_of_its_standing(latest_first: list[Sighting], failure: Sighting) -> list[Sighting]:
    """Suspects need most other suspects to fail still. Once those recover, the rest fail alone.

    A new list has many dead sites in it, so there only a gateway's error on most of them will do.
    """
    is_gateway = failure.error is ErrorClass.HTTP_5XX and failure.http_status != 500
    if not (
        failure.standing is Standing.SUSPECT or (failure.standing is Standing.NEW and is_gateway)
    ):
        return []
    latest = {each.site: each for each in reversed(latest_first)}
    peers = [each for each in latest_first if each.standing is failure.standing]
    fellows = [each for each in peers if each.error is latest[each.site].error is failure.error]
    return fellows if _are_most(fellows, peers) else []
