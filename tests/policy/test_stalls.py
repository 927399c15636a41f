from datetime import UTC, datetime, timedelta

import pytest

from crawler.policy.stalls import (
    NO_OUTCOME,
    NOTHING_READ,
    StreamProgress,
    WorkerReport,
    beat_is_stalled,
    find_stalls,
    stream_stall,
)

NOW = datetime(2026, 6, 1, tzinfo=UTC)


def worker(silent_for=0, *, spider="feeds", stalled=False, has_successor=False):
    return WorkerReport(
        id=1,
        spider=spider,
        host="host",
        pid=1,
        interval_seconds=60,
        reported_at=NOW - timedelta(seconds=silent_for),
        stalled=stalled,
        has_successor=has_successor,
    )


@pytest.mark.parametrize(
    ("had_work", "has_work", "outcomes", "stalled"),
    [
        (True, True, 0, True),
        (True, True, 1, False),
        (False, True, 0, False),
        (True, False, 0, False),
    ],
)
def test_a_beat(had_work, has_work, outcomes, stalled):
    assert beat_is_stalled(had_work=had_work, has_work=has_work, outcomes=outcomes) is stalled


CASES = {
    "nothing at all": ([], None, []),
    "reporting": ([worker(180)], None, []),
    "silent": ([worker(181)], None, ["stopped reporting 3 min ago"]),
    "silent, and succeeded": ([worker(999, stalled=True, has_successor=True)], None, []),
    "says that it is stalled": ([worker(stalled=True)], None, ["records no outcome"]),
    "a little overdue": ([], 1800, []),
    "long overdue": ([], 1801, ["30 min overdue"]),
    "long overdue, and being worked on": ([worker()], 9999, []),
    "long overdue beside another spider": ([worker(spider="other")], 7200, ["2 h overdue"]),
}


@pytest.mark.parametrize(("workers", "overdue", "reasons"), CASES.values(), ids=CASES)
def test_status(workers, overdue, reasons):
    overdue_since = {"feeds": NOW - timedelta(seconds=overdue)} if overdue else {}
    for stall, reason in zip(find_stalls(workers, overdue_since, NOW), reasons, strict=True):
        assert reason in stall.reason


@pytest.mark.parametrize(
    ("progress", "reason"),
    [
        (StreamProgress(behind_ids=10**6), None),
        (StreamProgress(busy_for=59, unread_for=59), None),
        (StreamProgress(busy_for=60), NO_OUTCOME),
        (StreamProgress(unread_for=60), NOTHING_READ),
    ],
)
def test_a_stream(progress, reason):
    assert stream_stall(progress, 60) == reason
