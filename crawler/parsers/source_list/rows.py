"""Lines cut into CSV cells, so that a stray quote costs one line and not the rest of the file."""

import csv
from collections.abc import Iterator
from contextlib import suppress

from crawler.parsers.source_list.lines import is_comment

_MOST_LINES_IN_A_ROW = 200
_SCHEMES = ("http://", "https://")
_ESCAPED_FORMULAS = ("'=", "'+", "'-", "'@")


def split_rows(
    lines: list[str], delimiter: str, index: int = 0
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row that is not blank, with its first line's index. None is a row with broken quotes."""
    while index < len(lines):
        cells, taken = _row(lines, index, delimiter)
        if cells is None or any(cells := [_unescape(cell.strip()) for cell in cells]):
            yield index, cells
        index += taken


def split_line(line: str, delimiter: str) -> list[str]:
    return next((cells or [] for _, cells in split_rows([line], delimiter)), [])


def _row(lines: list[str], index: int, delimiter: str) -> tuple[list[str] | None, int]:
    """The cells of the row that starts at `index`, and how many lines it takes."""
    line = lines[index]
    if '"' not in line or is_comment(line):
        return line.split(delimiter), 1
    end = min(len(lines), index + _MOST_LINES_IN_A_ROW)
    onward = (lines[place] + "\n" for place in range(index, end))
    reader = csv.reader(onward, delimiter=delimiter, skipinitialspace=True, strict=True)
    with suppress(csv.Error):
        cells = next(reader)
        stray = reader.line_num > 1 and any(_holds_a_row(cell, delimiter) for cell in cells)
        return (None, 1) if stray else (cells, reader.line_num)
    # Paired quotes with text after them, as in `"Best" blog` or `"a" ,b`, end on their own line.
    if line.count('"') % 2 or len(line) > csv.field_size_limit():
        return None, 1
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)), 1


def _holds_a_row(cell: str, delimiter: str) -> bool:
    """Two stray quotes make one valid cell of all the rows between them."""
    rows = [line.split(delimiter) for line in cell.split("\n") if delimiter in line]
    return "\n" in cell and any(part.startswith(_SCHEMES) for row in rows for part in row)


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith(_ESCAPED_FORMULAS) else cell
