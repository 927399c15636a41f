"""Setting aside the differences between a record and its stored copy that are no news."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from crawler.policy.stamps import DateMove, Meaning, meanings
from crawler.policy.upgrades import are_same_bytes
from crawler.policy.url_noise import FeedHosts, steady
from crawler.store.records import Difference, Row

_DATES = ("published", "updated", "lastmod", "news_date")
_MEDIA = ("image", "enclosures")


def quieten_entries(rows: Sequence[Row], changed: Mapping[Row, Difference], now: datetime) -> None:
    quieten_dates(rows, changed, now)
    columns = rows[0].table.columns
    link = columns.index("url")
    hosts = FeedHosts(row.values[link] for row in rows)
    for row, found in changed.items():
        mirrors = hosts.mirrors(found.fetched[link], found.stored[link])
        for values in filter(None, (found.fetched, found.v1_fetched)):
            for at, (column, old) in enumerate(zip(columns, found.stored, strict=True)):
                if column == "id" or _is_alike(
                    values[at], old, mirrors, column in _MEDIA, row.meets_v1
                ):
                    values[at] = old


def quieten_dates(rows: Sequence[Row], changed: Mapping[Row, Difference], now: datetime) -> None:
    for at, column in enumerate(rows[0].table.columns):
        if column not in _DATES:
            continue
        moved = [
            found
            for found in changed.values()
            if found.stored[at] and found.fetched[at] and found.stored[at] != found.fetched[at]
        ]
        moves = [DateMove(found.stored[at], found.stored_at, found.fetched[at]) for found in moved]
        dated = sum(1 for row in rows if row.values[at] and not row.is_new)
        if moves:
            dated += sum(1 for entry in rows[0].passed_over if getattr(entry, column))
        for found, meaning in zip(moved, meanings(moves, dated, now), strict=True):
            if meaning is Meaning.BUILD:
                found.stored[at] = found.fetched[at]
            elif meaning is Meaning.CLOCK:
                for values in filter(None, (found.fetched, found.v1_fetched)):
                    values[at] = found.stored[at]


def _is_alike(new: Any, old: Any, mirrors: set[str], is_media: bool, meets_v1: bool) -> bool:
    if isinstance(new, str) and isinstance(old, list):
        # A list comes from the database as one, and goes to it as JSON.
        new, old = (
            json.dumps(each, ensure_ascii=False, sort_keys=True) for each in (json.loads(new), old)
        )
    if new == old or not (isinstance(new, str) and isinstance(old, str)):
        return bool(new == old)
    new, old = (steady(each, mirrors, is_media=is_media) for each in (new, old))
    return new == old or (meets_v1 and are_same_bytes(old, new))
