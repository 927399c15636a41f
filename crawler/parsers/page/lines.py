"""A page's text, in a form that white space does not change."""

import shlex
from dataclasses import dataclass

from crawler.parsers.text import printable

MAX_CHARACTERS = 4_000_000


class UnreadablePage(ValueError):
    """The body has no text that can be read, or is over a limit. The message names the cause."""


class BadSelection(UnreadablePage):
    """Its arguments are a flag, its expression, and the rest of the sentence."""

    def __str__(self) -> str:
        flag, expression, fault = self.args
        return f"{flag} {shlex.quote(expression)} {fault}"


@dataclass(frozen=True)
class PageText:
    """`text` is "" for a page that shows none, such as a script-only shell or a scanned PDF."""

    title: str | None
    text: str


def tidy(text: str) -> str:
    """One printable line, with single spaces."""
    line = " ".join(text.split())
    if not line.isprintable():
        line = " ".join(printable(line).replace("\u200b", "").replace("\xad", "").split())
    return line


def tidy_lines(text: str) -> str:
    check_length(len(text))
    return "\n".join(filter(None, map(tidy, text.splitlines())))


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise UnreadablePage(f"text over the limit of {MAX_CHARACTERS:,} characters")
