"""Dates that tell when a file was made, and nothing of the record that carries them."""

from collections.abc import Sequence
from datetime import datetime, time
from enum import Enum, auto
from typing import NamedTuple

from crawler.util.times import DAY, HOUR, MINUTE

# How long a cache may hold a file, how far two clocks differ, and how long a file takes to make.
_CACHED = 10 * MINUTE
_SKEW = MINUTE
_MAKING = 5


class DateMove(NamedTuple):
    """A record's date has gone from `old`, which was stored at `stored_at`, to `new`."""

    old: datetime
    stored_at: datetime
    new: datetime


class Meaning(Enum):
    EDIT = auto()
    # The time of the fetch, which is not worth storing.
    CLOCK = auto()
    # The time of the site's last build. It is stored, since it may stay.
    BUILD = auto()


def is_just_now(date: datetime | None, at: datetime) -> bool:
    """A date that is a little ahead is local time, passed off as UTC."""
    return date is not None and -DAY <= (at - date).total_seconds() <= _CACHED


def meanings(moves: Sequence[DateMove], dated: int, now: datetime) -> list[Meaning]:
    """What each move means, in a file that lists `dated` stored records with such a date."""
    together = _moved_together(moves, dated, now)
    found = []
    for move in moves:
        if _follows_the_clock(move, now, with_most=2 * len(moves) > dated):
            found.append(Meaning.CLOCK)
        elif move not in together:
            found.append(Meaning.EDIT)
        elif is_just_now(move.new, now) or move.new < move.old:
            found.append(Meaning.CLOCK)
        else:
            found.append(Meaning.BUILD)
    return found


def _follows_the_clock(move: DateMove, now: datetime, *, with_most: bool) -> bool:
    if with_most and is_just_now(move.new, now) and is_just_now(move.old, move.stored_at):
        return True
    # Else both must be the very time of their fetch, in some time zone, and well apart.
    lag, old_lag = (now - move.new).total_seconds(), (move.stored_at - move.old).total_seconds()
    zone = round(lag / HOUR) * HOUR if with_most and lag < 13 * HOUR else 0
    is_exact = max(abs(lag - zone), abs(old_lag - zone)) <= _SKEW and zone > -DAY
    return is_exact and (with_most or (move.new - move.old).total_seconds() > 2 * _SKEW)


def _moved_together(moves: Sequence[DateMove], dated: int, now: datetime) -> set[DateMove]:
    """Those that have gone to one moment, if they are four in five of the file."""
    if len(moves) < 2:
        return set()
    moment = sorted(move.new for move in moves)[len(moves) // 2]
    together = [move for move in moves if abs((move.new - moment).total_seconds()) <= _MAKING]
    if 5 * len(together) < 4 * dated:
        return set()
    if len(together) == 2:
        # Two may well be edited together, and more so within one day.
        is_a_past_day = moment.time() == time.min and (now - moment).days > 1
        if is_a_past_day or abs((together[0].old - together[1].old).total_seconds()) > _MAKING:
            return set()
    return set(together)
