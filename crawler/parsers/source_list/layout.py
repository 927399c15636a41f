"""Whether lines are a table, and if so its delimiter and header."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from crawler.parsers.source_list.fields import Columns
from crawler.parsers.source_list.lines import HEAD_LINES, head_of, is_comment, joins_urls
from crawler.parsers.source_list.refusals import UnreadableList
from crawler.parsers.source_list.rows import split_line
from crawler.parsers.source_list.url import is_url

_DELIMITERS = "\t,;|"
_NO_URL_COLUMN = "the table has no URL column: name one url or feed_url in the header row"
_NOTE = re.compile(r"\s#.*")
_END_OF_A_URL = re.compile(r"[/=&]|\.[a-z]{3,4}$")


class Header(NamedTuple):
    above: int  # how many lines come before it
    delimiter: str
    columns: Columns


def find_header(lines: list[str]) -> Header | None:
    """The early row that names the most columns; a title such as "RSS" names fewer."""
    best, best_rank, below_urls = None, (0, 0, False, 0), False
    filled = ((index, line) for index, line in enumerate(lines) if line.strip())
    first_row = next(iter(head_of(lines)), "")
    for index, line in islice(filled, HEAD_LINES):
        splits = {delimiter: split_line(line, delimiter) for delimiter in _DELIMITERS}
        if any(is_url(cell) for cells in splits.values() for cell in cells if "/" in cell):
            below_urls = below_urls or not is_comment(line)
            if below_urls and best and best.columns.urls:
                break
            continue
        for delimiter, cells in splits.items():
            columns = Columns(cells)
            if columns.known < (2 if below_urls else 1):
                continue
            if is_comment(line) and not 1 < len(cells) == len(split_line(first_row, delimiter)):
                continue
            known = columns.known if columns.urls else 0
            rank = (known, sum(map(bool, cells)), "url" in line.lower(), len(cells))
            if rank > best_rank and (columns.urls or (len(cells) > 1 and not below_urls)):
                best, best_rank = Header(index, delimiter, columns), rank
    if best and not best.columns.urls:
        raise UnreadableList(_NO_URL_COLUMN)
    return best


def find_delimiter(lines: list[str], start: int) -> str | None:
    """The delimiter of a table with no header; None for one URL a line."""
    head = {_NOTE.sub("", line) for line in head_of(lines, start)}
    doubt = None
    for delimiter in _DELIMITERS:
        rows = {line: cells for line in head if len(cells := split_line(line, delimiter)) > 1}
        if 2 * len(rows) <= len(head):
            continue
        with_url = {line: cells for line, cells in rows.items() if any(map(is_url, cells))}
        if any(map(_cannot_be_one_url, with_url)):
            return delimiter
        if _may_be_columns(with_url.values(), len(head)):
            doubt = (
                f"{delimiter!r} may part columns or belong to the URLs: add a first line, "
                f"'url' for one URL a line, or a header such as 'url{delimiter}tags'"
            )
        elif len(rows) == len(head) > 1 and not any("://" in line for line in head):
            doubt = doubt or (None if with_url else _NO_URL_COLUMN)
    if doubt:
        raise UnreadableList(doubt)
    return None


def _cannot_be_one_url(line: str) -> bool:
    return len(line.split()) > 1 or line.startswith('"') or joins_urls(line) or not is_url(line)


def _may_be_columns(rows: Iterable[list[str]], line_count: int) -> bool:
    """Whether lines such as `https://example.com/feed,tech` are the rule in the file."""
    worded = [cells for cells in rows if any(cells[1:]) and not _END_OF_A_URL.search(cells[-1])]
    # In a query a delimiter is ordinary, so there it takes a word at the end of every line.
    in_path = sum("?" not in cells[0] for cells in worded)
    return 2 * in_path > line_count or sum(c[-1][:1].isalpha() for c in worded) == line_count > 1
