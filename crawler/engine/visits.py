"""One turn at one source: all that its requests yielded, and how it ended."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapy import Request

from crawler.errors import FetchError
from crawler.items import SourceInfo
from crawler.model.outcomes import Failed
from crawler.model.state import State
from crawler.sources import Source, Validators
from crawler.util.text import counted, one_line

if TYPE_CHECKING:
    from crawler.store.records import Row

LEG_KEY = "revisit_leg"


class KnownPart(NamedTuple):
    """What the store has of a part."""

    revision: str | None = None
    validators: Validators = Validators()
    problem: str | None = None
    fetched_at: float = 0
    # It was fetched by a visit that was cut short, which this one continues.
    is_of_this_round: bool = False
    is_backfill: bool = False


@dataclass(eq=False, repr=False, slots=True)
class Part:
    """A follow-up that is remembered from one visit to the next, such as a child sitemap."""

    url: str
    revision: str
    # The stored ones, until a response brings its own.
    validators: Validators
    known: KnownPart = field(default_factory=KnownPart)
    is_backfill: bool = False
    unchanged: bool = False
    # It had no fair chance, so it keeps its place in the line for the next visit.
    keeps_its_place: bool = False
    failure: Failed | None = None
    # Not all that it leads to has been read, so the next visit must not skip it.
    is_unfinished: bool = False


@dataclass(eq=False, repr=False, slots=True)
class Visit:
    source: Source
    records: list[Any] = field(default_factory=list)
    info: SourceInfo = field(default_factory=SourceInfo)
    validators: Validators = field(default_factory=Validators)
    max_age: float = 0
    unchanged: bool = False
    failure: Failed | None = None
    # Of the source's own request.
    http_status: int | None = None
    seconds: float | None = None
    # Where permanent redirects led.
    moved_to: str | None = None
    # Given back with no outcome: the source stays due.
    released: bool = False
    # The source's count of expired leases from now on: any real outcome clears it.
    lost_leases_to_keep: int = 0
    # Failed follow-ups and refused records. They do not fail the source.
    problem_count: int = 0
    first_problem: str = ""
    # Taken by the pipeline. A visit may be offered more than once.
    accepted: bool = False
    # The time and the result of the latest transaction that tried to commit it.
    last_attempt: "tuple[datetime, Receipt] | None" = None
    open_legs: set["Leg"] = field(default_factory=set)
    follow_ups: int = 0
    fingerprints: set[bytes] = field(default_factory=set)
    known_parts: dict[str, KnownPart] | None = None
    # Parts that led to others. They may be skipped next time only if the whole visit goes well.
    branches: list[Part] = field(default_factory=list)
    # Something that it leads to may change while it does not.
    must_be_reread: bool = False
    # Parts in a row that were throttled or met our own trouble.
    setbacks: int = 0
    has_read_a_part: bool = False
    # Its remaining follow-ups are dropped.
    halted: bool = False
    # So that its follow-ups do not each spend a budget on the same robots.txt.
    robots_failures: dict[str, FetchError] = field(default_factory=dict)
    # What its steps have stored.
    stepped_new: int = 0
    stepped_fresh: int = 0

    def __repr__(self) -> str:
        return f"<Visit to source {self.source.id}>"

    def fail(self, failure: Failed) -> None:
        self.failure = self.failure or failure

    @property
    def is_over(self) -> bool:
        return self.released or self.halted

    def note_problem(self, problem: str) -> None:
        self.problem_count += 1
        self.first_problem = self.first_problem or problem

    @property
    def detail(self) -> str | None:
        if self.failure:
            return self.failure.detail or None
        if self.problem_count:
            problems = counted(self.problem_count, "problem")
            return one_line(f"{problems}, starting with {self.first_problem}")
        return None


@dataclass(eq=False, repr=False, slots=True)
class Step:
    """A part and its records, which commit while the rest of the visit goes on."""

    visit: Visit
    part: Part
    records: list[Any] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Step of a visit to source {self.visit.source.id}>"


@dataclass(eq=False, repr=False, slots=True)
class Leg:
    """One request of a visit, through all its redirects."""

    visit: Visit
    is_root: bool
    errback: Callable[..., Any] | None
    step: Step | None = None
    raised: Exception | None = None
    queued: bool = False
    # The site of its latest download.
    site_reached: str | None = None


def leg_of(request: Request) -> Leg | None:
    leg: Leg | None = request.meta.get(LEG_KEY)
    return leg


@dataclass(frozen=True, slots=True)
class Receipt:
    """What committing a visit did. `state` is None if it left the schedule as it was."""

    visit: Visit
    state: State | None = None
    new: int = 0
    # The records that proved new or changed, each with the time it was first seen.
    fresh: tuple[tuple[Any, datetime], ...] = ()
    committed_at: datetime | None = None

    @classmethod
    def of(
        cls, visit: Visit, rows: "Sequence[Row]", now: datetime, state: State | None = None
    ) -> "Receipt":
        fresh = tuple((row.item, row.first_seen) for row in rows if row.first_seen)
        return cls(visit, state, sum(row.is_new for row in rows), fresh, now)


class Unchanged(Exception):
    """The response is the one already read, so no callback runs."""


class Released(Exception):
    """The source goes back to the store unfetched."""
