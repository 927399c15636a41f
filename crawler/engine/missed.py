"""Records that are stored but did not reach the outputs. They will never be new again."""

import shlex
from collections.abc import Iterable
from datetime import datetime

from crawler.model.decisions import Receipt
from crawler.util.program import program
from crawler.util.times import iso_time
from crawler.util.urls import hide_password

# With more sources, or longer URLs, the command names none, so that no log cuts it short.
MOST_NAMED, LONGEST_NAMES = 3, 150


class Missed:
    def __init__(self) -> None:
        self.count = 0
        self._since: datetime | None = None
        self._urls: set[str] = set()

    def add(self, count: int, receipts: Iterable[Receipt]) -> None:
        """`count` of the fresh records of these receipts."""
        self.count += count
        for receipt in receipts:
            if receipt.fresh and (at := receipt.committed_at):
                self._since = min(self._since or at, at)
                if len(self._urls) <= MOST_NAMED:
                    self._urls.add(hide_password(receipt.result.source.url))

    def command(self, spider: str) -> str:
        """It gives them all, with whatever else their sources have stored since."""
        urls = sorted(self._urls)
        if len(urls) > MOST_NAMED or sum(map(len, urls)) > LONGEST_NAMES:
            urls = []
        arguments = [spider, *urls, "--changed-since", str(iso_time(self._since))]
        return f"{program()} export {shlex.join(arguments)}"
