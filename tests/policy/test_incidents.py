import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from crawler import Source
from crawler.model.outcomes import ErrorClass, Failed, Succeeded
from crawler.model.state import State
from crawler.policy.incidents import Incidents, Sighting, Standing, standing_of
from crawler.policy.schedule import MOST_INCIDENTS, Rules, after_visit, incidents_in_a_row

NEW, HEALTHY, SUSPECT, FAILING = Standing
DOWN, SLOW = ErrorClass.HTTP_5XX, ErrorClass.TIMEOUT
NOW = datetime(2026, 1, 1, tzinfo=UTC)


def seen(sites, standing, error=None, at=100, status=502):
    return [Sighting(str(site), standing, at, error, status) for site in sites]


def verdict(sightings, failure):
    incidents = Incidents()
    for each in sorted([*sightings, failure], key=lambda each: each.at):
        incidents.note(each)
    return incidents.around(failure, failure.at + 3)


def others(failing, standing, fine=0, error=DOWN, **more):
    return seen(range(1, failing + 1), standing, error, **more) + seen(range(-fine, 0), standing)


@pytest.mark.parametrize(
    ("standing", "sightings", "is_shared"),
    [
        (HEALTHY, others(179, HEALTHY, fine=20), True),
        (HEALTHY, others(4, HEALTHY, fine=20), True),
        (HEALTHY, others(3, HEALTHY), False),
        (HEALTHY, others(9, HEALTHY, fine=190), False),
        (HEALTHY, others(19, HEALTHY, fine=600), True),
        (HEALTHY, others(19, HEALTHY, fine=2000), False),
        (HEALTHY, others(50, HEALTHY, error=SLOW), False),
        (HEALTHY, seen([0] * 50, HEALTHY, DOWN), False),
        (HEALTHY, others(50, FAILING), False),
        (HEALTHY, others(50, NEW), False),
        (HEALTHY, [replace(each, is_explained=True) for each in others(50, HEALTHY)], False),
        # The sites came back within the moment, or long before it.
        (HEALTHY, others(9, HEALTHY, at=99) + seen(range(10), HEALTHY, at=101), True),
        (HEALTHY, others(9, HEALTHY, at=50) + seen(range(1, 10), SUSPECT, at=60), False),
        (HEALTHY, others(9, HEALTHY, at=-1000), True),
        (HEALTHY, others(9, HEALTHY, at=-2000), False),
        # An earlier incident has left few that count as healthy.
        (HEALTHY, others(4, SUSPECT, fine=4), True),
        (HEALTHY, others(2, SUSPECT) + seen([8, 9], HEALTHY, DOWN), True),
        (HEALTHY, others(3, SUSPECT), False),
        (HEALTHY, others(9, SUSPECT) + seen(range(10, 20), HEALTHY), False),
        (HEALTHY, others(50, SUSPECT, at=90), False),
        (NEW, others(50, HEALTHY), True),
        (FAILING, others(50, HEALTHY), True),
        (NEW, others(179, NEW, fine=20), True),
        (NEW, others(40, NEW, fine=160), False),
        (SUSPECT, others(179, SUSPECT, fine=20), True),
        (SUSPECT, others(29, SUSPECT, fine=150), False),
        (SUSPECT, others(3, SUSPECT), False),
    ],
)
def test_who_fails_together(standing, sightings, is_shared):
    assert bool(verdict(sightings, *seen([0], standing, DOWN))) == is_shared


@pytest.mark.parametrize(("error", "status"), [(SLOW, None), (DOWN, 500)])
def test_a_new_list_of_dead_sites_is_no_incident(error, status):
    failure, *rest = seen(range(200), NEW, error, status=status)
    assert verdict(rest, failure) is None


def test_a_slow_crawl_dates_an_incident_from_its_first_failure_and_no_earlier_one():
    incidents, found = Incidents(), []
    lone = seen([99], HEALTHY, DOWN, at=0) + seen(range(100, 200), HEALTHY, at=10)
    for each in lone:
        incidents.note(each)
    for site in range(6):
        (failure,) = seen([site], HEALTHY, DOWN, at=60 * (site + 1))
        incidents.note(failure)
        found.append(incidents.around(failure, failure.at + 3))
    assert found == [*[None] * 4, (5, 60, True), (5, 120, True)]


@pytest.mark.parametrize("seed", range(5))
def test_failures_at_random_are_no_incident(seed):
    chance, incidents = random.Random(seed), Incidents()
    for site in range(3000):
        error = DOWN if chance.random() < 0.005 else None
        (each,) = seen([site], HEALTHY, error, at=site / 60)
        incidents.note(each)
        assert not (error and incidents.around(each, each.at))


@pytest.mark.parametrize(
    ("status", "count", "standing"),
    [("new", 0, NEW), ("active", 0, HEALTHY), ("active", 1, SUSPECT), ("retrying", 0, FAILING)],
)
def test_standing(status, count, standing):
    assert standing_of(Source(1, "", "", status=status, incident_count=count)) is standing


def test_the_wait_doubles_and_any_real_outcome_ends_the_count():
    shared = Failed(ErrorClass.LOCAL, incident=DOWN)
    state, minutes = State(next_fetch_at=NOW, status="active"), []
    for _ in range(MOST_INCIDENTS):
        state = after_visit(state, shared, NOW, Rules(), chance=0.5)
        minutes.append((state.next_fetch_at - NOW).total_seconds() / 60)
    assert minutes == [5, 10, 20, 40, 80, 160, 320, 640]
    assert (state.status, state.error_count, state.interval_seconds) == ("active", 0, 3600)
    for outcome, count in [(Succeeded(), 0), (Failed(DOWN), 0), (Failed(ErrorClass.LOCAL), 8)]:
        after = after_visit(state, outcome, NOW, Rules(), 0)
        assert after.incident is None
        assert incidents_in_a_row(after.last_error, after.incident_count) == count
    assert after_visit(replace(state, last_error=None), shared, NOW, Rules(), 0).incident_count == 1
