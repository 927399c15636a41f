"""A feed that names a new address for itself: where that leads, and which entries go along."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

from crawler.items import Entry
from crawler.parsers.feed.model import Feed
from crawler.parsers.links import public_base


class Stop(NamedTuple):
    """A feed on the way, with each address of its redirects, and where the permanent ones led."""

    feed: Feed
    urls: Sequence[str]
    moved_to: str | None = None

    @property
    def next_url(self) -> str | None:
        named = self.feed.about.new_url
        return named if named and not self.is_at(named) else None

    def is_at(self, url: str) -> bool:
        return any(_is_no_move(own, url) for own in self.urls)


def settled(trail: list[Stop]) -> list[Stop] | None:
    """The trail as far as the feed to stay at, or None if the next one has to be read first."""
    *before, last = trail
    for place, stop in enumerate(before):
        # A loop ends where it began.
        if last.urls[-1] in stop.urls or (last.next_url and stop.is_at(last.next_url)):
            return trail[: place + 1]
    return None if last.next_url else trail


def _is_no_move(own: str, named: str) -> bool:
    """To give up TLS, or the query that holds a subscriber's token, is no move."""
    try:
        old, new = (urlsplit(safe_url_string(public_base(url))) for url in (own, named))
    except ValueError:
        return False
    return (
        (old.netloc.lower(), old.path or "/") == (new.netloc.lower(), new.path or "/")
        and new.query in ("", old.query)
        and (old.scheme, new.scheme) != ("http", "https")
    )


def carried_over(old: Sequence[Entry], new: Sequence[Entry]) -> list[Entry]:
    """The new feed's entries, under the ids that they had, and then those that it lacks."""
    new_ids = {entry.id for entry in new}
    left = {entry.id: entry for entry in old if entry.id not in new_ids}
    old_ids = {entry.id for entry in old}
    owners: dict[Hashable, list[str]] = {}
    for entry in old:
        for mark in _marks(entry):
            owners.setdefault(mark, []).append(entry.id)
    entries = []
    for entry in new:
        alike = () if entry.id in old_ids else (owners.get(mark, ()) for mark in _marks(entry))
        known = next((ids[0] for ids in alike if len(ids) == 1 and ids[0] in left), None)
        entries.append(replace(entry, id=left.pop(known).id) if known else entry)
    return [*entries, *left.values()]


def _marks(entry: Entry) -> Iterator[Hashable]:
    """What survives a new host that writes its own ids. A title alone may come every day."""
    if entry.title and entry.published:
        yield entry.title, entry.published
    elif entry.title and (entry.url or entry.summary or entry.content):
        yield entry.title, entry.summary, entry.content
    if entry.enclosures and (entry.title or entry.published):
        yield entry.enclosures[0].url, entry.published or entry.title
