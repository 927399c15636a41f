"""JSON Lines, and JSON that is spread over many lines."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from crawler.model.new_source import NewSource
from crawler.parsers.source_list.fields import Columns
from crawler.parsers.source_list.lines import HEAD_LINES, content_lines, is_comment, read_urls
from crawler.parsers.source_list.refusals import BadValue, Refusal, UnreadableList
from crawler.parsers.source_list.url import clean_url

_OPENING = re.compile(r'\{\s*(?:["}]|$)|\[\s*(?:[\[\]{"]|$)')
_RECORD = re.compile(r"""\{\s*["'].*\},?""")
_JSON_FEED = re.compile(r'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')
_VALUE_START = re.compile(r"\S")
_LIST_KEYS = {"sources", "feeds", "subscriptions", "urls", "items", "results", "data"}
_DECODER = json.JSONDecoder(strict=False)
_columns = lru_cache(maxsize=64)(Columns)


def is_json(lines: list[str]) -> bool:
    head = [line for _, line in islice(content_lines(lines), HEAD_LINES)]
    records = sum(1 for line in head if _RECORD.fullmatch(line))
    return bool(head) and (2 * records >= len(head) or bool(_OPENING.match(head[0])))


def read_json(lines: list[str]) -> Iterator[NewSource | Refusal]:
    head = [line for _, line in islice(content_lines(lines), HEAD_LINES)]
    if any(map(_JSON_FEED.search, head)):
        raise UnreadableList("the file is a feed, not a list of feeds: add its URL instead")
    if _RECORD.fullmatch(head[0]):
        return _read_lines(lines)
    try:
        values = list(_documents("\n".join("" if is_comment(line) else line for line in lines)))
    except (ValueError, RecursionError) as error:
        if any(map(_RECORD.fullmatch, head)):
            return _read_lines(lines)
        raise UnreadableList(f"the file is broken JSON ({_fault(error)}): mend it") from None
    items = (item for value in values for item in _items(value))
    return (_entry(item, f"item {number}") for number, item in enumerate(items, 1))


def _documents(text: str) -> Iterator[object]:
    end = 0
    while start := _VALUE_START.search(text, end):
        value, end = _DECODER.raw_decode(text, start.start())
        yield value


def _read_lines(lines: list[str]) -> Iterator[NewSource | Refusal]:
    for number, line in content_lines(lines):
        where = f"line {number}"
        if line in ("[", "]"):
            continue
        if not line.startswith(("{", "[")):
            yield from read_urls([(number, line)])
            continue
        try:
            items = [item for value in _documents(line.rstrip(",")) for item in _items(value)]
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else _fault(error)
            yield BadValue(line, f"not valid JSON: {cause}").at(where)
            continue
        for place, item in enumerate(items, 1):
            yield _entry(item, where if len(items) == 1 else f"{where}, item {place}")


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return str(error)
    return "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"


def _items(value: object) -> list[object]:
    """The entries of an array, bare or wrapped as in {"feeds": [...]}; else the value itself."""
    if isinstance(value, dict) and not isinstance(value.get("url"), str):
        lists = [
            inner
            for key, inner in value.items()
            if isinstance(inner, list) and key.lower() in _LIST_KEYS
        ]
        if lists and not any(isinstance(value[key], str) for key in _url_keys(value)):
            return [item for inner in lists for item in inner]
    return value if isinstance(value, list) else [value]


def _url_keys(record: dict[str, object]) -> list[str]:
    keys = tuple(record)
    return [keys[place] for place in _columns(keys).urls]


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
