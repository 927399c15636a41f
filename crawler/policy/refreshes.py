"""Tells a page that only leads to another from one that is read for itself."""

# Nobody is meant to read a page that leaves within so many seconds.
AT_ONCE = 2
# "We have moved, and will take you there" stays for so long, and has so many characters, at most.
NOTICE_SECONDS = 15
NOTICE_LENGTH = 500


def is_redirect(delay: float, text: str, *, is_first: bool, to_the_web: bool) -> bool:
    """For a refresh to another URL. Short pages that take turns are followed only once."""
    is_short = len(text) <= NOTICE_LENGTH
    if not text:
        return True
    if delay <= AT_ONCE:
        # A browser stays on a page that opens an app.
        return is_short or to_the_web
    return delay <= NOTICE_SECONDS and is_short and is_first and to_the_web


def is_gate(delay: float, *, is_first: bool, sets_cookie: bool) -> bool:
    """For a refresh to the page's own URL: whether it waits to see its cookie come back."""
    return delay <= AT_ONCE and is_first and sets_cookie
