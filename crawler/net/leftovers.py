"""Keeps an exception from holding a body in memory."""

from collections.abc import Iterator

from crawler.errors import FetchError

KEPT_OF_ERROR_PAGE = 64 * 1024


def with_causes(error: BaseException) -> Iterator[BaseException]:
    """Also a context that `from None` has hidden, since that is kept all the same."""
    found = [error]
    for each in found:
        yield each
        found += {each.__cause__ or error, each.__context__ or error}.difference(found)


def drop_bodies(error: FetchError) -> None:
    """A failure waits for its verdict outside the memory budget, so it must be small."""
    for each in with_causes(error):
        each.__traceback__ = None
    if (page := error.response) and len(page.body) > KEPT_OF_ERROR_PAGE:
        # Not `replace`, which would decode the whole of it.
        body = page.body[:KEPT_OF_ERROR_PAGE]
        error.response = type(page)(
            page.url, status=page.status, headers=page.headers, body=body, flags=page.flags
        )
