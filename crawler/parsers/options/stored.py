"""The `options` column, which anyone may have written: for a visit, and for showing."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from typing import Any

from crawler.parsers.options.table import MASK, OPTIONS, ChangeEffect, Option
from crawler.sources import Source

_UNREADABLE = "unreadable column"


def loaded(column: str | None, name: str | None = None) -> dict[str, Any]:
    """From the column as text: PostgreSQL holds JSON that Python cannot read."""
    options = None
    with suppress(ValueError, RecursionError):
        options = json.loads(column) if column else {}
    if not isinstance(options, dict):
        options = {_UNREADABLE: None}
    return options | {"name": name} if name else options


def configured(source: Source, stored: Mapping[str, Any]) -> Source:
    """The source with these options, or with the fault that keeps it from being fetched."""
    if _UNREADABLE in stored:
        return replace(source, fault="sources.options must be a JSON object")
    settings = {}
    for name, option in OPTIONS.items():
        try:
            if stored.get(name) is not None:
                settings[name] = option.read(stored[name])
        except ValueError as error:
            return replace(source, fault=f"in sources.options, {name} {error}")
    return replace(source, options=settings.pop("options", {}), settings=settings)


def reading_of(source: Source) -> dict[str, Any]:
    """The options that can shape what is read from it, with a digest in place of each secret."""
    given = {**source.settings, "options": dict(source.options)}
    reading: dict[str, Any] = {"render": True} if source.render else {}
    for name, option in OPTIONS.items():
        if option.effect >= ChangeEffect.REREAD and (value := given.get(name)):
            digest = sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
            reading[name] = digest if option.mask else value
    return reading


def shown(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Every option, with no secret. A bad value may be one, so it is masked whole."""
    return {name: _shown(option, stored.get(name)) for name, option in OPTIONS.items()}


def as_flags(fields: Mapping[str, Any]) -> Iterator[str]:
    """What `shown` gave, but for the name, in the words of `add`."""
    for name, option in OPTIONS.items():
        if name == "name" or not (value := fields[name]):
            continue
        if isinstance(value, dict):
            joint = ": " if ":" in (option.metavar or "") else "="
            value = [f"{key}{joint}{member}" for key, member in value.items()]
        for each in value if isinstance(value, list) else [value]:
            yield f"--{option.flag}" + ("" if each is True else f" {shlex.quote(str(each))}")


def _shown(option: Option, stored: object) -> object:
    try:
        value = None if stored is None else option.read(stored)
    except ValueError:
        return MASK
    if value is None:
        return option.absent
    if not option.mask:
        return value
    if isinstance(value, dict):
        return {key: option.mask(member) for key, member in value.items()}
    return option.mask(value)
