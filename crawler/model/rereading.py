"""Records that say what format version 1 made of the same bytes, so that the gain is no news."""

from dataclasses import dataclass, fields
from typing import Any

from crawler.items import Entry, Page, SitemapUrl

FORMAT = 2


@dataclass(slots=True, kw_only=True)
class FullerEntry(Entry):
    # The fields that version 1 read otherwise, with the values that it gave them.
    formerly: dict[str, Any]
    was_dropped: bool = False


@dataclass(slots=True, kw_only=True)
class FullerPage(Page):
    formerly: dict[str, Any]


@dataclass(slots=True, kw_only=True)
class MisplacedUrl(SitemapUrl):
    """A page that an index lists, which version 1 dropped."""


def fields_of(record: Entry | Page | SitemapUrl) -> dict[str, Any]:
    """Those that users see."""
    kind = next(kind for kind in (Entry, Page, SitemapUrl) if isinstance(record, kind))
    return {field.name: getattr(record, field.name) for field in fields(kind)}
