"""Text sitemaps: one URL to a line."""

import re

from crawler.parsers.sitemap.listing import MAX_FIELD_BYTES, SitemapBuilder
from crawler.parsers.sitemap.model import SitemapTooLarge
from crawler.parsers.text import printable

MAX_LINES = 2_000_000

_LINE = re.compile(rb"[^\s][^\r\n]{0,%d}+(?P<excess>[^\r\n])?[^\r\n]*+" % MAX_FIELD_BYTES)
_URL = re.compile(r"""(["']?)(https?://[^<>"\t]+?)\1""", re.I)
_SECOND_URL = re.compile(r"\shttps?://", re.I)
_SAMPLE_BYTES = 64 * 1024


def is_text_sitemap(body: bytes) -> bool:
    """Prose can hold a URL too, so at least half of the first lines must be one."""
    lines = [line for found in _LINE.finditer(body, 0, _SAMPLE_BYTES) if (line := _content(found))]
    if not lines or lines[0].startswith(("<", "{", "[")):
        return False
    return 2 * sum(_url(line) is not None for line in lines) >= len(lines)


def read_text_sitemap(body: bytes, listing: SitemapBuilder) -> None:
    end = max(body.rfind(b"\n"), body.rfind(b"\r"), 0) if listing.cut_off else len(body)
    for count, found in enumerate(_LINE.finditer(body, 0, end), 1):
        if count > MAX_LINES:
            raise SitemapTooLarge(f"over the limit of {MAX_LINES:,} lines")
        line = _content(found)
        if not found["excess"] and (url := _url(line)):
            listing.add_url(url)
        elif line:
            listing.add_unusable(line)


def _content(line: re.Match[bytes]) -> str:
    """Nothing for a comment."""
    text = printable(line[0][: MAX_FIELD_BYTES + 1].decode(errors="replace")).strip()
    return "" if text.startswith("#") else text


def _url(line: str) -> str | None:
    found = _URL.fullmatch(line)
    return found[2] if found and not (" " in line and _SECOND_URL.search(line)) else None
