"""The geometry of stacked bar charts. Heights are percentages, so a chart fits any box."""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crawler.util.times import DAY, HOUR, MINUTE, rough_duration


class Series(NamedTuple):
    name: str
    # A class of the style sheet.
    colour: str
    # By slot. A slot that is absent had no report.
    values: Mapping[int, float]


class Block(NamedTuple):
    colour: str
    y: float
    height: float


class Bar(NamedTuple):
    blocks: list[Block]
    tip: str
    stalled: bool


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    note: str
    series: Sequence[Series]
    bars: list[Bar]
    # From the top down, and from left to right.
    levels: list[str]
    ticks: Sequence[str]


class Axis(NamedTuple):
    """A name for each slot, and labels for evenly spaced places from edge to edge."""

    slots: Sequence[str]
    ticks: Sequence[str]
    # The slots in which a worker reported a stall, and those of a stall with no worker to say so.
    stalled: Collection[int] = ()
    silent: Collection[int] = ()


def stacked(
    title: str, note: str, series: Sequence[Series], axis: Axis, *, seconds: bool = False
) -> Chart:
    series = [each for each in series if any(each.values.values())]
    slots = range(len(axis.slots))
    highest = max(sum(each.values.get(slot, 0) for each in series) for slot in slots)
    top = round_seconds(highest) if seconds else round_count(highest)
    label: Callable[[float], str] = rough_duration if seconds else short_number
    exact: Callable[[float], str] = rough_duration if seconds else "{:,.0f}".format
    bars = []
    for slot in slots:
        silence = ": stalled, with no worker reporting" if slot in axis.silent else ""
        blocks, lines, y = [], [axis.slots[slot] + silence], 100.0
        for each in series:
            if value := each.values.get(slot):
                height = 100 * value / top
                y -= height
                blocks.append(Block(each.colour, round(y, 2), round(height, 2)))
                lines.append(f"{each.name}: {exact(value)}")
        if slot in axis.stalled:
            lines.append("a worker was stalled or in an outage")
        bars.append(Bar(blocks, "\n".join(lines), slot in axis.stalled or bool(silence)))
    return Chart(title, note, series, bars, [label(top), label(top / 2), "0"], axis.ticks)


def round_count(value: float) -> int:
    """The least round number that reaches `value` and has a round half."""
    tops: Iterator[int] = (
        step * 10**power for power in itertools.count() for step in (2, 3, 4, 6, 8, 10, 16)
    )
    return next(top for top in tops if top >= value and top % 2 == 0)


def round_seconds(value: float) -> int:
    for unit, most in ((1, 40), (MINUTE, 60), (HOUR, 40)):
        if value <= unit * most:
            return unit * round_count(value / unit)
    return DAY * round_count(value / DAY)


def short_number(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"
