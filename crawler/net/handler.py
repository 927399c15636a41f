"""Plain fetches."""

import sys
import time
from contextlib import suppress
from io import BytesIO

import aiohttp
from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from crawler.errors import FetchError
from crawler.model import meta
from crawler.model.config import Config
from crawler.model.outcomes import ErrorClass
from crawler.net.budget import Budget
from crawler.net.dialling import Trace, current_trace
from crawler.net.encodings import too_large
from crawler.net.loop_lag import LoopLag
from crawler.net.memory import SMALL_BODY, Share
from crawler.net.raw_headers import header_text
from crawler.net.routes import Routes

LONGEST_HEADER = 64 * 1024
MOST_HEADERS = 256
# A connection that waits for memory goes on reading until it has twice this.
_READ_BUFFER = 32 * 1024
# What can still arrive once a server has given up: the most that Linux buffers at the two ends.
_IN_FLIGHT = 10 * 1024 * 1024


class _AskAgain(Exception):
    """The server was kept waiting, and nothing shows whether it gave up on us for that."""


class HttpHandler:
    """Fetches one URL under the budget in its `meta`. Redirects and decoding are not its job."""

    def __init__(self, config: Config, lag: LoopLag) -> None:
        self._lag = lag
        self._config = config
        self._routes = Routes(config, _new_session)

    async def download_request(self, request: Request) -> Response:
        budget: Budget = request.meta[meta.BUDGET]
        spent, budget.waited = budget.spent, 0
        with suppress(_AskAgain):
            return await self._fetch(request, budget)
        if request.method != "GET":
            raise _hung_up(budget)
        # With all of its memory in hand, it will not wait a second time.
        await request.meta[meta.SHARE].grow(self._max_size(request))
        budget.spent, budget.waited = spent, 0
        return await self._fetch(request, budget)

    def _max_size(self, request: Request) -> int:
        return request.meta.get("download_maxsize", self._config.max_size) or sys.maxsize

    async def _fetch(self, request: Request, budget: Budget) -> Response:
        trace = request.meta[meta.TRACE] = Trace()
        trace.wants_fresh_lookup = meta.FRESH_LOOKUP in request.meta
        current_trace.set(trace)
        url = _url_of(request)
        route = await self._routes.route(request, url, trace)
        sent = [
            (header_text(name), header_text(value))
            for name, values in request.headers.items()
            for value in values
        ]
        reply, body = None, b""
        try:
            async with (
                budget.running(self._lag),
                route.session.request(
                    request.method,
                    url,
                    headers=sent,
                    data=request.body or None,
                    allow_redirects=False,
                    **route.arguments,
                ) as reply,
            ):
                trace.enter("reading the body")
                body = await self._read(reply, trace, request)
        except (TimeoutError, FetchError, aiohttp.ClientError, aiohttp.http.HttpProcessingError):
            # An error's status says more than its broken body does.
            if reply is None or reply.status < 400:
                raise
        request.meta["download_latency"] = budget.spent
        headers = Headers(reply.raw_headers)
        cls = responsetypes.from_args(headers=headers, url=request.url, body=body)
        return cls(request.url, status=reply.status, headers=headers, body=body)

    async def _read(self, reply: aiohttp.ClientResponse, trace: Trace, request: Request) -> bytes:
        if reply.method == "HEAD" or 300 <= reply.status < 400:
            return b""
        max_size = self._max_size(request)
        if (reply.content_length or 0) > max_size:
            raise too_large(max_size)
        share: Share | None = request.meta.get(meta.SHARE)
        budget: Budget = request.meta[meta.BUDGET]
        trace.expected, since_waiting = reply.content_length, 0
        # Closing it frees the bytes, whatever keeps this frame.
        with BytesIO() as body:
            try:
                while size := body.write(await reply.content.readany()):
                    trace.received, trace.received_at = trace.received + size, time.monotonic()
                    since_waiting += size if budget.kept_waiting else 0
                    if trace.received > max_size:
                        raise too_large(max_size)
                    # Each that waits keeps what it has read, so one of unknown size stops early.
                    is_large = (trace.expected or 2 * trace.received) > SMALL_BODY
                    if is_large and share and not share.try_grow(trace.received):
                        with budget.paused(self._lag):
                            await share.grow(trace.received, most=trace.expected or max_size)
                        if budget.kept_waiting and _ends_by_closing(reply):
                            raise _AskAgain
            except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
                if not budget.kept_waiting:
                    raise
                raise (_AskAgain if since_waiting > _IN_FLIGHT else _hung_up(budget)) from None
            return body.getvalue()

    async def close(self) -> None:
        await self._routes.close()


def _url_of(request: Request) -> URL:
    try:
        # Scrapy has quoted it already, and quoting again would change signed URLs.
        url = URL(request.url, encoded=True).with_fragment(None)
        if not url.raw_host or url.port is None:
            raise ValueError("it has no host")
        return url.with_user(None) if b"Authorization" in request.headers else url
    except ValueError as error:
        raise FetchError(ErrorClass.FETCH_FAILED, f"{request.url} is not a URL: {error}") from None


def _hung_up(budget: Budget) -> FetchError:
    detail = f"connection lost after {budget.waited:.0f} s of waiting for our memory"
    return FetchError(ErrorClass.LOCAL, f"{detail} (CRAWL_BODY_MEMORY)")


def _ends_by_closing(reply: aiohttp.ClientResponse) -> bool:
    """Such a body looks whole wherever it is cut."""
    is_chunked = "chunked" in reply.headers.get("Transfer-Encoding", "").lower()
    return reply.content_length is None and not is_chunked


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


def _new_session(connector: aiohttp.BaseConnector) -> aiohttp.ClientSession:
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
        read_bufsize=_READ_BUFFER,
    )
