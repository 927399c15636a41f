"""The form that adds a source. Each line of the options table is a field of it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from crawler.engine.adding import read_targets
from crawler.model.new_source import NewSource
from crawler.parsers.options import OPTIONS, Option
from crawler.parsers.source_list import clean_tags, clean_url
from crawler.parsers.source_list.fields import read_edits, read_field


class Field(NamedTuple):
    name: str
    label: str
    help: str
    # None for a switch.
    example: str | None
    has_lines: bool = False
    is_secret: bool = False


# These have columns of their own, and so are not in the table.
_COLUMNS = (
    Field("every", "Every", "pin the interval, in place of letting it adapt", "30m"),
    Field("timeout", "Timeout", "this source's own fetch budget", "20s"),
    Field("exempt", "Exempt", "never park it", None),
    Field("render", "Render", "load it in a browser", None),
)


def fields() -> list[Field]:
    """Like beside like: lines of text, then boxes of several, then switches."""
    every = [*map(_field, OPTIONS.values()), *_COLUMNS]
    return sorted(every, key=lambda each: (each.example is None, each.has_lines))


def read_source(form: Mapping[str, str], spiders: Collection[str]) -> NewSource:
    """A field that is left empty keeps what is stored. Raises RevisitError."""
    given = {name: text for name, value in form.items() if (text := value.strip())}
    names = ("spider", *(each.name for each in _COLUMNS))
    options = NewSource(
        "",
        **{name: read_field(name, given[name]) for name in names if name in given},
        tags=read_tags(given.get("tags", "")),
        edits=read_edits(
            (option, _lines(given[name]) if option.repeats else given[name])
            for name, option in OPTIONS.items()
            if name in given
        ),
    )
    # With its scheme, it cannot be taken for the name of a file on this machine.
    url = clean_url(given.get("url", ""))
    return read_targets([url], options, spiders, "feeds", render_spider="pages").sources[0]


def read_tags(text: str) -> tuple[str, ...]:
    return clean_tags(text.split(","))


def _field(option: Option) -> Field:
    label = option.flag.replace("-", " ").capitalize()
    help_ = option.help + "; one on each line" * option.repeats
    example = option.metavar and option.metavar.strip("'")
    return Field(option.name, label, help_, example, option.repeats, bool(option.mask))


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))
