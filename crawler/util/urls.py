"""Which site a URL belongs to, and how to show one safely."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from crawler.util.addresses import literal_address

if TYPE_CHECKING:
    from tldextract.tldextract import ExtractResult

_USERINFO = re.compile(r"(?<=://)([^\s/?#:]*)(:[^\s/?#]*)?@")


def hide_password(text: str) -> str:
    """Mask the password of every URL in `text`. A lone user name is masked too: it is a token."""
    if "@" not in text:
        return text
    return _USERINFO.sub(
        lambda found: f"{found[1]}:***@" if len(found[2] or "") > 1 else "***@", text
    )


def split_login(url: str) -> tuple[str, tuple[str, str] | None]:
    """The URL without its user name and password, and those. Raises ValueError."""
    parts = urlsplit(url)
    if "@" not in parts.netloc:
        return url, None
    login = unquote(parts.username or ""), unquote(parts.password or "")
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), login


def is_onion(host: str | None) -> bool:
    return (host or "").lower().rstrip(".").endswith(".onion")


def site_of(url: str) -> str:
    """The registrable domain or the IP literal: the unit of politeness."""
    try:
        return _site_of_host(urlsplit(url).hostname or "")
    except ValueError:
        return ""


@lru_cache(maxsize=4096)
def _site_of_host(host: str) -> str:
    if address := literal_address(host):
        return str(address)
    host = host.rstrip(".")[-253:]
    return suffix_list()(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:])


@cache
def suffix_list() -> Callable[[str], "ExtractResult"]:
    from tldextract import TLDExtract

    # The bundled list, without its private section: all of blogspot.com is one site.
    extract = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=False)
    extract("example.org")  # reads the list
    return extract
