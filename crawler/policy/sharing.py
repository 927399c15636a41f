"""How the jobs of one spider share out its sites, each of which only one can hold."""

import math
from collections.abc import Sequence
from typing import NamedTuple

# A job with this load could not take on much more.
FULL_LOAD = 0.75
# A site that is given up stands idle for a moment, so a small difference is left alone.
_LEAST_SURPLUS = 1 / 8


class Sibling(NamedTuple):
    """Another job of the same spider. One that has only just started has no load yet."""

    load: float | None
    sites: int


def load_of(held: int, capacity: int, cpu_share: float) -> float:
    """From 0 to 1, in steps, so that it is seldom worth storing anew."""
    return round(8 * min(1, max(held / capacity, cpu_share))) / 8


def sites_to_give_up(load: float, sites: int, siblings: Sequence[Sibling]) -> int:
    """A full job comes down to the mean of itself and those that have room and fewer sites."""
    if load < FULL_LOAD:
        return 0
    poorer = [
        each.sites for each in siblings if (each.load or 0) < FULL_LOAD and each.sites < sites
    ]
    surplus = sites - math.ceil((sites + sum(poorer)) / (1 + len(poorer)))
    return surplus if surplus >= _LEAST_SURPLUS * sites else 0


def may_be_given_sites(siblings: Sequence[Sibling]) -> bool:
    """Whether a job that finds nothing to claim should stay."""
    return any(
        each.load is None or (each.load >= FULL_LOAD and each.sites > 1) for each in siblings
    )
