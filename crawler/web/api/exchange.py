"""What a handler is given, and what it returns or raises."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple

from scrapy import Spider

from crawler.model.config import Config
from crawler.util.jsonable import to_json


class Installation(NamedTuple):
    config: Config
    spiders: Mapping[str, type[Spider]]
    # The embedded server's, if that is the database.
    folder: Path | None


@dataclass(frozen=True, slots=True, repr=False)
class Call:
    """A request whose parameters have been checked."""

    installation: Installation
    path: str
    # Each parameter that was given or has a default. One that may be repeated is a list.
    parameters: Mapping[str, Any]
    # The parameters that choose what is listed, as they were written.
    filters: list[tuple[str, str]]
    source_id: int
    body: dict[str, Any]


class JsonReply(NamedTuple):
    json: str
    status: HTTPStatus = HTTPStatus.OK
    location: str | None = None


class Problem(Exception):
    def __init__(self, detail: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(detail)
        self.status = status


def page_of(items: Iterable[object], cursor: str) -> JsonReply:
    # One by one, since a record may be nested as deeply as `to_json` allows.
    return JsonReply(f'{{"items": [{", ".join(map(to_json, items))}], "cursor": "{cursor}"}}')
