"""The project as a user meets it: real commands, and SQL on its database."""

import json
import os
import select
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import psycopg
from psycopg.rows import namedtuple_row

from tests.support.forked import Forked

ROOT = Path(__file__).parents[2]
PATIENCE = 150


def eventually(condition):
    deadline, pause = time.monotonic() + PATIENCE, 0.02
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause := min(pause * 1.2, 0.2))
    return result


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def _was_ended(connection):
    """An idle connection has something to read only if the server is closing it."""
    return connection.closed or bool(select.select([connection], [], [], 0)[0])


class Project:
    def __init__(self, folder, database_url):
        self.folder = folder
        self.database_url = database_url
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("CRAWL_")
        } | {
            "SCRAPY_SETTINGS_MODULE": "tests.support.settings",
            "PYTHONPATH": f"{ROOT}{os.pathsep}{folder}",
            "CRAWL_DATABASE_URL": database_url,
            "CRAWL_ALLOW_NETWORKS": "127.0.0.0/8",
            "DOWNLOAD_DELAY": "0",
        }
        self._processes = []
        # Kept open, since a connection costs the server ten times what a query does.
        self._connections = {}

    def start(self, *arguments, stdout=None, stderr=None, fresh=False, **settings):
        """A command in the background. `process.log()` is what it has written to stderr.

        With `fresh` it gets a new interpreter, for tests of what happens as one starts or ends.
        """
        log = self.folder / f"stderr-{len(self._processes)}"
        arguments = list(map(str, arguments))
        env = self.environment | {name: str(value) for name, value in settings.items()}
        with log.open("w") as file:
            if fresh:
                process = subprocess.Popen(
                    [sys.executable, "-m", "scrapy", *arguments],
                    cwd=self.folder,
                    env=env,
                    stdin=subprocess.PIPE,
                    stdout=stdout or subprocess.PIPE,
                    stderr=stderr or file,
                    text=True,
                )
            else:
                process = Forked(arguments, self.folder, env, stdout, stderr or file)
        process.log = log.read_text
        self._processes.append(process)
        return process

    def run(self, *arguments, exits=0, stdin=None, **settings):
        process = self.start(*arguments, **settings)
        stdout, _ = process.communicate(stdin, timeout=PATIENCE)
        done = subprocess.CompletedProcess(arguments, process.returncode, stdout, process.log())
        assert done.returncode == exits, done.stderr
        return done

    def crawl(self, *arguments, spider="feeds", **options):
        """The finished command, with what it exported as `records`."""
        done = self.run("crawl", spider, "-o", "-:jsonl", *arguments, **options)
        done.records = json_lines(done.stdout)
        return done

    def refuses(self, *arguments, exits=1, **settings):
        """The one line with which the command fails."""
        (line,) = self.run(*arguments, exits=exits, **settings).stderr.splitlines()
        return line

    def write_spider(self, code):
        header = "import scrapy\nfrom crawler import *\n"
        (self.folder / "own_spiders.py").write_text(header + textwrap.dedent(code))
        self.environment["CRAWL_SPIDER_MODULES"] = "own_spiders"

    def connect(self):
        return psycopg.connect(self.database_url, autocommit=True, row_factory=namedtuple_row)

    def sql(self, query, *values):
        key = self.database_url, threading.get_ident()
        if key not in self._connections or _was_ended(self._connections[key]):
            self._connections[key] = self.connect()
        cursor = self._connections[key].execute(query, values or None, prepare=False)
        return cursor.fetchall() if cursor.description else None

    def count(self, rows, *values):
        return self.sql(f"SELECT count(*) AS n FROM {rows}", *values)[0].n

    def add(self, *urls, **columns):
        """Insert sources by SQL, in any state."""
        names = ", ".join(["url", *columns])
        selected = ", ".join(["unnest(%s::text[])", *["%s"] * len(columns)])
        self.sql(f"INSERT INTO sources ({names}) SELECT {selected}", list(urls), *columns.values())

    def make_due(self):
        self.sql("UPDATE sources SET next_fetch_at = now()")

    def source(self, url):
        """The source's row, with `wait`: the seconds from its last fetch to its next."""
        wait = "extract(epoch FROM next_fetch_at - last_fetched_at)::float8 AS wait"
        (row,) = self.sql(f"SELECT *, {wait} FROM sources WHERE url = %s", url)
        return row

    def close(self):
        for connection in self._connections.values():
            connection.close()
        for process in self._processes:
            if process.poll() is None:
                process.kill()
            process.wait()
            for pipe in (process.stdin, process.stdout):
                if pipe:
                    pipe.close()
