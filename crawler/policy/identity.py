"""When an entry with an unknown id is a stored one, and when one with a known id is not."""

from collections.abc import Callable, Hashable, Sequence
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from crawler.policy.upgrades import are_same_bytes


class Looks(NamedTuple):
    key: bytes
    url: str | None
    title: str | None
    published: datetime | None
    text: tuple[str | None, ...]


def without_scheme(address: str) -> str:
    return address.partition(":")[2] if address.startswith(("http://", "https://")) else address


def likeness(url: str | None, title: str | None) -> int | None:
    """Equal for entries with the same link and title."""
    if not (url or title):
        return None
    digest = sha256(f"{without_scheme(url or '')}\0{title or ''}".encode()).digest()
    return int.from_bytes(digest[:8], signed=True)


def is_another(entry: Looks, stored: Looks, *, has_guid: bool) -> bool:
    """Whether so little is left of the stored entry that its id has been given away."""
    if entry.title == stored.title or (entry.text == stored.text and any(entry.text)):
        return False
    are_dated = bool(entry.published and stored.published)
    if are_dated and entry.published == stored.published:
        return False
    return not are_same_bytes(_link(entry), _link(stored)) if has_guid else are_dated


def renamed(
    unknown: Sequence[Looks], gone: Sequence[Looks], *, some_are_known: bool
) -> dict[bytes, bytes]:
    """Maps keys of `gone` entries, stored but no longer in the feed, to those of `unknown` ones.

    A link and a title are not enough, since a feed may post "Today's forecast" every day. Less is
    asked when the feed has no known id left and several entries look alike: ids were regenerated.
    """
    alike = set(map(_heading, unknown)) & set(map(_heading, gone))
    rounds: list[tuple[Callable[[Looks], Hashable], Callable[[Looks, Looks], bool]]] = [
        (_heading, _identical),
        (_heading, _same),
        (_link, _retitled),
    ]
    if not some_are_known and len(alike) > 1:
        rounds.append((_heading, _plausibly_same))
    keys: dict[bytes, bytes] = {}
    for group_of, test in rounds:
        free: dict[Hashable, list[Looks]] = {}
        for stored in gone:
            if stored.key not in keys:
                free.setdefault(group_of(stored), []).append(stored)
        matched = set(keys.values())
        for entry in unknown:
            group = [] if entry.key in matched else free.get(group_of(entry), [])
            if match := next((stored for stored in group if test(entry, stored)), None):
                group.remove(match)
                keys[match.key] = entry.key
    return keys


def _link(entry: Looks) -> str:
    return without_scheme(entry.url or "")


def _heading(entry: Looks) -> tuple[str, str | None]:
    return _link(entry), entry.title


def _identical(one: Looks, other: Looks) -> bool:
    return (one.published, one.text) == (other.published, other.text)


def _same(one: Looks, other: Looks) -> bool:
    if one.published and other.published:
        return one.published == other.published
    return one.text == other.text


def _retitled(one: Looks, other: Looks) -> bool:
    return bool(one.url and one.published and any(one.text)) and _identical(one, other)


def _plausibly_same(one: Looks, other: Looks) -> bool:
    return one.text == other.text or not (one.published and other.published)
