"""Many large bodies at once: 64 feeds of 30 MB in each form, and 15 MB bodies that fail.

Ten small feeds are added after the large ones, to show how long those hold them up.
"""

import asyncio
import gzip
from collections.abc import Callable
from typing import NamedTuple

import brotli

from benchmarks.harness import report
from benchmarks.harness.lab import Lab, open_lab, parser, positive
from benchmarks.harness.web import Exchange, Site, serving
from crawler.net.encodings import zstd  # type: ignore[attr-defined]

SMALL_FEEDS = 10
_RECORD_SIZE = 30_000
_PIECE = 256 * 1024


class Case(NamedTuple):
    # `{}` is the body's length.
    head: str = "200 OK\r\nContent-Length: {}"
    pack: Callable[[bytes], bytes] = bytes
    # The failure classes that are right, if it fails.
    errors: tuple[str, ...] = ()
    spider: str = "feeds"


def _encoded(name: str) -> str:
    return f"200 OK\r\nContent-Length: {{}}\r\nContent-Encoding: {name}"


CASES = {
    "gzip": Case(_encoded("gzip"), gzip.compress),
    "brotli": Case(_encoded("br"), lambda body: brotli.compress(body, quality=4)),
    "zstd": Case(_encoded("zstd"), zstd.compress),
    "plain": Case(),
    "chunked": Case(
        "200 OK\r\nTransfer-Encoding: chunked",
        lambda body: b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body),
    ),
    "no-length": Case("200 OK"),
    "sitemaps": Case(pack=gzip.compress, spider="sitemaps"),
    # A document that has its end is read, however the transfer ends.
    "broken": Case(
        "200 OK\r\nContent-Length: 31000000",
        lambda body: body[:-100],
        ("connection-failed", "local"),
    ),
    "broken-chunked": Case(
        "200 OK\r\nTransfer-Encoding: chunked",
        lambda body: b"%x\r\n%s" % (len(body), body[:-100]),
        ("connection-failed", "local"),
    ),
    "corrupt": Case(_encoded("gzip"), lambda body: gzip.compress(body)[:-20], ("fetch-failed",)),
    "error-page": Case("404 Not Found\r\nContent-Length: {}", errors=("http-4xx",)),
    "not-a-feed": Case(pack=lambda body: body.replace(b"<", b"("), errors=("no-feed-found",)),
}


def _document(spider: str, size: int) -> tuple[bytes, int]:
    """With the number of its records."""
    if spider == "sitemaps":
        count = size // 2000
        urls = (f"<url><loc>https://example.org/{n}/{'a' * 1950}</loc></url>" for n in range(count))
        return f"<urlset>{''.join(urls)}</urlset>".encode(), count
    count, text = size // _RECORD_SIZE, "word " * (_RECORD_SIZE // 5 - 12)
    items = (
        f"<item><guid>{n}</guid><description>{text}</description></item>" for n in range(count)
    )
    return f'<rss version="2.0"><channel>{"".join(items)}</channel></rss>'.encode(), count


class LargeBodies(Site):
    def publish(self, name: str, size: int) -> int:
        case = CASES[name]
        document, records = _document(case.spider, size)
        body = case.pack(document)
        self._large = f"HTTP/1.1 {case.head.format(len(body))}\r\n\r\n".encode() + body
        self._small, _ = _document(case.spider, _RECORD_SIZE)
        return records

    def answer(self, exchange: Exchange) -> None:
        if exchange.path == "/large":
            self._send(exchange, 0)
        else:
            exchange.reply(200 if exchange.path == "/small" else 404, self._small)

    def _send(self, exchange: Exchange, at: int) -> None:
        """In pieces, or the transport would copy the whole body for each connection."""
        transport = exchange.transport
        while at < len(self._large) and not transport.is_closing():
            if transport.get_write_buffer_size():
                asyncio.get_running_loop().call_later(0.01, self._send, exchange, at)
                return
            transport.write(self._large[at : at + _PIECE])
            at += _PIECE
        transport.close()


def _measure(lab: Lab, name: str, count: int, size: int) -> tuple[tuple[object, ...], int]:
    case = CASES[name]
    with lab.store() as store, serving(LargeBodies(), count + SMALL_FEEDS) as web:
        records = web.call(LargeBodies.publish, name, size)
        paths = ["/large"] * count + ["/small"] * SMALL_FEEDS
        store.add((web.url(*each) for each in enumerate(paths)), "--spider", case.spider)
        began = store.value("SELECT now()")
        usage = store.crawl(case.spider, {"DOWNLOAD_DELAY": "0"})
        outcomes = "SELECT count(*) FROM sources WHERE url LIKE %s AND last_fetched_at > %s AND "
        outcomes += "coalesce(last_error, '') = ANY(%s)"
        right = store.value(outcomes, "%/large", began, list(case.errors or [""]))
        report.expect(f"{name}: large sources with the right outcome", right, count)
        small = store.value(outcomes, "%/small", began, [""])
        report.expect(f"{name}: small sources read", small, SMALL_FEEDS)
        table = "urls" if case.spider == "sitemaps" else "entries"
        large = "SELECT id FROM sources WHERE url LIKE '%/large'"
        stored = store.value(f"SELECT count(*) FROM {table} WHERE source_id IN ({large})")
        report.expect(f"{name}: records stored", stored, 0 if case.errors else count * records)
        last = store.value("SELECT max(last_fetched_at) FROM sources WHERE url LIKE '%/small'")
        local = store.value("SELECT count(*) FROM sources WHERE last_error = 'local'")
    row = (name, count, local, (last - began).total_seconds(), *report.usage_cells(usage))
    return row, round(usage.megabytes)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    arguments.add_argument("--feeds", type=positive, default=64)
    arguments.add_argument("--failures", type=positive, default=300)
    arguments.add_argument("--megabytes", type=positive, default=30, help="a failure has half")
    options = arguments.parse_args()
    size, rows = options.megabytes * 10**6, []
    with open_lab(options) as lab:
        report.heading("memory", lab.postgres_version)
        for name in options.only:
            if CASES[name].errors:
                (row, peak), target = _measure(lab, name, options.failures, size // 2), 500
            else:
                (row, peak), target = _measure(lab, name, options.feeds, size), 1000
            report.at_most(f"{name}: peak memory", peak, target, " MB")
            rows.append(row)
    report.table(("case", "sources", "local", "small done s", *report.USAGE_COLUMNS), rows)


if __name__ == "__main__":
    main()
