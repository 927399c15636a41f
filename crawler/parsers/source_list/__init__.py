"""The files that `add` takes: URL lists, CSV, JSON Lines and OPML."""

from collections.abc import Iterator

from crawler.model.new_source import NewSource
from crawler.parsers.source_list.decoding import LARGEST_FILE, decode_list
from crawler.parsers.source_list.fields import clean_tags
from crawler.parsers.source_list.json_list import is_json, read_json
from crawler.parsers.source_list.lines import head_of
from crawler.parsers.source_list.opml import is_markup, read_opml
from crawler.parsers.source_list.refusals import Refusal, UnreadableList, without_secrets
from crawler.parsers.source_list.table import read_table
from crawler.parsers.source_list.url import clean_url

__all__ = [
    "LARGEST_FILE",
    "Refusal",
    "UnreadableList",
    "clean_tags",
    "clean_url",
    "read_source_list",
]


def read_source_list(data: bytes) -> Iterator[NewSource | Refusal]:
    """Every entry in file order, repeats included. UnreadableList comes from the call itself."""
    text = decode_list(data)
    return without_secrets(_read(text), text)


def _read(text: str) -> Iterator[NewSource | Refusal]:
    if is_markup(text):
        return read_opml(text)
    lines = [line.lstrip("\ufeff") for line in text.split("\n")]  # joined files keep their BOMs
    head = head_of(lines)
    return read_json(lines, head) if is_json(head) else read_table(lines)
