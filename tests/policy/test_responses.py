from datetime import UTC, datetime

import pytest

from crawler.policy.responses import failure_of, max_age, seconds_to_wait

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("status", "retry_after", "error"),
    [
        (200, None, None),
        (299, None, None),
        (304, None, None),
        (300, None, "fetch-failed"),
        (400, None, "http-4xx"),
        (403, "60", "http-4xx"),
        (429, None, "throttled"),
        (499, None, "http-4xx"),
        (500, "60", "throttled"),
        (522, "60", "throttled"),
        (522, None, "http-5xx"),
        (503, None, "http-5xx"),
        (503, "60", "throttled"),
        (599, None, "http-5xx"),
        (600, None, "fetch-failed"),
    ],
)
def test_status(status, retry_after, error):
    failure = failure_of(status, {"retry-after": retry_after}.get, NOW)
    assert getattr(failure, "error", None) == error


def limit(remaining, reset, prefix="x-ratelimit", retry_after=None):
    return {f"{prefix}-remaining": remaining, f"{prefix}-reset": reset, "retry-after": retry_after}


SOON = int(NOW.timestamp()) + 600


@pytest.mark.parametrize("prefix", ["x-ratelimit", "ratelimit", "x-rate-limit"])
@pytest.mark.parametrize(
    ("reset", "seconds"),
    [
        ("600", 600),
        (f"{SOON}", 600),
        (f"{SOON}.5", 600.5),
        (f"{SOON}000", 600),
        (f"{SOON - 9999}", 0),
        ("2026-06-01T12:10Z", 600),
        ("Mon, 01 Jun 2026 12:10:00 GMT", 600),
        ("9" * 400, float("inf")),
        ("0001-01-01T00:00+23:00", 0),
        ("soon", None),
        (None, None),
    ],
)
def test_the_reset_of_a_limit(prefix, reset, seconds):
    assert failure_of(429, limit(None, reset, prefix).get, NOW).retry_after == seconds


@pytest.mark.parametrize(
    ("status", "headers", "expected"),
    [
        (403, limit("0", f"{SOON}"), ("throttled", "LIMITED", 600)),
        (403, limit("0.0", None), ("throttled", "LIMITED", None)),
        (403, limit("59", f"{SOON}", retry_after="90"), ("throttled", "LIMITED", 90)),
        (403, limit("59", f"{SOON}"), ("http-4xx", None, None)),
        (403, limit(None, f"{SOON}"), ("http-4xx", None, None)),
        (404, limit("0", f"{SOON}"), ("http-4xx", None, None)),
        (429, limit("0", f"{SOON}", retry_after="90"), ("throttled", "LIMITED", 90)),
        (429, limit("0", f"{SOON}", retry_after="soon"), ("throttled", "LIMITED", 600)),
        (429, limit("59", f"{SOON}"), ("throttled", "LIMITED", None)),
        (503, limit("0", "600"), ("throttled", "UNAVAILABLE", 600)),
        (500, limit("59", "600"), ("http-5xx", None, None)),
        (200, limit("0", "600"), None),
        (202, {}, None),
        (202, {"x-amzn-waf-action": "challenge"}, ("fetch-failed", "CHALLENGED", None)),
        (200, {"x-amzn-waf-action": " Challenge"}, ("fetch-failed", "CHALLENGED", None)),
        (405, {"x-amzn-waf-action": "captcha"}, ("http-4xx", "CHALLENGED", None)),
        (202, {"sg-captcha": "challenge"}, ("fetch-failed", "CHALLENGED", None)),
        (403, {"cf-mitigated": "challenge"}, ("http-4xx", "CHALLENGED", None)),
        (503, {"cf-mitigated": "challenge"}, ("fetch-failed", "CHALLENGED", None)),
    ],
)
def test_limits_and_challenges(status, headers, expected):
    found = failure_of(status, headers.get, NOW)
    rebuff = found and found.rebuff and found.rebuff.name
    assert (found and (found.error, rebuff, found.retry_after)) == expected


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (" 120 ", 120),
        ("1.5", 1.5),
        ("-5", 0),
        ("Mon, 01 Jun 2026 12:10:00 GMT", 600),
        ("Mon, 01 Jun 2026 14:10:00 +0200", 600),
        ("Monday, 01-Jun-26 12:10:00 GMT", 600),
        ("Mon Jun  1 12:10:00 2026", 600),
        ("Mon, 01 Jun 2020 12:10:00 GMT", 0),
        ("Mon, 01 Jun 99999999999999999999 12:10:00 GMT", None),
        ("nan", None),
        ("\xb2", None),
        ("", None),
        (None, None),
    ],
)
def test_retry_after(header, seconds):
    assert seconds_to_wait(header, NOW) == seconds


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("max-age=60", 60),
        ('public,Max-Age="60"', 60),
        ("s-maxage=60", 0),
        ("max-age=-1", 0),
        ("", 0),
    ],
)
def test_max_age(header, seconds):
    assert max_age(header) == seconds


@pytest.mark.parametrize(
    ("header", "age", "seconds"),
    [
        ("max-age=600", "100", 500),
        ("max-age=600", "100, 200", 500),
        ("max-age=600", "900", 0),
        ("max-age=600", "-5", 600),
        ("max-age=600", "soon", 600),
        ("max-age=600", "9" * 400, 0),
        ("max-age=600, No-Cache", None, 0),
        ("no-store,max-age=600", None, 0),
        ('no-cache="Set-Cookie", max-age=600', None, 600),
        ('no-cache = "Set-Cookie", max-age=600', None, 600),
    ],
)
def test_what_shortens_max_age(header, age, seconds):
    assert max_age(header, age) == seconds
