"""A browser's plain HTTP request, put as an HTTP proxy wants it: one on each connection."""

import asyncio
import re

from yarl import URL

from crawler.net.dialling import Trace
from crawler.net.tunnels import END_OF_HEAD, check_forwarded, login_line, parse_head
from crawler.util.proxies import ProxyServer

_ABOUT_THE_CONNECTION = re.compile(
    rb"\r\n(?:connection|keep-alive|proxy-connection|proxy-authorization):[^\r]*", re.IGNORECASE
)


def is_upgrade(head: bytes) -> bool:
    """A WebSocket needs a tunnel."""
    return b"\r\nupgrade:" in head.lower()


def request_head(head: bytes, origin: URL, proxy: ProxyServer) -> bytes:
    method, rest = head.split(b" ", 1)
    return _closing(b"%s %s%s" % (method, str(origin).encode(), rest), login_line(proxy))


async def response_head(far: asyncio.StreamReader, proxy: ProxyServer, trace: Trace) -> bytes:
    """Raises FetchError if it is the proxy's own."""
    status = 100
    while status < 200:
        head = await far.readuntil(END_OF_HEAD)
        status, header = parse_head(head)
    check_forwarded(proxy, status, header, trace)
    return _closing(head)


def _closing(head: bytes, extra: bytes = b"") -> bytes:
    kept = _ABOUT_THE_CONNECTION.sub(b"", head.removesuffix(END_OF_HEAD))
    return kept + extra + b"\r\nConnection: close" + END_OF_HEAD
