"""Stock Scrapy, feedparser and psycopg, with conditional requests and batched commits."""

import json
import os
import sys
from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from time import struct_time
from typing import Any

import feedparser  # type: ignore[import-not-found]
import psycopg
from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response

FEEDS_PER_COMMIT = 50

SCHEMA = """
    CREATE TABLE feeds (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, url text NOT NULL UNIQUE,
        etag text, last_modified text, fetched_at timestamptz);
    CREATE TABLE entries (
        feed_id bigint REFERENCES feeds, id text, url text, title text, author text,
        published timestamptz, updated timestamptz, content text, PRIMARY KEY (feed_id, id))"""

UPSERT = """
    INSERT INTO entries AS old VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (feed_id, id) DO UPDATE
        SET url = excluded.url, title = excluded.title, author = excluded.author,
            published = excluded.published, updated = excluded.updated, content = excluded.content
        WHERE old IS DISTINCT FROM excluded"""

FETCHED = """
    UPDATE feeds
    SET etag = coalesce(%s, etag), last_modified = coalesce(%s, last_modified), fetched_at = now()
    WHERE id = %s"""


def connect() -> psycopg.Connection[Any]:
    return psycopg.connect(os.environ["DATABASE_URL"])


class Feeds(Spider):
    name = "feeds"

    async def start(self) -> AsyncIterator[Request]:
        with connect() as connection:
            feeds = connection.execute(
                "SELECT id, url, etag, last_modified FROM feeds ORDER BY id"
            ).fetchall()
        for feed, url, etag, last_modified in feeds:
            validators = {"If-None-Match": etag, "If-Modified-Since": last_modified}
            yield Request(
                url,
                headers={name: value for name, value in validators.items() if value},
                meta={"feed": feed, "handle_httpstatus_list": [304]},
                dont_filter=True,
            )

    def parse(self, response: Response) -> Iterator[dict[str, Any]]:
        feed, headers = response.meta["feed"], response.headers.to_unicode_dict()
        entries = []
        if response.status != 304:
            known = {"content-location": response.url, "content-type": headers.get("Content-Type")}
            entries = feedparser.parse(BytesIO(response.body), response_headers=known).entries
        yield {
            "feed": (headers.get("ETag"), headers.get("Last-Modified"), feed),
            "entries": [(feed, *_columns(entry)) for entry in entries],
        }


def _columns(entry: Any) -> tuple[object, ...]:
    return (
        entry.get("id") or entry.get("link") or entry.get("title", ""),
        *map(entry.get, ("link", "title", "author")),
        _moment(entry.get("published_parsed")),
        _moment(entry["updated_parsed"] if "updated_parsed" in entry else None),  # noqa: SIM401
        entry.content[0].value if "content" in entry else entry.get("summary"),
    )


def _moment(parsed: struct_time | None) -> datetime | None:
    return datetime(*parsed[:6], tzinfo=UTC) if parsed else None


class Postgres:
    def open_spider(self) -> None:
        self._connection = connect()
        self._batch: list[dict[str, Any]] = []

    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        self._batch.append(item)
        if len(self._batch) >= FEEDS_PER_COMMIT:
            self._commit()
        return item

    def close_spider(self) -> None:
        self._commit()
        self._connection.close()

    def _commit(self) -> None:
        batch, self._batch = self._batch, []
        with self._connection.transaction(), self._connection.cursor() as cursor:
            cursor.executemany(UPSERT, [entry for item in batch for entry in item["entries"]])
            cursor.executemany(FETCHED, [item["feed"] for item in batch])


def add(file: str) -> None:
    with connect() as connection:
        connection.execute(SCHEMA)
        urls = Path(file).read_text().split()
        connection.execute("INSERT INTO feeds (url) SELECT unnest(%s::text[])", [urls])


def crawl() -> None:
    process = AsyncCrawlerProcess(
        {
            "CONCURRENT_REQUESTS": 100,
            "COOKIES_ENABLED": False,
            "DOWNLOAD_DELAY": float(os.environ.get("DOWNLOAD_DELAY", "0")),
            "ITEM_PIPELINES": {Postgres: 0},
            "LOG_LEVEL": "INFO",
            "REMOTE_CONTROL_ENABLED": False,
            "RETRY_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(Feeds)
    process.start()


def entries(file: str) -> None:
    with connect() as connection, Path(file).open("w") as output:
        for row in connection.execute(
            """SELECT f.url, e.id, num_nulls(title, e.url, published) = 0, length(content)
               FROM feeds f JOIN entries e ON feed_id = f.id"""
        ):
            print(json.dumps(row), file=output)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
