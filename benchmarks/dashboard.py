"""How long `status` and each of the dashboard's pages spend in a large database."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from functools import partial

import psutil  # type: ignore[import-untyped, unused-ignore]
import psycopg
from scrapy.utils.project import get_project_settings

from benchmarks.dashboard_data import fill
from crawler.engine.spider_loader import load_spiders
from crawler.model.config import Config
from crawler.reports import status
from crawler.store.browsing import END, START, Place, Search
from crawler.store.dashboard import snapshot
from crawler.store.database import Connection
from crawler.store.embedded.scratch import scratch_database
from crawler.store.migrate import migrate
from crawler.web import metrics, pages

TARGET_SOURCES = 500_000
TARGET_SECONDS = 1

Read = Callable[[Connection], object]

# As after a day with no crawl. Until a vacuum, the table holds each row twice.
_FALL_BEHIND = "UPDATE sources SET next_fetch_at = next_fetch_at - %s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=TARGET_SOURCES)
    parser.add_argument("--runs", type=int, default=5, help="of each read; the median is shown")
    options = parser.parse_args()
    with (
        scratch_database() as (_, url),
        psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection,
    ):
        migrate(connection)
        fill(connection, options.sources)
        connection.execute("VACUUM")
        for table in ("sources", "attempts", "entries", "urls", "comments", "heartbeats"):
            (count,) = next(connection.execute(f"SELECT count(*) FROM {table}"))
            print(f"{count:>10,} {table}")
        slowest = measure(connection, "Keeping up", options.runs)
        connection.execute(_FALL_BEHIND, [timedelta(days=1)])
        connection.execute("VACUUM ANALYZE sources")
        slowest = max(slowest, measure(connection, "A day behind", options.runs))
    if options.sources == TARGET_SOURCES and slowest >= TARGET_SECONDS:
        sys.exit(f"over the target of {TARGET_SECONDS} s")


def measure(connection: Connection, title: str, runs: int) -> float:
    """Wall time includes making Python objects of the rows. Returns the longest median."""
    print(f"\n{title:<36}{'wall ms':>8}{'server CPU ms':>15}")
    slowest = 0.0
    for name, read in _reads(connection).items():
        walls, cpus = [], []
        for _ in range(runs):
            cpu, started = _server_cpu(connection), time.perf_counter()
            with nullcontext() if name == "status" else snapshot(connection, patience=60):
                read(connection)
            walls.append(time.perf_counter() - started)
            cpus.append(_server_cpu(connection) - cpu)
        wall = statistics.median(walls)
        print(f"{name:<36}{wall * 1000:>8.0f}{statistics.median(cpus) * 1000:>15.0f}", flush=True)
        slowest = max(slowest, wall)
    return slowest


def _reads(connection: Connection) -> dict[str, Read]:
    def listing(place: Place = START, **search: str) -> Read:
        return partial(pages.sources, search=Search(**search), place=place)

    def source(spider: str, place: int) -> Read:
        query = "SELECT id FROM sources WHERE spider = %s ORDER BY id OFFSET %s LIMIT 1"
        (found,) = next(connection.execute(query, [spider, place]))
        return partial(pages.source, source_id=found, config=config, spiders=spiders)

    settings = get_project_settings()
    config, spiders = Config.from_settings(settings), load_spiders(settings)
    (middle,) = next(connection.execute("SELECT max(id) / 2 FROM sources"))
    return {
        "status": status.gather,
        "/healthz": status.gather,
        "/metrics": partial(metrics.scrape, totals=metrics.Totals()),
        "overview, 24 hours": partial(pages.overview, span="24h", spider=""),
        "overview, 7 days": partial(pages.overview, span="7d", spider=""),
        "sources, first page": listing(),
        "sources, last page": listing(END),
        "due, by next check, last page": listing(END, state="due", order="next"),
        "by failures, a middle page": listing(Place(0, middle), order="failures"),
        "by error and tag": listing(error="timeout", tag="news"),
        "search that finds none": listing(q="no such thing"),
        "search beyond ASCII": listing(q="Zürich"),
        "search that finds all, last page": listing(END, q="example", order="fetched"),
        "a feed": source("feeds", 10),
        "a large sitemap, quiet of late": source("sitemaps", 0),
        "a large comment stream": source("comments", 1),
    }


def _server_cpu(connection: Connection) -> float:
    """Our backend's, and that of the server's processes that have ended: its parallel workers."""
    backend = psutil.Process(connection.info.backend_pid)
    own, server = backend.cpu_times(), psutil.Process(backend.ppid()).cpu_times()
    return float(own.user + own.system + server.children_user + server.children_system)


if __name__ == "__main__":
    main()
