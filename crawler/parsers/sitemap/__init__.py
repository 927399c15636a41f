"""Url sets, indexes, text sitemaps and feeds: bytes to URLs."""

import re

from w3lib.encoding import html_encoding

from crawler.parsers.charset import to_utf8
from crawler.parsers.feed import NotAFeed, parse_feed
from crawler.parsers.feed.sniff import FEED_ROOTS, find_feed
from crawler.parsers.sitemap.listing import SitemapBuilder
from crawler.parsers.sitemap.model import Child, NotASitemap, Sitemap, SitemapTooLarge
from crawler.parsers.sitemap.text_sitemap import is_text_sitemap, read_text_sitemap
from crawler.parsers.sitemap.unpack import LARGEST_FILE, unpack
from crawler.parsers.sitemap.xml_sitemap import ROOTS, read_xml_sitemap

__all__ = ["LARGEST_FILE", "Child", "NotASitemap", "Sitemap", "SitemapTooLarge", "parse_sitemap"]

LARGEST_FEED = 10 * 1024 * 1024  # unlike a sitemap, a feed is held as a tree

_OPENING_BYTES = 256 * 1024
_SITEMAP_ROOT = re.compile(rf"<(?:[\w.-]+:)?(?:{'|'.join(ROOTS)})", re.I)


def parse_sitemap(body: bytes, url: str, content_type: str | None = None) -> Sitemap:
    """Read a file fetched from `url`. Raises only `NotASitemap` and `SitemapTooLarge`."""
    listing = SitemapBuilder(url)
    body, listing.cut_off = unpack(body)
    # UTF-8 is decoded a field at a time: one emoji would make a `str` four times the file's size.
    if html_encoding(content_type, body) != "utf-8":
        body = to_utf8(body, content_type)
    try:
        _read(body, url, listing)
    except NotAFeed as error:
        cause = str(error).replace("not a feed", "not a sitemap")
        raise NotASitemap(f"gzip that is cut off: {cause}" if listing.cut_off else cause) from None
    return listing.finish()


def _read(body: bytes, url: str, listing: SitemapBuilder) -> None:
    if is_text_sitemap(body):
        read_text_sitemap(body, listing)
        return
    opening = body[:_OPENING_BYTES].decode(errors="ignore").replace("\ufeff", "   ")  # three bytes
    start = find_feed(opening, ROOTS + FEED_ROOTS)
    if _SITEMAP_ROOT.match(opening, start):
        read_xml_sitemap(body, len(opening[:start].encode()), listing)
    else:
        _read_feed(body, url, listing)


def _read_feed(body: bytes, url: str, listing: SitemapBuilder) -> None:
    if len(body) > LARGEST_FEED:
        raise SitemapTooLarge(f"a feed over the limit of {LARGEST_FEED // 2**20} MiB")
    feed = parse_feed(body, url, "text/xml; charset=utf-8")
    listing.cut_off |= feed.cut_off
    listing.is_feed = True
    for entry in feed.entries:
        if entry.url:
            listing.add_url(entry.url, entry.updated or entry.published)
        else:
            listing.add_unusable(entry.title or "")
