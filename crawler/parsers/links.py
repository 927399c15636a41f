"""Links in documents, made absolute."""

import re
from urllib.parse import urljoin, urlsplit

from crawler.parsers.text import printable

# A base is copied into every relative link, so a huge one would multiply the document's size.
MAX_BASE_LENGTH = 2048

_PLAINLY_ABSOLUTE = re.compile(r"https?://[A-Za-z0-9.-]+(?:[/?#][!-~]*)?")
_NO_LINE_BREAKS = str.maketrans({"\t": None, "\n": None, " ": "%20"})
_USERINFO = re.compile(r"^(https?://)[^/?#]*@")
_HOST = re.compile(r"https?://(?:[^/?#]*@)?([^/?#]*)")
_WEB_SCHEME = re.compile(r"https?://", re.I | re.A)


def web_url(reference: str | None, base: str = "") -> str | None:
    """The absolute http(s) URL that `reference` names, or None."""
    if not reference:
        return None
    if _PLAINLY_ABSOLUTE.fullmatch(reference):
        return reference
    reference = printable(reference).strip().translate(_NO_LINE_BREAKS)
    if not reference:
        return None
    try:
        url = reference if _WEB_SCHEME.match(reference) else urljoin(base, reference)
        parts = urlsplit(url)
        if not _WEB_SCHEME.match(url) or not parts.hostname or parts.port == 0:
            return None
    except ValueError:
        return None
    return parts.scheme + url[len(parts.scheme) :]


def public_base(url: str) -> str:
    """A document's own URL as a base, less any password, which would end up in its links."""
    url = web_url(url) or ""
    return _USERINFO.sub(r"\1", url) if "@" in url else url


def root_of(url: str) -> str:
    """Of a URL that `web_url` gave."""
    found = _HOST.match(url)
    return f"{found[0]}/" if found else url


def host_of(url: str) -> str:
    """Of a URL that `web_url` gave, with its port."""
    found = _HOST.match(url)
    return found[1].lower() if found else ""


def rebase(reference: str | None, base: str) -> str:
    """The base that applies under an `xml:base` of `reference`."""
    url = web_url(reference, base)
    return url if url and len(url) <= MAX_BASE_LENGTH else base
