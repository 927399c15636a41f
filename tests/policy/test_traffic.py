import math

import pytest

from crawler.policy.evidence import Evidence
from crawler.policy.traffic import MOST_TRIES, Traffic, Transfer

KB = 1000


def timeouts(count, began=0, received=0, sites=1000):
    return [
        Transfer(str(n % sites), began + n / 1000, began + 10, True, received, 480 * KB)
        for n in range(count)
    ]


def answers(count, began=0, received=30 * KB, step=0.001):
    return [Transfer(f"a{n}", began + n * step, began + 9, False, received) for n in range(count)]


def healthy(transfers):
    return [each._replace(was_healthy=True) for each in transfers]


def traffic_of(transfers, traffic=None):
    traffic = traffic or Traffic(budget=10)
    for each in sorted(transfers, key=lambda each: each.ended):
        traffic.note(each)
    return traffic


@pytest.mark.parametrize(
    ("starved", "others", "limit"),
    [
        (timeouts(100, received=250 * KB), [], 26),
        (timeouts(3, received=400 * KB), [], 1),
        (timeouts(2, received=250 * KB), [], None),
        (timeouts(8, received=250 * KB, sites=1), [], None),
        (timeouts(100, received=100), [], None),
        (timeouts(4, received=100 * KB), answers(600), None),
    ],
    ids=["a full link", "a narrow one", "two", "one site", "drips", "a few among fast ones"],
)
def test_when_our_link_is_the_limit(starved, others, limit):
    traffic = traffic_of(starved + others)
    assert [traffic.link_explains(n, each, 13) for n, each in enumerate(starved)] == [
        bool(limit)
    ] * len(starved)
    assert traffic.limit(13) == (pytest.approx(limit, abs=0.5) if limit else math.inf)


@pytest.mark.parametrize(("received", "again"), [(260 * KB, False), (400 * KB, True)])
def test_one_that_gains_nothing_from_more_room_is_slow_by_itself(received, again):
    first, second = timeouts(100, received=250 * KB), timeouts(20, 13, received)
    traffic = traffic_of(first)
    assert traffic.link_explains(0, first[0], 13)
    assert traffic_of(second, traffic).link_explains(0, second[0], 26) == again
    assert (traffic.limit(26) < 26) == again


def test_tries_are_bounded():
    traffic, again = Traffic(budget=10), []
    for wave in range(MOST_TRIES):
        starved = timeouts(100, began=13 * wave, received=250 * KB)
        again.append(traffic_of(starved, traffic).link_explains(0, starved[0], 13 * wave + 13))
    assert again == [True] * (MOST_TRIES - 1) + [False]


def test_the_limit_grows_back_only_while_fetches_have_room():
    starved = timeouts(100, received=250 * KB)
    free, full = traffic_of(starved), traffic_of(starved)
    for traffic in (free, full):
        traffic.link_explains(0, starved[0], 13)
    for second in range(20, 200, 5):
        full.note(Transfer("slow", second - 6, second, received=480 * KB))
    assert full.limit(200) < 27 < 128 < free.limit(200)
    assert free.limit(10**9) == math.inf


@pytest.mark.parametrize(
    ("transfers", "is_witnessed", "is_silence"),
    [
        (timeouts(104) + answers(100, began=2), False, True),
        (timeouts(8), False, True),
        (timeouts(7), False, False),
        (timeouts(50, sites=4), False, False),
        (timeouts(50) + answers(25, began=0.0005, step=0.002), False, False),
        (timeouts(1), True, True),
        (healthy(timeouts(2)), False, True),
        (healthy(timeouts(1)), False, False),
        (healthy(timeouts(3, sites=1)), False, False),
        (healthy(timeouts(2, received=10)), False, False),
        (healthy(timeouts(2)) + answers(1, began=0.0005), False, False),
    ],
)
def test_a_silence_gives_one_more_try(transfers, is_witnessed, is_silence):
    traffic = traffic_of(transfers)
    tries = [traffic.silence_explains(0, transfers[0], is_witnessed=is_witnessed) for _ in range(2)]
    assert tries == [is_silence, False]


@pytest.mark.parametrize("standing", [list, healthy])
def test_hangs_with_quick_answers_between_them_are_no_silence(standing):
    hangs = standing([Transfer(f"h{n}", n / 2, n / 2 + 10, True) for n in range(40)])
    quick = [Transfer(f"a{n}", n / 2 + 0.1, n / 2 + 0.3) for n in range(60)]
    traffic = traffic_of(hangs + quick)
    assert not any(traffic.silence_explains(*each, is_witnessed=False) for each in enumerate(hangs))


@pytest.mark.parametrize(("answered_at", "was_silent"), [(6.2, False), (9, False), (12, True)])
def test_a_witness_must_have_answered_by_the_time_of_the_failure(answered_at, was_silent):
    evidence = Evidence()
    evidence.asked(6)
    evidence.answered("witness", began=6, now=answered_at)
    assert evidence.was_silent_at(10) == was_silent
