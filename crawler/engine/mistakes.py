"""A user's mistake gets one line, also in a crawl that none of our commands runs."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from crawler.errors import RevisitError
from crawler.util.logs import say
from crawler.util.text import one_line

logger = logging.getLogger(__name__)


def log_mistakes_plainly() -> None:
    """Scrapy leaves what a crawl raises in its task, for asyncio to log with a traceback."""
    with suppress(RuntimeError):  # Twisted runs this crawl, and there is no loop
        if crawl := asyncio.current_task():
            crawl.add_done_callback(_log_failure)


def _log_failure(crawl: "asyncio.Task[Any]") -> None:
    error = None if crawl.cancelled() else crawl.exception()
    if isinstance(error, RevisitError):
        say(f"revisit: {one_line(str(error), 1000)}")
    elif error:
        logger.error("The crawl failed", exc_info=error)
