import json
from datetime import UTC, datetime

import pytest

from crawler.model.new_source import CarriedState, NewSource
from crawler.parsers.source_list import read_source_list

URL = "https://a.test/feed"
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def read(text):
    return list(read_source_list(text.encode()))


def row(**fields):
    return json.dumps({"url": URL, "status": "active", "next_fetch_at": None} | fields) + "\n"


@pytest.mark.parametrize(
    ("field", "written", "meant"),
    [
        ("enabled", "FALSE", False),
        ("status", "Dead", "dead"),
        ("last_error", "http-5xx", "http-5xx"),
        ("error_count", 3.0, 3),
        ("error_count", "1.0E+01", 10),
        ("interval_seconds", "5400", 5400),
        ("last_fetched_at", "2026-03-01 13:00:00+01", NOON),
        ("last_success_at", "01.03.2026 12:00", NOON),
        ("next_fetch_at", "2026-03-01T12:00:00Z", NOON),
        ("title", "a\0\n b\ud800\x1b", "a b"),
    ],
)
def test_a_value(field, written, meant):
    (source,) = read(row(**{field: written}))
    assert getattr(source.state, field) == meant


@pytest.mark.parametrize(
    ("field", "written"),
    [
        ("enabled", "perhaps"),
        ("status", "asleep"),
        ("last_error", "gremlins"),
        *(("error_count", count) for count in (-1, 1.5, "1.000", 2**31, [1])),
        *(("interval_seconds", seconds) for seconds in (0, 2**31, "3,600")),
        *(("next_fetch_at", time) for time in ("infinity", "01/03/2026", "2026-02-30", 46082.5)),
    ],
)
def test_a_bad_value_refuses_only_its_row(field, written):
    before, refusal, after = read(row() + row(**{field: written}) + row())
    assert before == after == NewSource(URL, state=CarriedState(status="active"))
    assert refusal.where == "line 2"
    assert refusal.reason.startswith(field)


def test_another_tool_s_status_is_not_ours():
    assert read(f"url,title,status,error_count\n{URL},News,200,many") == [NewSource(URL)]


def test_enabled_needs_no_other_state():
    assert read(f"url,enabled\n{URL},no") == [NewSource(URL, state=CarriedState(enabled=False))]
