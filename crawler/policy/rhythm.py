"""What has been learned of when a source publishes. Times are Unix times, and hours are UTC's."""

import math
import struct
from collections.abc import Iterable, Iterator
from itertools import accumulate, count
from typing import NamedTuple, Self

from crawler.util.times import DAY, HOUR, MINUTE

# A record's weight falls to 1/e in this long, for the habit and for how busy it is just now.
MEMORY, SHORT_MEMORY = 30 * DAY, DAY
# A source is taken to be even, until it has had more records than this.
EVIDENCE = 5
# With no history, it is as if this many records had come in this long: a first wait of an hour.
PRIOR_RECORDS, PRIOR_TIME = 0.3, 405
SLOT = 5 * MINUTE
SLOTS = HOUR // SLOT

_PACKED = struct.Struct(f"<2d{1 + 24 + 7 + SLOTS}f")


class Rhythm(NamedTuple):
    # It has been watched since then, and its counts have been aged up to `at`.
    since: float
    at: float
    recent: float = 0
    hours: tuple[float, ...] = (0,) * 24
    days: tuple[float, ...] = (0,) * 7
    # By five minutes past the hour, since many publish on the hour and the half hour.
    slots: tuple[float, ...] = (0,) * SLOTS

    @classmethod
    def unpack(cls, stored: bytes | None) -> Self | None:
        if not stored or len(stored) != _PACKED.size:
            return None
        values = _PACKED.unpack(stored)
        return cls(values[0], values[1], values[2], values[3:27], values[27:34], values[34:])

    @classmethod
    def steady(cls, rate: float, since: float, now: float) -> Self:
        """As if `rate` records a second had come evenly."""
        total = rate * _exposure(now - since, MEMORY)
        recent = rate * _exposure(now - since, SHORT_MEMORY)
        return cls(since, now, recent, hours=(total / 24,) * 24, days=(total / 7,) * 7)

    def pack(self) -> bytes:
        return _PACKED.pack(*self[:3], *self.hours, *self.days, *self.slots)

    def with_records(
        self, now: float, dated: Iterable[float], guessed: Iterable[tuple[float, float]] = ()
    ) -> Self:
        """`guessed` has a time and a weight for records whose time is known only roughly."""
        kept = self._kept(now, MEMORY)
        hours, days, slots = ([kept * n for n in each] for each in self[3:])
        recent = self.recent * self._kept(now, SHORT_MEMORY)
        exact = [(time, 1.0) for time in dated]
        for number, (time, weight) in enumerate([*exact, *guessed]):
            aged = weight * math.exp((time - now) / MEMORY)
            hours[int(time // HOUR % 24)] += aged
            days[int(time // DAY % 7)] += aged
            slots[int(time // SLOT % SLOTS)] += aged if number < len(exact) else 0
            recent += weight * math.exp((time - now) / SHORT_MEMORY)
        return type(self)(self.since, now, recent, tuple(hours), tuple(days), tuple(slots))

    def rate(self, now: float) -> float:
        """Records a second, on average."""
        records = sum(self.hours) * self._kept(now, MEMORY) + PRIOR_RECORDS
        return records / (_exposure(now - self.since, MEMORY) + PRIOR_TIME)

    def rates(self, now: float) -> Iterator[float]:
        """The records a second to expect in the hour that `now` is in, and in each later one."""
        mean, hours, days = self.rate(now), self.hours, self.days
        expected = mean * _exposure(now - self.since, SHORT_MEMORY)
        surge = (self.recent * self._kept(now, SHORT_MEMORY) + EVIDENCE) / (expected + EVIDENCE)
        total = sum(hours)
        # Until then, an hour or a day with no records may only have been missed.
        knows_the_day, knows_the_week = now - self.since >= 2 * DAY, now - self.since >= 7 * DAY
        for hour in count(int(now // HOUR)):
            rate = mean * surge
            if knows_the_day:
                near = hours[hour % 24 - 1] + 6 * hours[hour % 24] + hours[(hour + 1) % 24]
                rate *= (24 * near / 8 + EVIDENCE) / (total + EVIDENCE)
            if knows_the_week:
                rate *= (days[hour // 24 % 7] + EVIDENCE) / (total / 7 + EVIDENCE)
            yield rate

    def head_starts(self) -> list[float]:
        """By the end of each slot, how many seconds' worth of records it is ahead of even."""
        even = sum(self.slots) / SLOTS + EVIDENCE
        return list(accumulate(SLOT * ((n + EVIDENCE) / even - 1) for n in self.slots))

    def _kept(self, now: float, memory: float) -> float:
        return math.exp(min(0, self.at - now) / memory)


def _exposure(watched: float, memory: float) -> float:
    return memory * -math.expm1(-max(0, watched) / memory)
