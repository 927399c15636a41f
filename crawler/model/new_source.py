"""A source on its way into the store."""

from dataclasses import dataclass, field
from datetime import datetime

from crawler.model.state import Status


@dataclass(frozen=True, slots=True, kw_only=True)
class CarriedState:
    """How a source stood in another database. With no records comes no validator."""

    enabled: bool = True
    status: str = Status.NEW
    last_error: str | None = None
    last_detail: str | None = None
    error_count: int = 0
    interval_seconds: int | None = None
    last_fetched_at: datetime | None = None
    last_success_at: datetime | None = None
    next_fetch_at: datetime | None = None
    title: str | None = None
    description: str | None = None
    language: str | None = None
    image: str | None = None
    home_url: str | None = None


@dataclass(frozen=True, slots=True)
class Edit:
    """Sets an option, or one key of it, to a value that has been read. None removes it."""

    option: str
    value: object = field(repr=False)
    key: str | None = None


@dataclass(frozen=True, slots=True)
class NewSource:
    """A source to add. An option left at None keeps what is stored; a 0 resets it."""

    url: str
    spider: str | None = None
    every: int | None = None
    timeout: float | None = None
    exempt: bool | None = None
    tags: tuple[str, ...] = ()
    render: bool | None = None
    # Only for a source that is not stored yet.
    state: CarriedState | None = None
    # To the options that have no field here, in order.
    edits: tuple[Edit, ...] = ()
    # Which of its stored tags to remove, or whether all.
    untags: tuple[str, ...] = ()
    drops_tags: bool = False

    def over(self, other: "NewSource") -> "NewSource":
        """These options, with those of `other` where none is given, and the tags of both."""
        tags = () if self.drops_tags else other.tags
        if self.untags:
            tags = tuple(tag for tag in tags if tag not in self.untags)
        return NewSource(
            url=self.url or other.url,
            spider=self.spider or other.spider,
            every=other.every if self.every is None else self.every,
            timeout=other.timeout if self.timeout is None else self.timeout,
            exempt=other.exempt if self.exempt is None else self.exempt,
            tags=tags + self.tags,
            render=other.render if self.render is None else self.render,
            state=self.state or other.state,
            edits=other.edits + self.edits,
            untags=other.untags + self.untags,
            drops_tags=self.drops_tags or other.drops_tags,
        )
