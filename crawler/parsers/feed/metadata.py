"""Categories, images, durations and the like, in any format. A bad value is no value."""

import re
from collections.abc import Iterable

from crawler.parsers.links import web_url
from crawler.parsers.text import one_line, unescape

MAX_CATEGORIES = 100
MAX_CATEGORY_LENGTH = 200
MAX_URL_LENGTH = 2048
MAX_HUBS = 10

_ORDINAL = re.compile(r"([0-9]{1,9})(?:\.0+)?")
_CLOCK = re.compile(r"(?:(?:([0-9]{1,4}):)?([0-9]{1,5}):)?([0-9]{1,8})(?:\.[0-9]+)?")
# "1h 5m", "45 min", and ISO 8601's "PT1H5M30S".
_UNITS = re.compile(
    r"(?:pt)?(?:([0-9]{1,4}) ?h(?:ours?|rs?)?,? ?)?(?:([0-9]{1,5}) ?m(?:in(?:ute)?s?)?,? ?)?"
    r"(?:([0-9]{1,8})(?:\.[0-9]+)? ?s(?:ec(?:ond)?s?)?)?"
)
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{1,8}){0,6}")


def categories(names: Iterable[str]) -> list[str]:
    kept: dict[str, None] = {}
    for written in names:
        if (name := one_line(unescape(written))) and len(name) <= MAX_CATEGORY_LENGTH:
            kept[name] = None
            if len(kept) == MAX_CATEGORIES:
                break
    return list(kept)


def address(reference: str | None, base: str) -> str | None:
    url = web_url(unescape(reference or ""), base)
    return url if url and len(url) <= MAX_URL_LENGTH else None


def hubs(urls: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, urls)))[:MAX_HUBS]


def duration(texts: Iterable[str]) -> int | None:
    """In seconds, from the first that is one. Templates write 0 for what they do not know."""
    for written in texts:
        text = written.strip().lower()
        if found := _CLOCK.fullmatch(text) or _UNITS.fullmatch(text):
            hours, minutes, seconds = map(int, found.groups("0"))
            if total := hours * 3600 + minutes * 60 + seconds:
                return total
    return None


def ordinal(texts: Iterable[str]) -> int | None:
    """The number of an episode or a season. A trailer's may be 0."""
    return next(
        (int(found[1]) for text in texts if (found := _ORDINAL.fullmatch(text.strip()))), None
    )


def language(texts: Iterable[str]) -> str | None:
    tags = (text.strip().replace("_", "-") for text in texts)
    return next(filter(_LANGUAGE.fullmatch, tags), None)
