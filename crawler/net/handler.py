"""Plain fetches."""

import os
import resource
import ssl
import time
from contextlib import suppress
from functools import cache

import aiohttp
import certifi
from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from crawler.errors import FetchError
from crawler.model import meta
from crawler.model.config import Config
from crawler.model.outcomes import ErrorClass
from crawler.net.budget import Budget
from crawler.net.dialling import GuardedConnector, Trace, current_trace
from crawler.net.encodings import too_large
from crawler.net.loop_lag import LoopLag
from crawler.net.raw_headers import header_text
from crawler.net.tor import Tor
from crawler.util.urls import is_onion

LONGEST_HEADER = 64 * 1024
MOST_HEADERS = 256


class HttpHandler:
    """Fetches one URL under the budget in its `meta`. Redirects and decoding are not its job."""

    def __init__(self, config: Config, lag: LoopLag) -> None:
        _raise_descriptor_limit()
        self._lag = lag
        self._config = config
        self._tor = Tor(self._config.tor_proxy)
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    def _session(self, *, onion: bool) -> aiohttp.ClientSession:
        if onion not in self._sessions:
            self._sessions[onion] = self._new_session(
                self._tor.connector() if onion else GuardedConnector(self._config.allowed_networks)
            )
        return self._sessions[onion]

    def _new_session(self, connector: aiohttp.BaseConnector) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=connector,
            middlewares=[_never_retry],
            cookie_jar=aiohttp.DummyCookieJar(),
            # aiohttp's own timeouts fire up to a second late.
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            max_line_size=LONGEST_HEADER,
            max_field_size=LONGEST_HEADER,
            max_headers=MOST_HEADERS,
        )

    async def download_request(self, request: Request) -> Response:
        budget: Budget = request.meta[meta.BUDGET]
        trace = request.meta[meta.TRACE] = Trace()
        trace.wants_fresh_lookup = meta.FRESH_LOOKUP in request.meta
        current_trace.set(trace)
        url = _url_of(request)
        tls = url.scheme == "https" and self._config.verifies_tls and _verifying_context()
        if onion := is_onion(url.raw_host):
            await self._tor.require_alive()
            trace.enter("waiting for Tor")
            trace.is_public = True
        sent = [
            (header_text(name), header_text(value))
            for name, values in request.headers.items()
            for value in values
        ]
        reply, body = None, b""
        try:
            async with (
                budget.running(self._lag),
                self._session(onion=onion).request(
                    request.method,
                    url,
                    headers=sent,
                    data=request.body or None,
                    allow_redirects=False,
                    ssl=tls,
                ) as reply,
            ):
                trace.enter("reading the body")
                body = await _read(
                    reply, trace, request.meta.get("download_maxsize", self._config.max_size)
                )
        except (TimeoutError, FetchError, aiohttp.ClientError, aiohttp.http.HttpProcessingError):
            # An error's status says more than its broken body does.
            if reply is None or reply.status < 400:
                raise
        request.meta["download_latency"] = budget.spent
        headers = Headers(reply.raw_headers)
        cls = responsetypes.from_args(headers=headers, url=request.url, body=body)
        return cls(request.url, status=reply.status, headers=headers, body=body)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()


def _url_of(request: Request) -> URL:
    try:
        # Scrapy has quoted it already, and quoting again would change signed URLs.
        url = URL(request.url, encoded=True).with_fragment(None)
        if not url.raw_host or url.port is None:
            raise ValueError("it has no host")
        return url.with_user(None) if b"Authorization" in request.headers else url
    except ValueError as error:
        raise FetchError(ErrorClass.FETCH_FAILED, f"{request.url} is not a URL: {error}") from None


async def _read(reply: aiohttp.ClientResponse, trace: Trace, max_size: int) -> bytes:
    if reply.method == "HEAD" or 300 <= reply.status < 400:
        return b""
    if max_size and (reply.content_length or 0) > max_size:
        raise too_large(max_size)
    body, trace.expected = bytearray(), reply.content_length
    async for chunk in reply.content.iter_any():
        body += chunk
        trace.received, trace.received_at = len(body), time.monotonic()
        if max_size and len(body) > max_size:
            raise too_large(max_size)
    return bytes(body)


async def _never_retry(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp would send the request again after either of these errors."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError(str(error)) from error


@cache
def _verifying_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    # With no authorities to trust, every https source would be parked.
    authorities = os.environ.get("SSL_CERT_FILE") or certifi.where()
    try:
        context.load_verify_locations(authorities)
    except OSError as error:
        raise FetchError(ErrorClass.LOCAL, f"cannot read {authorities}: {error}") from None
    # From Python 3.13 the default refuses certificates that every browser takes.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _raise_descriptor_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 10240 if hard == resource.RLIM_INFINITY else min(hard, 65536)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
