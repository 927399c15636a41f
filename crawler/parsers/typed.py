"""What people type to find sources, made comparable with what is stored."""

import re
import unicodedata
from contextlib import suppress
from urllib.parse import quote, unquote

import idna

from crawler.parsers.source_list import clean_url
from crawler.util.urls import site_of

# They come along when right-to-left text is copied.
_DIRECTION_MARKS = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_BEFORE_HOST = re.compile(r"^(?:(?:https?|feed)://)?(?:www\.)?", re.IGNORECASE)
_HOST_AND_REST = re.compile(r"([^:/?#]*)(.*)")


def site_named(text: str) -> str:
    """The site of a host, a host and port, or a URL. Raises ValueError."""
    is_bare_ipv6 = text.count(":") > 1 and "[" not in text and "/" not in text
    host = f"[{text}]" if is_bare_ipv6 else text
    return site_of(clean_url(host if "://" in host else f"http://{host}"))


def spellings_of(url: str) -> list[str]:
    """As `add` would store it, and as typed, since a row inserted by SQL may be neither."""
    try:
        return [clean_url(url), url]
    except ValueError:
        if "://" in url:
            return [url]
        raise


def folded(name: str) -> str:
    """Equal for names that differ only in case, spacing or how their letters are composed."""
    return " ".join(_plain(name).casefold().split())


def search_words(text: str) -> list[set[str]]:
    """For each word, the spellings of which a source must have one."""
    return [_spellings(word) for word in dict.fromkeys(_plain(text).split())]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _DIRECTION_MARKS.sub("", text))


def _spellings(word: str) -> set[str]:
    """Any word may be part of a URL, which has the same source behind it in several forms."""
    forms = {word}
    if "://" in word:
        with suppress(ValueError):
            forms.add(clean_url(word))
    spellings = set()
    for form in forms:
        bare = _BEFORE_HOST.sub("", form).rstrip("/") or form
        host, rest = _HOST_AND_REST.findall(bare)[0]
        hosts = {host, _escaped(host)}
        with suppress(UnicodeError):
            hosts.add(idna.encode(host, uts46=True).decode())
            hosts.add(idna.decode(host))
        rests = {rest, _escaped(rest), unquote(rest)}
        spellings |= {each + tail for each in hosts for tail in rests}
    return {each.lower() if each.isascii() else each for each in spellings}


def _escaped(text: str) -> str:
    return "".join(letter if letter.isascii() else quote(letter) for letter in text)
