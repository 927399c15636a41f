"""Named values, from a CSV row or a JSON object, made into a source."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from crawler.model.new_source import NewSource
from crawler.parsers.source_list.refusals import BadValue
from crawler.parsers.source_list.state import read_state, state_places
from crawler.parsers.source_list.url import clean_url
from crawler.parsers.source_list.values import seconds, spider_name, text_of, truth, whole_seconds

LONGEST_TAG = 200

_Options = tuple[str | None, int | None, float | None, bool | None, tuple[str, ...], bool | None]
_MOST_REMEMBERED = 1024

# Best first: the feed's address, then any address, then the site's.
_URL_NAMES = (
    *("xmlurl", "feedurl", "rssurl", "atomurl", "rssfeedurl", "feedlink", "rsslink", "feedaddress"),
    *("rssfeed", "rss", "atom", "feed", "feeds"),
    *("url", "urls", "uri", "sourceurl", "link", "href", "address", "source"),
    *("htmlurl", "siteurl", "websiteurl", "website", "homepage", "site", "domain"),
)
# These may as well hold a title, or "yes".
_VAGUE_NAMES = {"rssfeed", "rss", "atom", "feed", "feeds", "address", "source", "site"}
_TAG_NAMES = {"tags", "tag", "category", "categories", "folder", "folders", "labels"}
_OPTION_NAMES = {"spider", "every", "timeout", "exempt", "render"}
_IN_SECONDS = re.compile(r"(every|timeout)(?:s|secs?|seconds)")
_UNSTORABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


class Columns:
    """Where the URL and each option are, given a header or an object's keys."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = [_plain_name(name) for name in names]
        places = list(enumerate(self.names))
        self.urls = sorted(
            (place for place, name in places if name in _URL_NAMES),
            key=lambda place: _URL_NAMES.index(self.names[place]),
        )
        self._tags = [place for place, name in places if name in _TAG_NAMES]
        self._options = [(place, name) for place, name in places if name in _OPTION_NAMES]
        self._option_places = self._tags + [place for place, _ in self._options]
        self._state = state_places(self.names)
        self._parsed: dict[str, _Options] = {}
        self.known = len(self.urls) + len(self._option_places)

    def source(self, values: Sequence[object]) -> NewSource:
        url = clean_url(self._url(values))
        options = [values[place] for place in self._option_places]
        # Most rows of a large file repeat a few sets of options.
        key = repr(options)
        if key not in self._parsed:
            if len(self._parsed) >= _MOST_REMEMBERED:
                self._parsed.clear()
            self._parsed[key] = self._parse_options(values)
        state = read_state(self._state, values) if self._state else None
        return NewSource(url, *self._parsed[key], state)

    def _parse_options(self, values: Sequence[object]) -> _Options:
        given = {name: text for place, name in self._options if (text := text_of(values[place]))}
        return (
            spider_name(given["spider"]) if "spider" in given else None,
            whole_seconds("every", given["every"]) if "every" in given else None,
            seconds("timeout", given["timeout"]) if "timeout" in given else None,
            truth("exempt", given["exempt"]) if "exempt" in given else None,
            clean_tags(tag for place in self._tags for tag in _tags(values[place])),
            truth("render", given["render"]) if "render" in given else None,
        )

    def _url(self, values: Sequence[object]) -> str:
        doubtful = ""
        for place in self.urls:
            text = text_of(values[place])
            if text and ("/" in text or self.names[place] not in _VAGUE_NAMES):
                return text
            doubtful = doubtful or text
        # Beside an empty URL column, a vague one is more likely a title than an address.
        if doubtful and all(self.names[place] in _VAGUE_NAMES for place in self.urls):
            return doubtful
        shown = ", ".join(filter(None, map(text_of, values)))
        raise BadValue(shown, "the URL is empty" if self.urls else 'no "url" key')


def clean_tags(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_clean_tag, tags))))


@lru_cache(maxsize=4096)
def _clean_tag(tag: str) -> str:
    if _UNSTORABLE.search(tag):
        raise BadValue(tag, "a tag holds a control character")
    if len(tag) > LONGEST_TAG:
        raise BadValue(tag, f"a tag is longer than {LONGEST_TAG} characters")
    return unicodedata.normalize("NFC", " ".join(tag.split()))


def _plain_name(name: str) -> str:
    plain = re.sub(r"[\W_]", "", name).lower()
    in_seconds = _IN_SECONDS.fullmatch(plain)
    return in_seconds[1] if in_seconds else plain


def _tags(value: object) -> list[str]:
    if not isinstance(value, list | dict):
        text = text_of(value)
        if not text.startswith("["):
            return re.split(r"[,;|]", text)
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            raise BadValue(text, 'tags must be a JSON list such as ["a", "b"], or a, b') from None
    return [_tag_name(tag) for tag in (value if isinstance(value, list) else [value])]


def _tag_name(tag: object) -> str:
    # Feed readers export a category as an object.
    name = tag.get("title", tag.get("label", tag.get("name"))) if isinstance(tag, dict) else tag
    if not isinstance(name, str | int | float):
        raise BadValue(str(tag), "a tag must be text")
    return str(name)
