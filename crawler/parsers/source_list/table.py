"""CSV in any dialect, with or without a header, down to a single column of URLs."""

from collections.abc import Iterator
from itertools import chain

from crawler.model.new_source import NewSource
from crawler.parsers.source_list.fields import Columns
from crawler.parsers.source_list.layout import Header, find_delimiter, find_header, usual_width
from crawler.parsers.source_list.lines import content_lines, is_comment, read_urls
from crawler.parsers.source_list.refusals import BadValue, Refusal
from crawler.parsers.source_list.rows import split_line, split_rows
from crawler.parsers.source_list.url import clean_url, is_url


def read_table(lines: list[str]) -> Iterator[NewSource | Refusal]:
    header = find_header(lines)
    if not header:
        return _read_headerless(lines, 0)
    start = header.index + 1
    if len(header.columns.names) > 1:
        entries = _read_rows(lines, start, header.delimiter, header.columns)
    elif "url" in header.columns.names[0]:
        entries = read_urls(content_lines(lines, start))
    else:  # a lone word such as "Feeds" may be a title, and says nothing of what follows
        entries = _read_headerless(lines, start)
    return chain(_urls_above(header, lines), entries)


def _read_headerless(lines: list[str], start: int) -> Iterator[NewSource | Refusal]:
    if delimiter := find_delimiter(lines, start):
        return _read_rows(lines, start, delimiter, None)
    return read_urls(content_lines(lines, start))


def _urls_above(header: Header, lines: list[str]) -> Iterator[Refusal]:
    """Rows above the header are titles, unless they hold a URL."""
    for number, line in content_lines(lines[: header.index]):
        if any(map(is_url, split_line(line, header.delimiter))):
            yield BadValue(line, "above the header row: move it below").at(f"line {number}")


def _read_rows(
    lines: list[str], start: int, delimiter: str, columns: Columns | None
) -> Iterator[NewSource | Refusal]:
    usual = usual_width(lines, start, delimiter)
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
