"""The body of a POST or a PATCH, as a change to a source."""

import json
from collections.abc import Mapping
from dataclasses import replace
from http import HTTPStatus
from typing import Any, NamedTuple

from crawler.model.new_source import Edit, NewSource
from crawler.parsers.options import OPTIONS, Option, unsetting
from crawler.parsers.source_list import clean_tags
from crawler.parsers.source_list.fields import read_field
from crawler.parsers.source_list.refusals import BadValue
from crawler.web.api.exchange import Problem
from crawler.web.api.schemas import WRITABLE

LARGEST_BODY = 1024 * 1024

_BY_NAME_OR_FLAG = {option.flag: option for option in OPTIONS.values()} | OPTIONS
_RESET_BY = {"every": "auto", "timeout": "default"}


class Wish(NamedTuple):
    # Without its URL and its spider.
    change: NewSource
    # None leaves it paused or running.
    enabled: bool | None


def invalid(detail: str) -> Problem:
    return Problem(detail, HTTPStatus.UNPROCESSABLE_ENTITY)


def read_object(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except RecursionError:
        raise Problem("the body is nested too deeply") from None
    except ValueError as error:
        raise Problem(f"the body is not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise invalid("the body must be a JSON object")
    return value


def read_wish(body: Mapping[str, Any]) -> Wish:
    """A body with an `id` is a source as the API gave it, whose state is passed over."""
    change = NewSource("")
    for name, value in body.items():
        try:
            if option := _BY_NAME_OR_FLAG.get(name):
                change = NewSource("", edits=_edits(option, value)).over(change)
            elif name in ("every", "timeout", "exempt", "render", "tags", "untag"):
                change = _column(name, value).over(change)
            elif name not in WRITABLE and "id" not in body:
                raise invalid(f"{name[:100]!r} cannot be set; choose from: {', '.join(WRITABLE)}")
        except BadValue as error:
            raise invalid(error.reason) from None
        except ValueError as error:
            raise invalid(f"{name} {error}") from None
    return Wish(change, _enabled(body))


def _edits(option: Option, value: object) -> tuple[Edit, ...]:
    """As in a JSON merge patch, null removes an option or one key of it."""
    if value is None or value == []:
        return (Edit(option.name, None),)
    if not (isinstance(value, dict) and option.absent == {}):
        return option.edits(value)
    removals = (Edit(option.name, None, key) for key in value if key and value[key] is None)
    return (*removals, *option.edits({key: v for key, v in value.items() if v is not None}))


def _column(name: str, value: object) -> NewSource:
    if name == "untag":
        return NewSource("", untags=_tags([] if value is None else value))
    if value is None or value == _RESET_BY.get(name):
        return unsetting(name)
    if name == "tags":
        return NewSource("", tags=_tags(value))
    if isinstance(value, list | dict):
        raise ValueError("must not be a list or an object")
    return replace(NewSource(""), **{name: read_field(name, str(value))})


def _tags(value: object) -> tuple[str, ...]:
    if not (isinstance(value, list) and all(isinstance(tag, str) for tag in value)):
        raise ValueError('must be a list of texts, such as ["news"]')
    return clean_tags(value)


def _enabled(body: Mapping[str, Any]) -> bool | None:
    wanted = set()
    for name in body.keys() & {"enabled", "paused"}:
        if not isinstance(body[name], bool):
            raise invalid(f"{name} must be true or false")
        wanted.add(body[name] == (name == "enabled"))
    if len(wanted) > 1:
        raise invalid("enabled and paused contradict each other")
    return wanted.pop() if wanted else None
