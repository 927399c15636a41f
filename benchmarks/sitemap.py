"""A site of 1,000,000 URLs in 20 gzipped files, through `crawl sitemaps` with no delay.

The second run finds nothing changed. For the third, one URL in each file has a new lastmod, so
that every file is read again. The targets are for the full size, where start-up counts for little.
"""

import gzip

from benchmarks.harness import report
from benchmarks.harness.lab import open_lab, parser, positive
from benchmarks.harness.web import Exchange, Site, serving

MOST_MEGABYTES = 400
LEAST_SAVING = 3
# Each run's name, and the edition of the site that it finds.
RUNS = {"first": 0, "unchanged": 0, "one change in each file": 1}

_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


class Shop(Site):
    def __init__(self, files: int, urls_a_file: int) -> None:
        self._files = files
        self._urls_a_file = urls_a_file

    def prepare(self, origins: list[str]) -> None:
        (self._origin,) = origins

    def publish(self, edition: int) -> None:
        self._etag = f'"{edition}"'
        self._bodies = {f"/{n}.xml.gz": self._url_set(n, edition) for n in range(self._files)}
        # With no lastmod here, every file has to be asked for.
        children = "".join(f"<sitemap><loc>{self._origin}{p}</loc></sitemap>" for p in self._bodies)
        index = f'<sitemapindex xmlns="{_NAMESPACE}">{children}</sitemapindex>'
        self._bodies["/index.xml"] = index.encode()
        self._bodies["/robots.txt"] = f"Sitemap: {self._origin}/index.xml\n".encode()

    def _url_set(self, file: int, edition: int) -> bytes:
        first = file * self._urls_a_file
        urls = "".join(
            f"<url><loc>{self._origin}/products/aisle-{n % 97}/a-very-useful-thing-{n}</loc>"
            f"<lastmod>{2024 + edition * (n == first)}-{n % 12 + 1:02}-{n % 28 + 1:02}"
            f"T{n % 23:02}:{n % 59:02}:{n % 53:02}+00:00</lastmod></url>\n"
            for n in range(first, first + self._urls_a_file)
        )
        return gzip.compress(f'<urlset xmlns="{_NAMESPACE}">\n{urls}</urlset>'.encode(), 4)

    def answer(self, exchange: Exchange) -> None:
        if body := self._bodies.get(exchange.path):
            exchange.reply(200, body, self._etag, "application/octet-stream")
        else:
            exchange.reply(404)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--files", type=positive, default=20)
    arguments.add_argument("--urls", type=positive, default=50_000, help="in each file")
    options = arguments.parse_args()
    total, rows, usages = options.files * options.urls, [], []
    with (
        open_lab(options) as lab,
        lab.store() as store,
        serving(Shop(options.files, options.urls), 1) as web,
    ):
        report.heading(f"sitemap: {options.files} files of {options.urls:,}", lab.postgres_version)
        store.add([web.url(0, "/")], "--spider", "sitemaps")
        for (run, edition), wanted in zip(RUNS.items(), (total, 0, options.files), strict=True):
            web.call(Shop.publish, edition)
            store.make_due()
            before = store.value("SELECT now()")
            usage = store.crawl("sitemaps", {"DOWNLOAD_DELAY": "0"})
            outcome = store.connection.execute(
                "SELECT status, last_detail, last_fetched_at > %s FROM sources", [before]
            )
            report.expect(f"{run}: the outcome", outcome.fetchall(), [("active", None, True)])
            stored = store.value("SELECT count(*) FROM urls WHERE lastmod IS NOT NULL")
            written = store.value("SELECT count(*) FROM urls WHERE changed_at > %s", before)
            report.expect(f"{run}: URLs stored", stored, total)
            report.expect(f"{run}: URLs written", written, wanted)
            rows.append((run, stored, written, *report.usage_cells(usage)))
            usages.append(usage)
    report.table(("run", "stored", "written", *report.USAGE_COLUMNS), rows)
    first, _, again = usages
    for what, saving in (
        ("CPU", first.cpu / again.cpu),
        ("CPU with the database's", first.total_cpu / again.total_cpu),
    ):
        report.at_least(f"{what}, first read over one change in each", saving, LEAST_SAVING, "x")
    peak = max(usage.megabytes for usage in usages)
    report.at_most("peak memory", round(peak), MOST_MEGABYTES, " MB")


if __name__ == "__main__":
    main()
