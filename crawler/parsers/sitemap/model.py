"""What reading a sitemap gives."""

from dataclasses import dataclass, field
from datetime import datetime

from crawler.items import SitemapUrl


class NotASitemap(ValueError):
    """The body is no sitemap. The message says what it is instead."""


class SitemapTooLarge(ValueError):
    """The file is over a limit, which the message names."""


@dataclass(frozen=True, slots=True)
class Child:
    """A sitemap that an index lists."""

    url: str
    lastmod: datetime | None


@dataclass(frozen=True)
class Sitemap:
    """`problem` says what was left out, if anything was."""

    urls: list[SitemapUrl]
    children: list[Child]
    problem: str | None = None
    is_feed: bool = field(default=False, compare=False)
