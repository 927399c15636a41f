"""What a proxy's refusal means: trouble of ours, or a failure of the site behind it."""

import re
from collections.abc import Callable

from crawler.errors import FetchError, SourceTrouble
from crawler.model.outcomes import ErrorClass
from crawler.util.proxies import ProxyServer

Header = Callable[[str], str | None]

# A proxy's own page with one of these cannot be told from a site's, unless it is marked.
GATEWAY_STATUSES = (502, 503, 504)
# RFC 1928.
_SOCKS_REPLIES = {
    1: "general failure",
    2: "not allowed by its rules",
    3: "network unreachable",
    4: "host unreachable",
    5: "connection refused",
    6: "timed out",
    7: "command not supported",
    8: "address type not supported",
}
# RFC 9209's error types, and Squid's.
_NAMED_ERROR = re.compile(r"(?:\berror=|^ERR_)(\w+)")
_OWN_SERVER = re.compile(r"tinyproxy|squid", re.IGNORECASE)


def broken(proxy: ProxyServer, cause: str) -> FetchError:
    name = "in CRAWL_TOR_PROXY" if proxy.is_tor else proxy
    return FetchError(ErrorClass.LOCAL, f"the proxy {name} does not work: {cause}")


def login_refused(proxy: ProxyServer) -> FetchError:
    return broken(proxy, "it refuses our login" if proxy.authorization else "it wants a login")


def socks_failure(proxy: ProxyServer, code: int) -> FetchError:
    cause = _SOCKS_REPLIES.get(code, f"SOCKS reply {code}")
    if code in (2, 3, 7, 8):
        return broken(proxy, cause) if proxy.is_tor else _will_not(proxy, cause)
    if proxy.is_tor:
        return FetchError(ErrorClass.CONNECTION_FAILED, f"Tor cannot reach it: {cause}")
    return _cannot(proxy, ErrorClass.TIMEOUT if code == 6 else ErrorClass.CONNECTION_FAILED, cause)


def is_own_page(status: int, header: Header) -> bool:
    """Whether the answer to a forwarded request says that the proxy made it."""
    if status < 400:
        return False
    if status == 407 or _named_error(header):
        return True
    return bool(_OWN_SERVER.match(header("Server") or "")) and not header("Via")


def http_failure(proxy: ProxyServer, status: int, header: Header) -> FetchError:
    """For a refused CONNECT, or a page of the proxy's own."""
    named = _named_error(header)
    cause = f"HTTP {status} {named}".strip()
    # tinyproxy answers a wrong login with 401.
    if status in (401, 407):
        return login_refused(proxy)
    if status not in (500, *GATEWAY_STATUSES) or re.search("proxy_|prohibited|limit", named):
        return _will_not(proxy, cause)
    if "dns" in named:
        error = ErrorClass.DNS_RETRY if "timeout" in named else ErrorClass.DNS_FAILED
    elif status == 504 or "timeout" in named:
        error = ErrorClass.TIMEOUT
    else:
        error = ErrorClass.CONNECTION_FAILED
    return _cannot(proxy, error, cause)


def _named_error(header: Header) -> str:
    found = _NAMED_ERROR.search(header("X-Squid-Error") or header("Proxy-Status") or "")
    return found[1].lower() if found else ""


def _will_not(proxy: ProxyServer, cause: str) -> FetchError:
    return SourceTrouble(f"the proxy {proxy} will not fetch it: {cause}")


def _cannot(proxy: ProxyServer, error: ErrorClass, cause: str) -> FetchError:
    return FetchError(error, f"the proxy {proxy} cannot reach it: {cause}")
