"""Reading a page's query string."""

from collections.abc import Collection, Mapping

from crawler.errors import RevisitError
from crawler.model.signs import WarningKind
from crawler.store.browsing import END, ORDERS, START, STATES, Place, Search, without_logins
from crawler.util.text import storable

LONGEST_VALUE = 2000


class BadQuery(RevisitError):
    """The address asks for something that makes no sense."""


def text(query: Mapping[str, str], name: str) -> str:
    value = query.get(name, "").strip()
    if len(value) > LONGEST_VALUE:
        raise BadQuery(f"{name} is longer than {LONGEST_VALUE:,} characters")
    return storable(value)


def choice(query: Mapping[str, str], name: str, choices: Collection[str], default: str) -> str:
    value = text(query, name)
    if value and value not in choices:
        raise BadQuery(f"{name} must be one of {', '.join(choices)}")
    return value or default


def number(query: Mapping[str, str], name: str) -> int | None:
    if (value := text(query, name)) and not value.isdecimal():
        raise BadQuery(f"{name} must be a whole number")
    return int(value) if value else None


def search(query: Mapping[str, str]) -> Search:
    return Search(
        q=without_logins(text(query, "q")),
        state=choice(query, "state", STATES, ""),
        spider=text(query, "spider"),
        error=text(query, "error"),
        warning=choice(query, "warning", list(WarningKind), ""),
        site=text(query, "site").lower(),
        tag=text(query, "tag"),
        order=choice(query, "order", ORDERS, "added"),
    )


def place(query: Mapping[str, str]) -> Place:
    """From `after` or `before`, which the links between pages give as RANK_ID."""
    name = "before" if "before" in query else "after"
    if not (value := text(query, name)):
        return END if name == "before" else START
    rank, _, source_id = value.partition("_")
    try:
        return Place(float(rank), int(source_id), backwards=name == "before")
    except ValueError:
        raise BadQuery(f"{name} is not a place in the list") from None
