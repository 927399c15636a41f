"""Whether the costs stay flat with ten times the feeds, and with 500,000 sources stored.

growth: the `feeds` workload, and ten times as much.
re-poll: that workload's re-poll, on an empty store and on a full one; and what it writes.
claims: one claim from the full store, under backlogs of several shapes.
"""

import time
from statistics import median

from benchmarks.harness import blogs, report
from benchmarks.harness.blogs import Blogs, Ours
from benchmarks.harness.claiming import time_claims
from benchmarks.harness.filling import ENTRIES_A_SOURCE, fill
from benchmarks.harness.lab import IS_SERVED, Lab, Store, open_lab, parser, positive
from benchmarks.harness.process import Usage, median_usage
from benchmarks.harness.web import ADDRESSES, Web, serving

PARTS = ("growth", "re-poll", "claims")
GROWTH, MOST_CPU_GROWTH, MOST_MEGABYTES = 10, 11, 400
MOST_SLOWDOWN = 1.3
MOST_MEDIAN_MS, MOST_CLAIM_MS = 20, 50

_VERSIONS = f"""
    SELECT source_id, key, xmin::text FROM entries
    WHERE source_id IN (SELECT id FROM sources WHERE {IS_SERVED})"""


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments.add_argument("--feeds", type=positive, default=blogs.FEEDS)
    arguments.add_argument(
        "--sources", type=positive, default=500_000, help="in the full store; at least 5,000"
    )
    arguments.add_argument("--rounds", type=positive, default=3, help="of the re-poll")
    options = arguments.parse_args()
    if options.sources < 5000:
        arguments.error("--sources must be at least 5,000, to fill every claim")
    with open_lab(options) as lab:
        report.heading("scale", lab.postgres_version)
        if "growth" in options.only:
            _growth(lab, options.feeds)
        if set(options.only) == {"growth"}:
            return
        with lab.store() as full:
            _fill(full, options.sources)
            if "re-poll" in options.only:
                _re_poll(full, options.feeds, options.rounds)
            if "claims" in options.only:
                _claims(full, options.sources)


def _growth(lab: Lab, feeds: int) -> None:
    usages = {}
    with serving(Blogs(GROWTH * feeds), min(feeds, ADDRESSES)) as web:
        for size in (feeds, GROWTH * feeds):
            with lab.store() as store:
                store.add(blogs.urls(web, size))
                usages["first crawl", size] = blogs.poll(Ours(store), web, size, later=False)
                usages["re-poll", size] = blogs.poll(Ours(store), web, size, later=True)
    report.table(
        ("growth", "feeds", *report.USAGE_COLUMNS),
        [(*run, *report.usage_cells(usage)) for run, usage in sorted(usages.items())],
    )
    for phase in ("first crawl", "re-poll"):
        few, many = usages[phase, feeds], usages[phase, GROWTH * feeds]
        report.at_most(f"{phase}, CPU", many.cpu / few.cpu, MOST_CPU_GROWTH, "x")
        with_database = many.total_cpu / few.total_cpu
        report.at_most(f"{phase}, CPU with the database's", with_database, MOST_CPU_GROWTH, "x")
        report.at_most(f"{phase}, peak memory", round(many.megabytes), MOST_MEGABYTES, " MB")


def _fill(store: Store, sources: int) -> None:
    started = time.monotonic()
    fill(store, sources)
    entries = store.value("SELECT count(*) FROM entries")
    report.expect("entries", entries, ENTRIES_A_SOURCE * sources)
    size = store.value("SELECT pg_size_pretty(pg_database_size(current_database()))")
    print(
        f"\nThe full store has {sources:,} sources and {entries:,} entries in {size}; "
        f"filling it took {time.monotonic() - started:.0f} s.",
        flush=True,
    )


def _re_poll(full: Store, feeds: int, rounds: int) -> None:
    on_empty, on_full = [], []
    with serving(Blogs(feeds), min(feeds, ADDRESSES)) as web:
        for _ in range(rounds):
            with full.lab.store() as store:
                on_empty.append(_poll_twice(store, web, feeds))
            on_full.append(_poll_twice(full, web, feeds))
            full.connection.execute(f"DELETE FROM sources WHERE {IS_SERVED}")
    small, large = (median_usage([usage for usage, _ in runs]) for runs in (on_empty, on_full))
    report.table(
        (f"re-poll of {feeds:,}, median of {rounds}", *report.USAGE_COLUMNS),
        [("empty store", *report.usage_cells(small)), ("full store", *report.usage_cells(large))],
    )
    report.at_most("wall time", large.wall / small.wall, MOST_SLOWDOWN, "x")
    report.at_most("CPU with the database's", large.total_cpu / small.total_cpu, MOST_SLOWDOWN, "x")
    report.at_most("unchanged entries written again", sum(n for _, n in on_empty + on_full), 0)


def _poll_twice(store: Store, web: Web[Blogs], feeds: int) -> tuple[Usage, int]:
    """What the re-poll cost, and how many of the first crawl's entries it wrote again."""
    store.add(blogs.urls(web, feeds))
    blogs.poll(Ours(store), web, feeds, later=False)
    store.connection.execute(
        f"CREATE TEMPORARY TABLE versions (source_id, key, version) AS {_VERSIONS}"
    )
    usage = blogs.poll(Ours(store), web, feeds, later=True)
    rewritten = store.value(f"SELECT count(*) FROM (TABLE versions EXCEPT {_VERSIONS}) AS gone")
    store.connection.execute("DROP TABLE versions")
    return usage, rewritten


def _claims(full: Store, sources: int) -> None:
    rows = [
        (backlog, len(seconds), 1000 * median(seconds), 1000 * max(seconds))
        for backlog, costs in time_claims(full, sources)
        for seconds in [[cost.wall for cost in costs]]
    ]
    report.table(("backlog", "claims", "median ms", "worst ms"), rows)
    report.at_most("the slowest median", max(row[2] for row in rows), MOST_MEDIAN_MS, " ms")
    report.at_most("the slowest claim", max(row[3] for row in rows), MOST_CLAIM_MS, " ms")


if __name__ == "__main__":
    main()
