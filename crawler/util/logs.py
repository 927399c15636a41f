"""Calm logs in which fetched text stays text."""

import logging
import shutil
import sys
from typing import Any

from scrapy.utils import log

from crawler.util.text import one_line, printable
from crawler.util.urls import hide_password

CLEAR_LINE = "\r\x1b[K"


class _PlainFormatter(logging.Formatter):
    def __init__(self, inner: logging.Formatter, prefix: str) -> None:
        super().__init__()
        self._inner = inner
        self._prefix = prefix

    def format(self, record: logging.LogRecord) -> str:
        # Indented, a line break in fetched text cannot pass for a log line of its own.
        text = printable(hide_password(self._inner.format(record)))
        return self._prefix + text.replace("\n", "\n  ")


def say(message: str) -> None:
    """A line for the person at the terminal, on stderr."""
    print(printable(message), file=sys.stderr, flush=True)


def show_progress(line: str) -> None:
    """Redraw the one line of progress, if stderr is a terminal."""
    if sys.stderr.isatty():
        line = one_line(line, shutil.get_terminal_size().columns - 1)
        print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)


def quieten_scrapy() -> None:
    """Leave out Scrapy's own INFO lines. It has no setting for the level of one logger."""
    loggers: Any = log.DEFAULT_LOGGING["loggers"]
    loggers["scrapy"]["level"] = "WARNING"


def keep_log_plain() -> None:
    handler = log.get_scrapy_root_handler()
    if handler and handler.formatter and not isinstance(handler.formatter, _PlainFormatter):
        shares_progress_line = (
            sys.stderr.isatty() and getattr(handler, "stream", None) is sys.stderr
        )
        prefix = CLEAR_LINE if shares_progress_line else ""
        handler.setFormatter(_PlainFormatter(handler.formatter, prefix))
