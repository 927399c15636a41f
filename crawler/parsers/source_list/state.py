"""A source's state, as `export sources` writes it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from functools import partial
from typing import Any

from crawler.model.new_source import CarriedState
from crawler.model.outcomes import ErrorClass
from crawler.model.state import Status
from crawler.parsers.dates import parse_date
from crawler.parsers.source_list.refusals import BadValue
from crawler.parsers.source_list.values import count, text_of, truth, whole_seconds
from crawler.parsers.text import one_line


def _choice(choices: type[StrEnum], field: str, text: str) -> str:
    try:
        return choices(text.lower())
    except ValueError:
        raise BadValue(text, f"{field} must be one of {', '.join(choices)}") from None


def _time(field: str, text: str) -> datetime:
    if not (moment := parse_date(text)):
        raise BadValue(text, f"{field} must be a time such as 2026-03-01T12:00:00Z")
    return moment


_READERS: dict[str, Callable[[str, str], object]] = {
    "enabled": truth,
    "status": partial(_choice, Status),
    "last_error": partial(_choice, ErrorClass),
    "error_count": count,
    "interval_seconds": whole_seconds,
    **dict.fromkeys(("last_fetched_at", "last_success_at", "next_fetch_at"), _time),
}
_FREE_TEXT = ("title", "last_detail")
_BY_PLAIN_NAME = {field.replace("_", ""): field for field in (*_READERS, *_FREE_TEXT)}


def state_places(plain_names: Sequence[str]) -> dict[str, int]:
    """Where each field is. Other tools' files have a `status` too, with meanings of their own."""
    places = {_BY_PLAIN_NAME[n]: at for at, n in enumerate(plain_names) if n in _BY_PLAIN_NAME}
    if "status" in places and ("last_fetched_at" in places or "next_fetch_at" in places):
        return places
    return {"enabled": places["enabled"]} if "enabled" in places else {}


def read_state(places: Mapping[str, int], values: Sequence[object]) -> CarriedState:
    state: dict[str, Any] = {}
    for field, place in places.items():
        value = values[place]
        if field in _FREE_TEXT:
            state[field] = None if value is None else one_line(str(value))
        elif text := text_of(value):
            state[field] = _READERS[field](field, text)
    return CarriedState(**state)
