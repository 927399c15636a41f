"""JSON Lines, and JSON that is spread over many lines."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, starmap

from crawler.model.new_source import NewSource
from crawler.parsers.source_list.fields import Columns
from crawler.parsers.source_list.lines import content_lines, is_comment, read_url_line
from crawler.parsers.source_list.refusals import BadValue, Refusal, UnreadableList
from crawler.parsers.source_list.url import clean_url

_OPENING = re.compile(r'\{\s*(?:["}]|$)|\[\s*(?:[\[\]{"]|$)')
_RECORD = re.compile(r"""\{\s*["'].*\},?""")
_JSON_FEED = re.compile(r'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')
_VALUE_START = re.compile(r"\S")
_LIST_KEYS = {"sources", "feeds", "subscriptions", "urls", "items", "results", "data"}
_DECODER = json.JSONDecoder(strict=False)
_columns = lru_cache(maxsize=64)(Columns)


def is_json(head: list[str]) -> bool:
    records = sum(1 for line in head if _RECORD.fullmatch(line))
    return bool(head) and (2 * records >= len(head) or bool(_OPENING.match(head[0])))


def read_json(lines: list[str], head: list[str]) -> Iterator[NewSource | Refusal]:
    if any(map(_JSON_FEED.search, head)):
        raise UnreadableList("the file is a feed, not a list of feeds: add its URL instead")
    if not _RECORD.fullmatch(head[0]):
        try:
            items = _items("\n".join("" if is_comment(line) else line for line in lines))
            return (_entry(item, f"item {number}") for number, item in enumerate(items, 1))
        except ValueError as error:
            if not any(map(_RECORD.fullmatch, head)):
                raise UnreadableList(f"the file is broken JSON ({error}): mend it") from None
    return chain.from_iterable(starmap(_read_line, content_lines(lines)))


def _read_line(where: str, line: str) -> Iterator[NewSource | Refusal]:
    if line in ("[", "]"):
        return
    if not line.startswith(("{", "[")):
        yield read_url_line(where, line)
        return
    try:
        items = _items(line.rstrip(","))
        for place, item in enumerate(items, 1):
            yield _entry(item, where if len(items) == 1 else f"{where}, item {place}")
    except ValueError as error:
        yield BadValue(line, f"not valid JSON: {getattr(error, 'msg', error)}").at(where)


def _items(text: str) -> list[object]:
    """The entries in one or more JSON values that follow each other."""
    items, end = [], 0
    while start := _VALUE_START.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except RecursionError:
            raise ValueError("nested too deeply") from None
        items += _unwrapped(value)
    return items


def _unwrapped(value: object) -> list[object]:
    """The entries of an array, bare or wrapped as in {"feeds": [...]}; else the value itself."""
    if isinstance(value, dict) and not isinstance(value.get("url"), str):
        row, urls = list(value.values()), _columns(tuple(value)).urls
        named = (inner for key, inner in value.items() if key.lower() in _LIST_KEYS)
        lists = [inner for inner in named if isinstance(inner, list)]
        if lists and not any(isinstance(row[place], str) for place in urls):
            return list(chain.from_iterable(lists))
    return value if isinstance(value, list) else [value]


def _entry(item: object, where: str) -> NewSource | Refusal:
    try:
        if isinstance(item, dict):
            return _columns(tuple(item)).source(list(item.values()))
        if isinstance(item, str):
            return NewSource(clean_url(item))
        raise BadValue(str(item), 'neither a URL nor an object such as {"url": "https://..."}')
    except BadValue as error:
        return error.at(where)
    except RecursionError:
        return Refusal(where, "", "nested too deeply")
