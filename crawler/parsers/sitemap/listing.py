"""Gathers a file's entries, whatever its format, and accounts for those it cannot use."""

import re
from datetime import datetime

from crawler.items import SitemapUrl
from crawler.parsers.links import public_base, rebase, web_url
from crawler.parsers.sitemap.model import Child, NotASitemap, Sitemap, SitemapTooLarge
from crawler.parsers.text import one_line

MAX_ENTRIES = 1_000_000
# The base is copied into each relative URL, so the file's size does not bound theirs.
MAX_URL_CHARACTERS = 64 * 1024 * 1024
MAX_FIELD_BYTES = 64 * 1024

# Any words would pass for a relative URL, "None" and "www.example.com/a" among them.
_PLAINLY_A_URL = re.compile(
    r"https?://|\.{0,2}/|[\w-]++(?:/|\.(?:html?|php|aspx?|pdf|xml|txt)\b)", re.I
)


class SitemapBuilder:
    def __init__(self, url: str) -> None:
        self._base = rebase(public_base(url), "")
        self._urls: dict[str, SitemapUrl] = {}
        self._children: dict[str, Child] = {}
        self._entries = self._characters = self._unusable = 0
        self._example = ""
        self.cut_off = self.is_feed = False

    def add_url(
        self,
        location: str,
        lastmod: datetime | None = None,
        news_title: str | None = None,
        news_date: datetime | None = None,
    ) -> None:
        if url := self._usable(location):
            self.add_clean_url(url, lastmod, news_title, news_date)

    def add_clean_url(
        self,
        url: str,
        lastmod: datetime | None,
        news_title: str | None = None,
        news_date: datetime | None = None,
    ) -> None:
        """For one that is absolute and usable as it stands."""
        self._count_entry(url)
        if known := self._urls.get(url):
            known.lastmod = _latest(known.lastmod, lastmod)
            known.news_title = known.news_title or news_title
            known.news_date = known.news_date or news_date
        else:
            self._urls[url] = SitemapUrl(
                url=url, lastmod=lastmod, news_title=news_title, news_date=news_date
            )

    def add_child(self, location: str, lastmod: datetime | None) -> None:
        if url := self._usable(location):
            self._count_entry(url)
            known = self._children.get(url)
            self._children[url] = Child(url, _latest(known.lastmod if known else None, lastmod))

    def add_unusable(self, example: str) -> None:
        self._count_entry()
        self._unusable += 1
        self._example = self._example or one_line(example[:80]) or ""

    def finish(self) -> Sitemap:
        problems = []
        if self.cut_off:
            if not (self._urls or self._children):
                raise NotASitemap("a file that is cut off before its first whole entry")
            problems.append("the file is cut off part-way")
        if self._unusable:
            subject = "1 entry has" if self._unusable == 1 else f"{self._unusable:,} entries have"
            example = f', such as "{self._example}"' if self._example else ""
            problems.append(f"{subject} no usable URL{example}")
        return Sitemap(
            list(self._urls.values()),
            list(self._children.values()),
            "; ".join(problems) or None,
            self.is_feed,
        )

    def _usable(self, location: str) -> str | None:
        url = web_url(location, self._base) if _PLAINLY_A_URL.match(location) else None
        if not url or len(url) > MAX_FIELD_BYTES:
            self.add_unusable(location)
            return None
        return url

    def _count_entry(self, url: str = "") -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise SitemapTooLarge(f"over the limit of {MAX_ENTRIES:,} entries in one file")
        self._characters += len(url)
        if self._characters > MAX_URL_CHARACTERS:
            raise SitemapTooLarge(f"its URLs add up to over {MAX_URL_CHARACTERS:,} characters")


def _latest(first: datetime | None, second: datetime | None) -> datetime | None:
    return max(first, second) if first and second else first or second
