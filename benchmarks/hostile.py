"""Healthy feeds among hostile ones, over TLS, at several concurrencies.

mix: 10% of the feeds never answer, 5% drip, and the rest answer after 200 ms.
large: a 30 MB feed arrives just before 100 slow neighbours answer, the last at 95% of its budget.

In the mix's table, `allowed` is the rate if every slot were always in use, and the overrun is the
longest fetch less its budget: by our own record, and as the server saw it.
"""

import argparse
import asyncio
import time
from dataclasses import dataclass
from itertools import count
from random import Random

from benchmarks import workload
from benchmarks.harness import blogs, report
from benchmarks.harness.lab import Lab, open_lab, parser, positive
from benchmarks.harness.web import ADDRESSES, Exchange, Site, serving

PARTS = ("mix", "large")
LATENCY = 0.2
DRIP_SECONDS = 0.5
MOST_OVERRUN = 0.25
KINDS = ["hang"] * 2 + ["drip"] + ["healthy"] * 17
HEALTHY_SHARE = KINDS.count("healthy") / len(KINDS)
DISTINCT_BODIES = 200
NEIGHBOURS = 100

_COLUMNS = (
    *("concurrency", "feeds", "healthy/s", "allowed/s", "of allowed", "slots in use"),
    *("healthy failed", "overrun s", "as served", "CPU s", "servers' CPU s", "peak MB"),
)
_FAILED = """
    SELECT url, last_error, last_detail FROM sources
    WHERE url LIKE %s AND status <> 'active' ORDER BY id"""
_UNPARKED = """
    SELECT url, last_error, last_detail FROM sources
    WHERE url NOT LIKE '%/healthy/%' AND (status, last_error) <> ('parked', 'timeout')"""


@dataclass
class Fetch:
    """As the server saw it. A connection that is kept outlasts its fetch."""

    kind: str
    opened: float
    closed: float = float("inf")

    def end(self) -> None:
        self.closed = min(self.closed, time.monotonic())


class Mix(Site):
    def __init__(self) -> None:
        self._fetches: list[Fetch] = []

    def prepare(self, origins: list[str]) -> None:
        for number in range(DISTINCT_BODIES):
            blogs.body(number)

    def answer(self, exchange: Exchange) -> None:
        _, kind, number = exchange.path.split("/")
        fetch = Fetch(kind, exchange.opened_at)
        self._fetches.append(fetch)
        exchange.on_close = fetch.end
        body = blogs.body(int(number), distinct=DISTINCT_BODIES)

        def reply() -> None:
            exchange.reply(200, body)
            fetch.end()

        if kind == "healthy":
            asyncio.get_running_loop().call_later(LATENCY, reply)
        elif kind == "drip":
            exchange.start_reply(200, len(body))
            _drip(exchange, body)

    def take_fetches(self) -> list[Fetch]:
        fetches, self._fetches = self._fetches, []
        return sorted(fetches, key=lambda fetch: fetch.opened)


def _drip(exchange: Exchange, rest: bytes) -> None:
    if not exchange.transport.is_closing():
        exchange.write(rest[:1])
        asyncio.get_running_loop().call_later(DRIP_SECONDS, _drip, exchange, rest[1:])


class LargeFeed(Site):
    """A path is /KIND/NUMBER/SECONDS, and is answered that long after the fetch began."""

    def __init__(self, megabytes: int) -> None:
        self._size = megabytes * 10**6
        self._lateness = 0.0

    def prepare(self, origins: list[str]) -> None:
        pieces = [workload.feed(0, 0).partition(b"<item>")[0]]
        size = 0
        for newest in count(workload.ENTRIES, workload.ENTRIES):
            feed = workload.feed(0, newest)
            pieces.append(feed[feed.index(b"<item>") : feed.index(b"</channel>")])
            if (size := size + len(pieces[-1])) >= self._size:
                break
        self._large = b"".join([*pieces, b"</channel></rss>"])
        for number in range(NEIGHBOURS + 1):
            blogs.body(number)

    def answer(self, exchange: Exchange) -> None:
        _, kind, number, seconds = exchange.path.split("/")
        body = self._large if kind == "large" else blogs.body(int(number))
        due = exchange.opened_at + float(seconds)

        def reply() -> None:
            self._lateness = max(self._lateness, time.monotonic() - due)
            exchange.reply(200, body)

        asyncio.get_running_loop().call_later(due - time.monotonic(), reply)

    def lateness(self) -> float:
        """How much of a hold-up may be the servers' own."""
        return self._lateness

    def large_entries(self) -> int:
        return self._large.count(b"<item>")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments.add_argument(
        "--concurrency", nargs="+", type=positive, default=[32, 64, 128, 256, 512]
    )
    arguments.add_argument("--budget", type=positive, default=10, help="CRAWL_FETCH_TIMEOUT")
    arguments.add_argument(
        "--budgets", type=positive, default=5, help="give each concurrency this many of work"
    )
    arguments.add_argument("--megabytes", type=positive, default=30, help="of the large feed")
    options = arguments.parse_args()
    with open_lab(options) as lab:
        report.heading(f"hostile: a budget of {options.budget} s", lab.postgres_version)
        settings = {
            "CRAWL_FETCH_TIMEOUT": str(options.budget),
            "DOWNLOAD_DELAY": blogs.DELAY,
            "SSL_CERT_FILE": str(lab.folder / "authority.pem"),
        }
        if "mix" in options.only:
            _mix(lab, options, settings)
        if "large" in options.only:
            _large(lab, options, settings)


def _mix(lab: Lab, options: argparse.Namespace, settings: dict[str, str]) -> None:
    budget = options.budget
    seconds_a_feed = HEALTHY_SHARE * LATENCY + (1 - HEALTHY_SHARE) * budget
    rows, failures, unparked, overruns = [], [], [], []
    with serving(Mix(), ADDRESSES, lab.folder / "authority.pem") as web:
        for concurrency in options.concurrency:
            kinds = _kinds(round(concurrency * options.budgets * budget / seconds_a_feed))
            with lab.store() as store:
                store.add(web.url(n, f"/{kind}/{n}") for n, kind in enumerate(kinds))
                serving_cpu = -web.call(Mix.cpu_seconds)
                usage = store.crawl("feeds", settings | {"CONCURRENT_REQUESTS": str(concurrency)})
                serving_cpu += web.call(Mix.cpu_seconds)
                failed = store.connection.execute(_FAILED, ["%/healthy/%"]).fetchall()
                report.expect(
                    "entries",
                    store.value("SELECT count(*) FROM entries"),
                    workload.ENTRIES * (kinds.count("healthy") - len(failed)),
                )
                unparked += store.connection.execute(_UNPARKED).fetchall()
                recorded = store.value("SELECT max(seconds) FROM attempts") - budget
            fetches = web.call(Mix.take_fetches)
            served = max(fetch.closed - fetch.opened for fetch in fetches) - budget
            rate, in_use = _steady_state(fetches, budget)
            allowed = HEALTHY_SHARE * concurrency / seconds_a_feed
            rows.append(
                (
                    *(concurrency, len(kinds), rate, allowed, f"{rate / allowed:.0%}"),
                    *(round(in_use), len(failed), recorded, served),
                    *(usage.cpu, serving_cpu, round(usage.megabytes)),
                )
            )
            failures += failed
            overruns += [recorded, served]
    report.table(_COLUMNS, rows)
    _report_failures("healthy feeds that failed", failures)
    _report_failures("hostile feeds that were not parked for a timeout", unparked)
    report.at_most("the longest fetch, beyond its budget", max(overruns), MOST_OVERRUN, " s")


def _kinds(feeds: int) -> list[str]:
    random = Random(0)
    return [kind for _ in range(0, feeds, len(KINDS)) for kind in random.sample(KINDS, len(KINDS))]


def _steady_state(fetches: list[Fetch], budget: float) -> tuple[float, float]:
    """Healthy fetches a second, and the mean number of fetches in flight.

    Left out are the first budget, when the slots have yet to clog, and the last tenth of the feeds.
    """
    start, end = fetches[0].opened + budget, fetches[len(fetches) * 9 // 10].opened
    report.expect("the run outlasts one budget (raise --budgets)", end > start, True)
    healthy = sum(fetch.kind == "healthy" and start <= fetch.closed < end for fetch in fetches)
    open_seconds = sum(max(0, min(each.closed, end) - max(each.opened, start)) for each in fetches)
    return healthy / (end - start), open_seconds / (end - start)


def _large(lab: Lab, options: argparse.Namespace, settings: dict[str, str]) -> None:
    site, authority = LargeFeed(options.megabytes), lab.folder / "authority.pem"
    first, last = 0.7 * options.budget, 0.95 * options.budget
    paths = [f"/large/0/{first:.3f}"] + [
        f"/neighbour/{n}/{first + (last - first) * n / NEIGHBOURS:.3f}"
        for n in range(1, NEIGHBOURS + 1)
    ]
    with serving(site, len(paths), authority) as web, lab.store() as store:
        store.add(web.url(n, path) for n, path in enumerate(paths))
        usage = store.crawl("feeds", settings)
        failed = store.connection.execute(_FAILED, ["%/neighbour/%"]).fetchall()
        held_up = store.value(
            """SELECT max(seconds - split_part(url, '/', 6)::float8)
               FROM attempts JOIN sources ON id = source_id WHERE url LIKE '%/neighbour/%'"""
        )
        report.table(
            ("large feed", *report.USAGE_COLUMNS, "longest hold-up s", "servers' own s"),
            [
                (
                    f"{options.megabytes} MB",
                    *report.usage_cells(usage),
                    held_up,
                    web.call(LargeFeed.lateness),
                )
            ],
        )
        _report_failures("neighbours that failed", failed)
        report.expect(
            "the large feed's error",
            store.connection.execute(_FAILED, ["%/large/%"]).fetchall(),
            [],
        )
        report.expect(
            "entries",
            store.value("SELECT count(*) FROM entries"),
            web.call(LargeFeed.large_entries) + workload.ENTRIES * (NEIGHBOURS - len(failed)),
        )


def _report_failures(what: str, failures: list[tuple[str, str, str]]) -> None:
    report.at_most(what, len(failures), 0)
    for url, error, detail in failures[:3]:
        print(f"    {url}: {error}, {detail}")


if __name__ == "__main__":
    main()
