"""One URL a line, and what all line-based formats take for a comment."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from crawler.model.new_source import NewSource
from crawler.parsers.source_list.refusals import BadValue, Refusal
from crawler.parsers.source_list.url import clean_url

HEAD_LINES = 200  # how much of a file is looked at to tell its layout

_NEEDS_A_LOOK = re.compile(r'[\s,;|"]')
_BULLET = re.compile(r"(?:[-*\u2022]|[0-9]{1,7}[.)])\s+")
_TRAILING_COMMENT = re.compile(r"\s(?:#|//\s)")
_NEXT_URL = re.compile(r"[,;|]https?://")
# Also a Markdown fence, and Excel's line that names the delimiter.
_COMMENT = re.compile(r"\s*(?:#|// |```\w*\s*$|\"?sep=.?\"?\s*$)")
_QUOTED = re.compile(r'"(.*)"')


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def joins_urls(line: str) -> bool:
    """Whether a delimiter starts a second URL, other than in a query's own list of URLs."""
    second = _NEXT_URL.search(line)
    return bool(second and "=http" not in line[: second.start()])


def content_lines(lines: Iterable[str], start: int = 0) -> Iterator[tuple[str, str]]:
    """The lines that are neither blank nor comments, each with its place."""
    for number, line in enumerate(islice(lines, start, None), start + 1):
        text = line.strip()
        if text.strip(',;|" \t') and not is_comment(text):
            yield f"line {number}", text


def head_of(lines: list[str], start: int = 0) -> list[str]:
    return [line for _, line in islice(content_lines(lines, start), HEAD_LINES)]


def read_url_line(where: str, line: str) -> NewSource | Refusal:
    try:
        return NewSource(_url_on(line))
    except BadValue as error:
        return error.at(where)


def _url_on(line: str) -> str:
    if not _NEEDS_A_LOOK.search(line):
        return clean_url(line)
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    if comment := _TRAILING_COMMENT.search(line):
        line = line[: comment.start()]
    line = line.rstrip(",; \t")
    if quoted := _QUOTED.fullmatch(line):
        return clean_url(quoted[1].replace('""', '"'))
    url = clean_url(line)
    if joins_urls(line):
        raise BadValue(line, "more than one URL: give each on a line of its own")
    if url.count("%") > line.count("%"):  # a space was encoded, and it may as well start a title
        raise BadValue(line, "text follows the URL: put # before a note, or write a space as %20")
    return url
