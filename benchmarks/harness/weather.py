"""Feeds whose servers are healthy or broken, and faults that befall many of them for a while."""

import asyncio
import time
from collections import deque

from benchmarks.harness.web import Exchange, Site

LINK_BYTES_A_SECOND = 20_000_000 // 8
# The share of the sites that are behind the CDN.
BEHIND_THE_CDN = 0.9
_TICK = 0.05


class Weather(Site):
    """Serves /KIND/NUMBER. A healthy source keeps its records, and gains one at each `publish`."""

    def __init__(self, sites: int, *, feed_bytes: int = 0, latency: float = 0) -> None:
        self._sites = sites
        self._feed_bytes = feed_bytes
        self._latency = latency
        self._entries = 1
        self._until: dict[str, float] = {}
        self._armed: tuple[int, str, float] | None = None
        self._link_rate = LINK_BYTES_A_SECOND
        self._on_the_link: deque[tuple[Exchange, memoryview]] = deque()

    def publish(self) -> int:
        self._entries += 1
        return self._entries

    def begin(self, fault: str, seconds: float) -> None:
        self._until[fault] = time.monotonic() + seconds

    def arm(self, after_requests: int, fault: str, seconds: float) -> None:
        self._armed = after_requests, fault, seconds

    def calm(self) -> None:
        self._until.clear()

    def _is_on(self, fault: str) -> bool:
        return time.monotonic() < self._until.get(fault, 0)

    def answer(self, exchange: Exchange) -> None:
        if self._armed:
            left, fault, seconds = self._armed
            self._armed = (left - 1, fault, seconds) if left else None
            if not left:
                self.begin(fault, seconds)
        if not self._is_on("swallow"):
            asyncio.get_running_loop().call_later(self._latency, self._answer, exchange)

    def _answer(self, exchange: Exchange) -> None:
        if self._is_on("stall"):
            asyncio.get_running_loop().call_later(_TICK, self._answer, exchange)
            return
        if exchange.path == "/robots.txt":
            exchange.reply(404)
            return
        _, kind, text = exchange.path.split("/")
        number = int(text)
        if self._is_on("cdn") and number % self._sites < BEHIND_THE_CDN * self._sites:
            _refuse(exchange, (502, 522)[number % 2])
        elif self._is_on(exchange.path):
            _refuse(exchange, (429, 502, 503)[number % 3], "Retry-After: 1")
        elif kind == "healthy":
            items = "".join(f"<item><guid>{number}-{n}</guid></item>" for n in range(self._entries))
            self._serve(exchange, f"<rss><channel><title>Feed</title>{items}</channel></rss>")
        elif kind == "index":
            child = f"<loc>http://{exchange.header('host')}/sitemap/{number}</loc>"
            self._serve(exchange, f"<sitemapindex><sitemap>{child}</sitemap></sitemapindex>")
        elif kind == "sitemap":
            urls = (f"<url><loc>http://example.org/{n}</loc></url>" for n in range(self._entries))
            self._serve(exchange, f"<urlset>{''.join(urls)}</urlset>")
        else:
            _break(exchange, kind)

    def _serve(self, exchange: Exchange, text: str) -> None:
        body = text.encode()
        if not self._is_on("link"):
            exchange.reply(200, body)
            return
        body = body.ljust(self._feed_bytes)
        exchange.start_reply(200, len(body))
        self._on_the_link.append((exchange, memoryview(body)))
        if len(self._on_the_link) == 1:
            asyncio.get_running_loop().call_later(_TICK, self._share_the_link)

    def _share_the_link(self) -> None:
        waiting = [each for each in self._on_the_link if not each[0].transport.is_closing()]
        self._on_the_link.clear()
        for exchange, rest in waiting:
            share = (
                int(self._link_rate * _TICK / len(waiting)) if self._is_on("link") else len(rest)
            )
            exchange.write(bytes(rest[:share]))
            if len(rest) > share:
                self._on_the_link.append((exchange, rest[share:]))
        if self._on_the_link:
            asyncio.get_running_loop().call_later(_TICK, self._share_the_link)


def _refuse(exchange: Exchange, status: int, header: str = "Server: weather") -> None:
    exchange.write(f"HTTP/1.1 {status} No\r\n{header}\r\nContent-Length: 0\r\n\r\n".encode())


def _break(exchange: Exchange, kind: str) -> None:
    """One that is of no kind hangs."""
    match kind:
        case "reset":
            exchange.transport.abort()
        case "error":
            exchange.reply(500)
        case "stuck":
            exchange.start_reply(200, 1000)
        case "cut":
            exchange.start_reply(200, 16_000_000)
            exchange.write(bytes(15_000_000))
            exchange.transport.close()
