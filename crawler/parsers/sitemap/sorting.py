"""Which entries of a file are sitemaps, by their names. Publishers mix up url sets and indexes."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from crawler.items import SitemapUrl
from crawler.parsers.sitemap.model import Child, Sitemap
from crawler.util.urls import site_of

Listed = SitemapUrl | Child

_SITEMAP_FILE = re.compile(r"[^?#]*site[-_]?map[^?#]*\.(?:xml|txt|gz)(?:[?#]|$)", re.I)
_COULD_BE_SITEMAP = re.compile(r"\.xml(?:\.gz)?(?:[?#]|$)|site[-_]?map", re.I)
_PAGE_ENDINGS = ("/", ".html", ".htm", ".pdf")
_ORIGIN = re.compile(r"https?://[^/?#]*", re.I)
_LONGEST_NAME = 300


class Entries(NamedTuple):
    pages: Sequence[SitemapUrl]
    children: Sequence[Child]
    # Listed as pages, and named as sitemaps.
    likely_children: Sequence[SitemapUrl] = ()
    # Probably all of one kind, which may not be the kind that they are listed as.
    in_doubt: Sequence[Listed] = ()


def sort_entries(sitemap: Sitemap, sites: Container[str]) -> Entries:
    """Only what is on one of `sites` is doubted, so that no stranger is asked on a guess."""
    if sitemap.is_feed:
        return Entries(sitemap.urls, sitemap.children)
    pages: list[SitemapUrl] = []
    likely: list[SitemapUrl] = []
    for entry in sitemap.urls:
        is_named = "map" in entry.url.lower() and _SITEMAP_FILE.match(_name(entry))
        (likely if is_named and site_of(entry.url) in sites else pages).append(entry)
    if pages and all(_could_be_sitemap(page) and site_of(page.url) in sites for page in pages):
        return Entries((), sitemap.children, likely, pages)
    children: list[Child] = []
    in_doubt: list[Child] = []
    for child in sitemap.children:
        is_page = child.url.lower().endswith(_PAGE_ENDINGS) and not _could_be_sitemap(child)
        (in_doubt if is_page and site_of(child.url) in sites else children).append(child)
    return Entries(pages, children, likely, in_doubt)


def _could_be_sitemap(entry: Listed) -> bool:
    return bool(_COULD_BE_SITEMAP.search(_name(entry)))


def _name(entry: Listed) -> str:
    return _ORIGIN.sub("", entry.url, count=1)[-_LONGEST_NAME:]
