"""One line of progress, redrawn in place, when stderr is a terminal."""

import asyncio
import shutil
import sys
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler.engine.frontier import Frontier
from crawler.engine.tally import Tally
from crawler.engine.wiring import worker_started
from crawler.extensions.heartbeat import Heartbeat
from crawler.util.logs import CLEAR_LINE
from crawler.util.text import counted

REDRAW_INTERVAL = 0.25


class Progress:
    def __init__(self, tally: Tally, frontier: Frontier, heartbeat: Heartbeat) -> None:
        self._tally = tally
        self._frontier = frontier
        self._heartbeat = heartbeat
        self._timer: asyncio.TimerHandle | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        exports_to_stdout = any(
            str(uri).startswith("stdout:") for uri in crawler.settings.getdict("FEEDS")
        )
        if not sys.stderr.isatty() or (exports_to_stdout and sys.stdout.isatty()):
            raise NotConfigured
        progress = cls(
            Tally.from_crawler(crawler),
            Frontier.from_crawler(crawler),
            Heartbeat.from_crawler(crawler),
        )
        crawler.signals.connect(progress._draw, worker_started)
        crawler.signals.connect(progress._erase, signals.spider_closed)
        return progress

    def _draw(self) -> None:
        tally, expected = self._tally, self._heartbeat.expected
        fetched = tally["sources/fetched"]
        line = (
            f"Fetched {fetched:,}{f' of {expected:,}' if fetched < expected else ''}: "
            f"{counted(tally['records/new'], 'new record')}, {tally['sources/failed']:,} failed, "
            f"{self._frontier.held:,} under way"
        )
        _write(line[: shutil.get_terminal_size().columns - 1])
        self._timer = asyncio.get_running_loop().call_later(REDRAW_INTERVAL, self._draw)

    def _erase(self) -> None:
        if self._timer:
            self._timer.cancel()
            _write("")


def _write(line: str) -> None:
    print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
