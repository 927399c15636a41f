"""Which failure class one of Chromium's network errors belongs to."""

import re

from crawler.errors import FetchError
from crawler.model.outcomes import ErrorClass
from crawler.net.tls import CERTIFICATE_HINT, OLD_TLS_HINT

_CODE = re.compile(r"net::(ERR_\w+)")
# The first that matches counts. Names and connections fail in our proxy, which knows better.
_MEANINGS = [
    ("CERT", ErrorClass.TLS_FAILED, "certificate refused"),
    ("SSL|TLS|ALPN", ErrorClass.TLS_FAILED, "TLS handshake failed"),
    ("TIMED_OUT", ErrorClass.TIMEOUT, "the browser gave up waiting"),
    (
        "PROXY_CONNECTION|SOCKS|INSUFFICIENT_RESOURCES|OUT_OF_MEMORY|NETWORK_CHANGED|DISCONNECTED",
        ErrorClass.LOCAL,
        "the browser could not use the network",
    ),
    (
        "CONNECTION_|EMPTY_RESPONSE|LENGTH_MISMATCH|INCOMPLETE_CHUNKED|SOCKET_NOT_CONNECTED",
        ErrorClass.CONNECTION_FAILED,
        "connection lost",
    ),
    ("UNSAFE_|URL_SCHEME", ErrorClass.BLOCKED_HOST, "the browser refuses this scheme or port"),
    ("TOO_MANY_REDIRECTS", ErrorClass.FETCH_FAILED, "too many redirects"),
]
_HINTS = {"CERT": f" ({CERTIFICATE_HINT})", "SSL|TLS|ALPN": f" ({OLD_TLS_HINT})"}


def net_error(text: str) -> FetchError | None:
    """None if `text` names no network error."""
    if not (found := _CODE.search(text)):
        return None
    for pattern, error, meaning in _MEANINGS:
        if re.search(pattern, found[1]):
            return FetchError(error, f"{meaning}: {found[1]}{_HINTS.get(pattern, '')}")
    return FetchError(ErrorClass.FETCH_FAILED, f"the browser could not load it: {found[1]}")


def summary(error: BaseException) -> str:
    """Playwright follows its message with a log of many lines."""
    return str(error).partition("\n")[0] or type(error).__name__
