"""The harness works from end to end, and notices a wrong result. No speed is asserted."""

import re
import subprocess
import sys
from random import Random

import pytest

from benchmarks.harness.blogs import check_entries
from benchmarks.harness.traces import read_traces
from benchmarks.parking import simulate
from crawler.policy.schedule import Rules
from tests.support.project import ROOT

WHOLE = [
    ("http://host/feed/1", f"https://blog1.example.org/?p={entry}", True, 1700)
    for entry in range(81, 101)
] + [
    ("http://host/feed/0", f"https://blog0.example.org/?p={entry}", True, 1700)
    for entry in range(81, 102)
]


def test_feeds_runs_and_reports_both_crawls():
    command = [sys.executable, "-m", "benchmarks", "feeds", "--feeds", "12", "--only", "ours"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    cpu = re.findall(r"\| ours +\| +[\d.]+ \| +([\d.]+) \|", done.stdout)
    assert [float(seconds) > 0 for seconds in cpu] == [True, True]


@pytest.mark.parametrize(
    ("last", "complaint"),
    [
        ([], "the entries of feed 0"),
        ([WHOLE[-1]] * 2, "stored twice"),
        ([(*WHOLE[-1][:2], False, 1700)], "is whole"),
        ([(*WHOLE[-1][:3], 40)], "is whole"),
        ([("http://host/feed/1", *WHOLE[-1][1:])], "the feed of"),
    ],
)
def test_a_wrong_entry_is_fatal(last, complaint):
    check_entries(WHOLE, 2, later=True)
    with pytest.raises(SystemExit, match=complaint):
        check_entries(WHOLE[:-1] + last, 2, later=True)


class FailsOnce(Random):
    """The draw that decides the 801st fetch is the only one below any failure rate."""

    draws = 0

    def random(self):
        self.draws += 1
        return 0 if self.draws == 1601 else 0.5


@pytest.mark.parametrize(("park_after", "lost"), [(1, 30 * 24 + 1 - 20), (3, 0)])
def test_a_month_of_parking_loses_all_but_what_the_feed_still_shows(park_after, lost):
    hourly = [3600 * hour for hour in range(1, 24 * 90)]
    counts = simulate(hourly, 0, Rules(park_after=park_after), 0.1, FailsOnce())
    assert counts["lost"] == pytest.approx(lost, abs=1 if lost else 0)


@pytest.mark.parametrize("text", ["{}", "[1]", '[["1"]]', "[[1700000000000]]", "[[NaN]]"])
def test_publishing_times_of_another_shape_are_refused(tmp_path, text):
    (path := tmp_path / "times.json").write_text(text)
    with pytest.raises(ValueError, match="Unix times, in seconds"):
        read_traces(path)
