"""Scrapy's feed exports, made safe for records that are new only once."""

from typing import Any

from scrapy import Spider
from scrapy.exceptions import CloseSpider
from scrapy.extensions import feedexport

from crawler.engine.wiring import Wiring
from crawler.errors import RevisitError


class FeedExporter(feedexport.FeedExporter):
    """Writes each record through at once, and stops the crawl if it cannot."""

    def open_spider(self, spider: Spider) -> None:
        try:
            super().open_spider(spider)
        except (KeyError, TypeError, ValueError) as error:
            self._give_up(error, f"the output's name has a bad placeholder: {error}")
            raise CloseSpider("failed") from None

    def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            super().item_scraped(item, spider)
            for slot in self.slots:
                if slot.file:
                    slot.file.flush()
        except OSError as error:
            self._give_up(
                error, f"cannot write the output: {error.strerror}; `export` has every record"
            )
            self.slots = []
        except Exception:
            if work := Wiring.from_crawler(self.crawler).work:
                work.handover.item_failed(item)
            raise

    def _give_up(self, error: Exception, cause: str) -> None:
        if not (work := Wiring.from_crawler(self.crawler).work):
            raise error
        work.worker.give_up(RevisitError(cause))
