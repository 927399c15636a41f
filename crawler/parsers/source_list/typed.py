"""A source's URL or a site, as a user types it to pick sources. Both raise ValueError."""

from crawler.parsers.source_list.url import clean_url
from crawler.util.urls import site_of


def spellings_of(url: str) -> list[str]:
    """As `add` would store it, and as typed, since a row inserted by SQL may be neither."""
    try:
        return [clean_url(url), url]
    except ValueError:
        if "://" in url:
            return [url]
        raise


def typed_site(text: str) -> str:
    is_bare_ipv6 = text.count(":") > 1 and "[" not in text and "/" not in text
    host = f"[{text}]" if is_bare_ipv6 else text
    return site_of(clean_url(host if "://" in host else f"http://{host}"))
