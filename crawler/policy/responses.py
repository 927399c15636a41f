"""What an HTTP status and its headers mean for the schedule."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import responses as REASONS

from crawler.model.outcomes import ErrorClass, Failed

_SECONDS = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_MAX_AGE = re.compile(r'(?:^|[,;\s])max-age\s*=\s*"?([0-9]+)', re.IGNORECASE)


def failure_of(status: int, retry_after: str | None, now: datetime) -> Failed | None:
    """None for a success. Redirects that could be followed never get here."""
    if 200 <= status < 300 or status == 304:
        return None
    detail = f"HTTP {status} {REASONS.get(status, '')}".strip()
    if status == 429 or (status == 503 and retry_after is not None):
        return Failed(ErrorClass.THROTTLED, detail, seconds_to_wait(retry_after, now))
    if 400 <= status < 500:
        return Failed(ErrorClass.HTTP_4XX, detail)
    if 500 <= status < 600:
        return Failed(ErrorClass.HTTP_5XX, detail)
    if 300 <= status < 400:
        detail += " with no Location to follow"
    return Failed(ErrorClass.FETCH_FAILED, detail)


def seconds_to_wait(retry_after: str | None, now: datetime) -> float | None:
    """Retry-After as seconds or a date; None if it is absent or unreadable."""
    text = (retry_after or "").strip()
    if _SECONDS.fullmatch(text):
        return max(0.0, float(text))
    try:
        moment = parsedate_to_datetime(text)
        return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - now).total_seconds())
    except (ValueError, OverflowError):
        return None


def max_age(cache_control: str) -> float:
    found = _MAX_AGE.search(cache_control)
    return float(found[1]) if found else 0
