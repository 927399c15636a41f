"""The way to .onion addresses: a SOCKS5 proxy, which resolves the names itself."""

import asyncio
import socket
from contextlib import closing
from urllib.parse import urlsplit

import aiohttp

from crawler.errors import FetchError
from crawler.model.outcomes import ErrorClass

GREETING_PATIENCE = 5
_NO_TIMEOUT = 86400
# RFC 1928: not allowed by its rules, no network, command or address type not supported.
_ABOUT_THE_PROXY = (2, 3, 7, 8)
_GREETING = b"\x05\x02\x00\x02"  # SOCKS5, with no login or with a password


class Tor:
    def __init__(self, proxy_url: str | None) -> None:
        self._url = proxy_url

    async def require_alive(self) -> str:
        """Asked before each fetch, since a proxy that hangs would look like a slow source."""
        if not self._url:
            raise FetchError(
                ErrorClass.LOCAL,
                "an .onion address needs Tor: set CRAWL_TOR_PROXY, as in socks5://127.0.0.1:9050",
            )
        proxy = urlsplit(self._url)
        try:
            async with asyncio.timeout(GREETING_PATIENCE):
                reader, writer = await asyncio.open_connection(proxy.hostname, proxy.port)
                with closing(writer):
                    writer.write(_GREETING)
                    if await reader.readexactly(1) == b"\x05":
                        return self._url
            cause = "it does not speak SOCKS5"
        except (OSError, EOFError) as error:
            cause = "no answer" if isinstance(error, TimeoutError | EOFError) else str(error)
        raise _dead_proxy(cause)

    def connector(self) -> aiohttp.BaseConnector:
        from aiohttp_socks import ProxyConnector

        assert self._url
        connector: aiohttp.BaseConnector = ProxyConnector.from_url(
            self._url, rdns=True, limit=0, force_close=True
        )
        return connector

    async def connect(self, host: str, port: int) -> socket.socket:
        """A socket to the onion service. Raises FetchError. The caller runs the clock."""
        from python_socks.async_.asyncio import Proxy

        proxy = Proxy.from_url(await self.require_alive(), rdns=True)
        try:
            connected: socket.socket = await proxy.connect(host, port, timeout=_NO_TIMEOUT)
        except Exception as error:
            raise classify(error) or error from None
        return connected


def classify(error: BaseException) -> FetchError | None:
    """What an error of the SOCKS libraries means; None for any other."""
    if not type(error).__module__.startswith(("aiohttp_socks", "python_socks")):
        return None
    # Only a reply code is the proxy's word about the service. All else is the proxy's own trouble.
    code = getattr(error, "error_code", None)
    if code is None or code in _ABOUT_THE_PROXY:
        return _dead_proxy(str(error))
    return FetchError(ErrorClass.CONNECTION_FAILED, f"Tor cannot reach it: {error}")


def _dead_proxy(cause: str) -> FetchError:
    return FetchError(ErrorClass.LOCAL, f"the proxy in CRAWL_TOR_PROXY does not work: {cause}")
