"""How components find each other."""

from typing import Any, Self

from scrapy.crawler import Crawler

# Sent once the worker has its row and may use the database.
worker_started = object()
# Sent with `receipts` once a batch of visits is in the database.
visits_committed = object()
# Sent with `receipt` once one part of a longer visit is.
step_committed = object()


class Shared:
    """An extension that others depend on: `from_crawler` gives every caller the same one.

    `Crawler.get_extension` cannot do that while the extensions are still being built.
    """

    def __init__(self, crawler: Crawler) -> None: ...

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        built: dict[type, Any] = vars(crawler).setdefault("_revisit_shared", {})
        if cls not in built:
            built[cls] = cls(crawler)
        instance: Self = built[cls]
        return instance
