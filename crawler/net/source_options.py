"""What a source's options add to a request: its way out, and headers for its own origin."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from scrapy import Request
from yarl import URL

from crawler.model import meta
from crawler.net.cookies import cookie_header, merged
from crawler.parsers.options import DIRECT
from crawler.sources import Source


def source_of(request: Request) -> Source | None:
    source = request.meta.get(meta.ON_BEHALF_OF) or request.meta.get(meta.SOURCE)
    return source if isinstance(source, Source) else None


def choose_the_way(request: Request, source: Source) -> None:
    if proxy := source.settings.get("proxy"):
        request.meta.setdefault(meta.PROXY, None if proxy == DIRECT else proxy)
    if source.settings.get("insecure"):
        request.meta[meta.INSECURE_HOST] = urlsplit(source.url).hostname


def source_headers(source: Source | None, url: str, cookies: bytes = b"") -> dict[str, bytes]:
    """Those for `url`, by lower-case name. `cookies` is the Cookie that it would have had."""
    given: Mapping[str, str] = source.settings.get("headers", {}) if source else {}
    if not (source and given and is_own_origin(source.url, url)):
        return {}
    headers = {name.lower(): value.encode() for name, value in given.items()}
    if cookies and "cookie" in headers:
        # One that the server has set since is the newer.
        headers["cookie"] = merged(headers["cookie"], cookies)
    return headers


def add_source_headers(request: Request) -> None:
    request.headers.update(source_headers(source_of(request), request.url, cookie_header(request)))


def is_own_origin(home: str, url: str) -> bool:
    """The step up from http to https on the usual ports stays with the same owner."""
    try:
        own, asked = URL(home), URL(url)
        ways = (own.scheme, own.port), (asked.scheme, asked.port)
    except ValueError:
        return False
    is_same_way = ways[0] == ways[1] or ways == (("http", 80), ("https", 443))
    return is_same_way and own.raw_host == asked.raw_host
