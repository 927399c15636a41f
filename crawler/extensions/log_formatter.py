"""Keeps the results that pass through the pipelines out of the log."""

from typing import Any

from scrapy import Spider
from scrapy.logformatter import LogFormatter, LogFormatterResult

from crawler.engine.visits import Visit


class VisitLogFormatter(LogFormatter):
    def dropped(  # type: ignore[override]
        self, item: Any, exception: BaseException, response: Any, spider: Spider
    ) -> LogFormatterResult | None:
        return (
            None if isinstance(item, Visit) else super().dropped(item, exception, response, spider)
        )
