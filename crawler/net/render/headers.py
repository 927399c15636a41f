"""Which of a request's headers the browser sends, and to whom."""

from scrapy import Request
from yarl import URL

CREDENTIALS = ("Authorization", "Cookie")
# Validators are among them, since a page can change while the HTML that builds it does not.
_LEFT_TO_THE_BROWSER = {
    *("accept", "accept-encoding", "connection", "content-length", "host", "user-agent"),
    *("if-modified-since", "if-none-match", "proxy-authorization"),
}


def own_headers(request: Request) -> dict[str, str]:
    """What is added to the browser's requests to the origin of `request`, and to no other."""
    return {
        name.decode("latin-1").lower(): b", ".join(values).decode("utf-8", "replace")
        for name, values in request.headers.items()
        if values and name.decode("latin-1").lower() not in _LEFT_TO_THE_BROWSER
    }


def same_origin(one: str, other: str) -> bool:
    try:
        first, second = ((url.scheme, url.raw_host, url.port) for url in map(URL, (one, other)))
    except ValueError:
        return False
    return first == second
