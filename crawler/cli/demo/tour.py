"""The tour itself: each step is a real command."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from crawler.cli.demo.web import serving
from crawler.errors import RevisitError
from crawler.store.embedded.scratch import scratch_database
from crawler.util.program import program


def run_tour(postgres_bin: Path | None) -> None:
    with scratch_database(postgres_bin) as (folder, database), serving() as web:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("CRAWL_", "CONCURRENT_", "DOWNLOAD_", "ROBOTSTXT_", "PG"))
        } | {
            "CRAWL_DATABASE_URL": database,
            "CRAWL_ALLOW_NETWORKS": "127.0.0.1/32",
            # The whole web is one address, so it would be paced as one site.
            "CONCURRENT_REQUESTS_PER_DOMAIN": "16",
            "DOWNLOAD_DELAY": "0",
            "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
            "REVISIT_COMMAND": program(),
            "SCRAPY_SETTINGS_MODULE": "crawler.settings",
        }

        def step(*arguments: str) -> None:
            print(f"$ {program()} {shlex.join(arguments)}", flush=True)
            command = [sys.executable, "-m", "scrapy", *arguments]
            done = subprocess.run(
                command, cwd=folder, env=environment, stderr=sys.stdout, check=False
            )
            if done.returncode:
                raise RevisitError(f"the demo's `{arguments[0]}` step failed")
            print()

        (folder / "feeds.txt").write_text("\n".join(web.sources()))
        print("Three healthy feeds and seven broken ones are on loopback. Two get the full 10 s.\n")
        step("crawl", "feeds", "-a", "add=feeds.txt")
        step("export", "entries")

        print("The site has sitemaps, one of them lost, and two pages, one closed to robots.\n")
        step("crawl", "sitemaps", "-a", f"add={web.url('')}", "-o", "-:jsonl")
        step("crawl", "pages", "-a", f"add={web.url('fares')}", "-a", f"add={web.url('staff')}")

        print("Now there is one more story, the fare is up, and the crashed server is mended.\n")
        web.fare = "5.00"
        web.headlines.append("Regatta this weekend")
        web.server_is_mended = True
        step("add", web.url("news.rss"), "--articles")
        step("retry", *map(web.url, ("news.rss", "tides.atom", "log.json", "crashes", "fares")))
        step("crawl", "feeds", "-o", "-:jsonl")
        step("crawl", "pages", "-o", "-:jsonl")

        print("The feed gave only the new story's headline, so its article is fetched.\n")
        step("crawl", "articles", "-o", "-:jsonl")
        step("search", 'regatta or "a crossing"')
        step("sources")
    print(f"The scratch database is gone. Next: {program()} crawl feeds -a add=YOUR_FEED_URL")
