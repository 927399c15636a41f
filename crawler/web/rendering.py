"""Templates in which other people's text stays text."""

import re
from collections.abc import Mapping
from importlib import resources
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from crawler.parsers.markup import plain_text
from crawler.util.program import program
from crawler.util.text import counted, one_line, printable
from crawler.util.times import iso_time, relative_time, rough_duration
from crawler.util.urls import hide_password

_WEB_URL = re.compile(r"https?://[^\s/?#@\\]+([/?#]\S*)?", re.IGNORECASE)


def asset(name: str) -> str:
    return resources.files("crawler.web").joinpath("templates", name).read_text("utf-8")


def render(template: str, context: Mapping[str, Any]) -> str:
    return _environment.get_template(template).render(context)


def is_live(url: str | None) -> bool:
    """Whether it may be a link: http(s), with no login, and with nothing to mask."""
    return bool(url and _WEB_URL.fullmatch(url) and _harmless(url) == url)


def _harmless(value: object) -> object:
    """Every value that a template prints passes through here before it is escaped."""
    if value is None:
        return ""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(hide_password(value))
    return value


def _query(values: Mapping[str, object] | None = None, **changes: object) -> str:
    given = {name: value for name, value in {**(values or {}), **changes}.items() if value}
    return f"?{urlencode(given)}" if given else ""


def _percent(part: float, whole: float) -> str:
    share = part / whole if whole else 0
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


_environment = Environment(
    loader=FunctionLoader(asset),
    autoescape=True,
    finalize=_harmless,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals.update(query=_query, program=program)
_environment.tests.update(live=is_live)
_environment.filters.update(
    clip=one_line,
    counted=counted,
    duration=rough_duration,
    iso=iso_time,
    number="{:,}".format,
    percent=_percent,
    plain=plain_text,
    relative=relative_time,
)
