"""CSV in any dialect, with or without a header, down to a single column of URLs."""

from collections.abc import Iterator
from itertools import chain, starmap
from statistics import multimode

from crawler.model.new_source import NewSource
from crawler.parsers.source_list.fields import Columns
from crawler.parsers.source_list.layout import Header, find_delimiter, find_header
from crawler.parsers.source_list.lines import content_lines, head_of, is_comment, read_url_line
from crawler.parsers.source_list.refusals import BadValue, Refusal
from crawler.parsers.source_list.rows import split_line, split_rows
from crawler.parsers.source_list.url import clean_url, is_url


def read_table(lines: list[str]) -> Iterator[NewSource | Refusal]:
    header = find_header(lines)
    start = header.above + 1 if header else 0
    entries: Iterator[NewSource | Refusal] = starmap(read_url_line, content_lines(lines, start))
    if header and len(header.columns.names) > 1:
        entries = _read_rows(lines, start, header.delimiter, header.columns)
    # A lone word such as "Feeds" may be a title; only "url" says that whole lines follow.
    elif not (header and "url" in header.columns.names[0]) and (
        delimiter := find_delimiter(lines, start)
    ):
        entries = _read_rows(lines, start, delimiter, None)
    return chain(_urls_above(header, lines), entries) if header else entries


def _urls_above(header: Header, lines: list[str]) -> Iterator[Refusal]:
    """Rows above the header are titles, unless they hold a URL."""
    for where, line in content_lines(lines[: header.above]):
        if any(map(is_url, split_line(line, header.delimiter))):
            yield BadValue(line, "above the header row: move it below").at(where)


def _read_rows(
    lines: list[str], start: int, delimiter: str, columns: Columns | None
) -> Iterator[NewSource | Refusal]:
    head = (split_line(line, delimiter) for line in head_of(lines, start))
    usual = min(multimode(len(cells) for cells in head if any(map(is_url, cells))), default=0)
    for index, cells in split_rows(lines, delimiter, start):
        line = lines[index]
        width = len(columns.names) if columns else usual
        try:
            if cells is None:
                raise BadValue(line, 'a quote is not closed: close it, or write it as ""')
            if is_comment(line):
                _check_comment(line, cells)
            elif width and (any(cells[width:]) or len(cells) > max(width, usual)):
                raise BadValue(line, f"too many cells: put quotes round one with {delimiter!r}")
            elif columns:
                yield columns.source(cells + [""] * (width - len(cells)))
            else:
                yield NewSource(clean_url(_only_url(line, cells)))
        except BadValue as error:
            if cells and (joined := _later_header(cells)):
                columns = joined
            else:
                yield error.at(f"line {index + 1}")


def _later_header(cells: list[str]) -> Columns | None:
    """Files that were joined bring a header each."""
    columns = Columns(cells)
    names_a_url = any(columns.names[place].endswith("url") for place in columns.urls)
    return columns if names_a_url and not any("/" in cell for cell in cells) else None


def _check_comment(line: str, cells: list[str]) -> None:
    """`#1 Blog,https://...` may be a row as well as a comment."""
    first = cells[0].lstrip("#/")
    if first[:1].strip() and not is_url(first) and any(map(is_url, cells[1:])):
        raise BadValue(line, "a comment or a row? Put a space after the #, or the cell in quotes")


def _only_url(line: str, cells: list[str]) -> str:
    urls = {cell for cell in cells if "://" in cell and " " not in cell.partition("://")[0]}
    urls = urls or set(filter(is_url, cells))
    if not urls:
        raise BadValue(line, "no URL in the row")
    if len(urls) > 1:
        raise BadValue(line, "several URLs: add a header row that calls one column url")
    return urls.pop()
