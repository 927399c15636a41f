"""Which address a source is fetched from."""

from collections.abc import Sequence

from crawler.model.outcomes import ErrorClass

_PERMANENT = (301, 308)
_GONE = (ErrorClass.HTTP_4XX, ErrorClass.NO_FEED_FOUND)


def permanent_target(urls: Sequence[str], statuses: Sequence[object]) -> str | None:
    """Where the permanent redirects at the start of a chain lead. `urls` has one more than that."""
    hops = next((n for n, status in enumerate(statuses) if status not in _PERMANENT), len(statuses))
    return urls[hops] if hops else None


def goes_back_to_start(last_error: str | None, error_count: int) -> bool:
    """While a remembered address fails, it takes turns with the one that was added.

    One that says the feed is gone gives way at once. Any other gets a second try first.
    """
    return error_count > 0 and error_count % 2 == (1 if last_error in _GONE else 0)
