"""Changing a source's options."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from crawler.model.new_source import Edit, NewSource
from crawler.parsers.options.table import LOGIN, MASK, OPTIONS, SPELLINGS, ChangeEffect, Option

_MASKED_LOGIN = re.compile(r"(?:\w+://)?(?:[^:@]*:)?\*\*\*@")
# These have columns of their own.
_RESETS = {
    "every": NewSource("", every=0),
    "timeout": NewSource("", timeout=0),
    "exempt": NewSource("", exempt=False),
    "render": NewSource("", render=False),
    "tags": NewSource("", drops_tags=True),
}


class Edited(NamedTuple):
    options: dict[str, Any]
    effect: ChangeEffect
    # What was given as a mask, with no stored secret behind it.
    missing: list[str]


def unsetting(text: str) -> NewSource:
    """The change that removes an option or, as in `header:Cookie`, one key of it."""
    name, colon, key = (part.strip() for part in text.partition(":"))
    name = re.sub("[_-]", "", name.lower())
    if not colon and (reset := _RESETS.get(name) or _RESETS.get(f"{name}s")):
        return reset
    option = SPELLINGS.get(name)
    if option and (not colon or (key and option.absent == {})):
        return NewSource("", edits=(Edit(option.name, None, key or None),))
    names = ", ".join([*(option.flag for option in OPTIONS.values()), *_RESETS])
    raise ValueError(f"takes one of {names}, header:NAME or option:KEY")


def misfit(edits: Iterable[Edit], spider: str) -> str | None:
    """Why these cannot be given to a source of that spider."""
    for edit in edits:
        if edit.value is not None and not OPTIONS[edit.option].applies_to(spider):
            return f"--{OPTIONS[edit.option].flag} does not apply to the {spider} spider"
    return None


def is_for_a_page(source: NewSource) -> bool:
    """Whether its options mean the pages spider, if no spider is named."""
    options = (OPTIONS[edit.option] for edit in source.edits)
    return source.render is not None or any(
        option.applies_to("pages") and not option.applies_to("feeds") for option in options
    )


def edited(stored: Mapping[str, Any], edits: Iterable[Edit]) -> Edited:
    """What no edit names is kept, even if it is bad or only a later build knows it."""
    before = _without_nulls({name: _as_read(name, value) for name, value in stored.items()})
    options, missing = dict(before), {}
    for edit in edits:
        option, value = OPTIONS[edit.option], edit.value
        members = _members(options.get(option.name))
        key = edit.key and _as_in(members, edit.key, option)
        old = members.get(key) if key else options.get(option.name)
        missing[option.name, key] = ""
        if option.mask and isinstance(value, str) and _is_masked(value):
            shown = option.mask(old) if isinstance(old, str) else old
            if shown != option.mask(value):
                missing[option.name, key] = f"--{option.flag} {key or option.mask(value)}"
            # With no secret to keep, a proxy stays without its login, so that it is not bypassed.
            value = old if shown != old or value == MASK else LOGIN.sub("", value, count=1)
        options[option.name] = (_without_nulls(members | {key: value}) or None) if key else value
    options = _without_nulls(options)
    changed = (o.effect for name, o in OPTIONS.items() if options.get(name) != before.get(name))
    return Edited(
        options, max(changed, default=ChangeEffect.NONE), list(filter(None, missing.values()))
    )


def _as_read(name: str, stored: object) -> object:
    try:
        return OPTIONS[name].read(stored)
    except (KeyError, ValueError):
        return stored


def _is_masked(value: str) -> bool:
    return value == MASK or bool(_MASKED_LOGIN.match(value))


def _as_in(members: Iterable[str], key: str, option: Option) -> str:
    return next((own for own in members if option.fold(own) == option.fold(key)), key)


def _members(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _without_nulls(members: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in members.items() if value is not None}
