"""Follows the documents that a tab asks for, and ends the render as soon as one settles it.

It speaks to Chromium directly. Playwright would carry added headers across redirects, tell of a
response only after acting on it, and pass each image and poll through our event loop.
"""

import asyncio
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession, Error, Page
from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.http import Headers

from crawler.errors import FetchError, SourceTrouble
from crawler.model.outcomes import ErrorClass
from crawler.net.encodings import too_large
from crawler.net.render.headers import AddedHeaders
from crawler.net.render.net_errors import net_error
from crawler.net.render.proxy import Proxy

PAGE_TYPES = ("text/html", "application/xhtml+xml")
# A page with all that it loads may be this many times DOWNLOAD_MAXSIZE.
TRAFFIC_FACTOR = 4
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(slots=True)
class MainResponse:
    url: str
    method: str
    status: int | None = None
    headers: Headers = field(default_factory=Headers)
    cookies: list[str] = field(default_factory=list)


class NotAPage(Exception):
    """The document is a file, which a plain fetch reads better."""


class BadStatus(Exception):
    """The document's status is all that matters about it."""


class EmptyPage(FetchError):
    def __init__(self) -> None:
        super().__init__(ErrorClass.FETCH_FAILED, "the page is empty after rendering")


class Navigation:
    session: CDPSession
    frame_id: str

    def __init__(
        self, request: Request, proxy: Proxy, max_size: int, handled: Container[int]
    ) -> None:
        self._request = request
        self._proxy = proxy
        self._max_size = max_size
        self._handled = handled
        self._headers = AddedHeaders(request)
        self._received = 0
        proxy.on_received = self._count
        #: The latest that the main frame has asked for.
        self.document = MainResponse(request.url, request.method)
        #: A file that a page went on to download, once it had been parsed.
        self.offered: MainResponse | None = None
        self._shown: MainResponse | None = None
        #: Why there is no need to go on.
        self.verdict: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()

    async def watch(self, page: Page) -> None:
        self.session = await page.context.new_cdp_session(page)
        self.frame_id = (await self.session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self.session.on("Fetch.requestPaused", self._on_paused)
        patterns = [
            {"resourceType": "Document", "requestStage": "Response"},
            *([{}] if self._headers else [{"resourceType": t} for t in ("Document", "Media")]),
        ]
        await self.session.send("Fetch.enable", {"patterns": patterns})
        page.on("requestfailed", lambda request: self._on_failed(request, page))
        page.on("domcontentloaded", lambda _: self.note_parsed(self.document))
        page.on("download", lambda _: self._on_file())
        page.on("crash", lambda _: self._end(SourceTrouble("the page crashed its tab")))
        page.on("close", lambda _: self._end(SourceTrouble("the page closed its tab")))

    @property
    def parsed(self) -> MainResponse | None:
        """The document, once the browser has all of it."""
        return self._shown if self._shown is self.document else None

    def note_parsed(self, document: MainResponse) -> None:
        if document.status is not None:
            self._shown = document

    def failure_in(self, text: str) -> FetchError | None:
        """The network failure that Chromium's `text` speaks of."""
        dial = self._proxy.dial_for(self.document.url)
        if dial and (dial.failure or "ERR_SOCKS" in text):
            # With no failure, Chromium has given up on a dial that is still going on.
            return dial.failure or FetchError(ErrorClass.TIMEOUT, f"still {dial.trace.phase}")
        return net_error(text)

    def waiting_for(self) -> str | None:
        """The phase of a document that has not been answered yet."""
        if self.document.status is not None:
            return None
        dial = self._proxy.dial_for(self.document.url)
        return dial.trace.phase if dial and not dial.connected else "waiting for the headers"

    def _end(self, verdict: Exception) -> None:
        if not self.verdict.done():
            self.verdict.set_result(verdict)

    def _count(self, size: int) -> None:
        self._received += size
        if 0 < (most := self._max_size * TRAFFIC_FACTOR) < self._received:
            detail = f"the page loads over {most / 2**20:g} MiB ({TRAFFIC_FACTOR} DOWNLOAD_MAXSIZE)"
            self._end(FetchError(ErrorClass.TOO_LARGE, detail))

    def _on_file(self) -> None:
        if not self._shown:
            self._end(NotAPage())
        elif self.document is not self._shown:
            # "Your download will begin shortly" is still the page.
            self.offered, self.document = self.document, self._shown

    def _on_failed(self, request: BrowserRequest, page: Page) -> None:
        with suppress(Error):
            if not (request.is_navigation_request() and request.frame == page.main_frame):
                return
            text = request.failure or ""
            if "ERR_ABORTED" not in text:
                self._end(self.failure_in(text) or SourceTrouble(f"the browser failed: {text}"))
            elif self._shown and self.document.status is None and request.url == self.document.url:
                # The page set out for another, and thought better of it.
                self.document = self._shown

    async def _on_paused(self, event: dict[str, Any]) -> None:
        is_main = event["resourceType"] == "Document" and event["frameId"] == self.frame_id
        reply = {"requestId": event["requestId"]}
        if self.verdict.done() or event["resourceType"] == "Media":
            go_on = False
        elif "responseStatusCode" in event:
            go_on = not is_main or self._on_response(event)
        else:
            go_on = True
            if "responseErrorReason" not in event:
                reply |= self._on_request(event["request"], is_main=is_main)
        # The tab may be gone by now, and Playwright would raise the error in another render.
        with suppress(Error):
            if go_on:
                await self.session.send("Fetch.continueRequest", reply)
            else:
                await self.session.send("Fetch.failRequest", reply | {"errorReason": "Aborted"})

    def _on_request(self, sent: dict[str, Any], *, is_main: bool) -> dict[str, Any]:
        if is_main:
            self.document = MainResponse(sent["url"], sent["method"])
        # These hold for one hop. A redirect comes here again.
        if not (headers := self._headers.for_hop(sent["url"], sent["headers"])):
            return {}
        return {"headers": [{"name": name, "value": value} for name, value in headers.items()]}

    def _on_response(self, event: dict[str, Any]) -> bool:
        """Whether the browser may have it."""
        status, headers = event["responseStatusCode"], Headers()
        for header in event.get("responseHeaders", ()):
            headers.appendlist(header["name"], header["value"].encode("utf-8", "replace"))
        follow = not self._request.meta.get("dont_redirect")
        if follow and status in _REDIRECTS and headers.get("Location"):
            return True
        self.document = MainResponse(event["request"]["url"], self.document.method, status, headers)
        kind = (headers.get("Content-Type") or b"").decode().lower().strip()
        length = (headers.get("Content-Length") or b"").strip()
        if status >= 300 and (status < 400 or status not in self._handled):
            self._end(BadStatus())
        elif status in (204, 205) and not self._shown:
            self._end(EmptyPage())
        elif status in (204, 205):
            self.document = self._shown or self.document
        elif kind and not kind.startswith(PAGE_TYPES):
            self._on_file()
        elif length.isdigit() and 0 < self._max_size < float(length):
            self._end(too_large(self._max_size))
        else:
            return True
        return False
