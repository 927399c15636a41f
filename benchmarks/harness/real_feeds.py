"""A folder of real feeds: a first crawl, then a re-poll in which a third have gained an entry."""

import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from benchmarks.harness import report
from benchmarks.harness.blogs import Blogs, Contestant
from benchmarks.harness.process import Usage
from benchmarks.harness.web import Exchange, Web

COPIES = 4
SUFFIXES = (".xml", ".rss", ".atom")

_NEW_ID = "https://example.org/the-new-entry"
_NEW = {
    b"item": f"<item><title>News</title><link>{_NEW_ID}</link><guid>{_NEW_ID}</guid>"
    "<pubDate>Mon, 06 Jan 2025 09:00:00 GMT</pubDate>"
    "<description>&lt;p&gt;Something has happened.&lt;/p&gt;</description></item>",
    b"entry": f'<entry><title>News</title><link href="{_NEW_ID}"/><id>{_NEW_ID}</id>'
    "<updated>2025-01-06T09:00:00Z</updated>"
    '<content type="html">&lt;p&gt;Something has happened.&lt;/p&gt;</content></entry>',
}
_FIRST_ENTRY = re.compile(rb"<(item|entry)[\s>]")
# A podcast names its real address, and a crawl that followed it would leave our servers.
_MOVE = re.compile(rb"new-feed-url", re.I)


def files_in(folder: Path) -> list[Path]:
    """Those that have an entry, before which a new one can be put."""
    named = (file for file in sorted(folder.glob("*")) if file.suffix in SUFFIXES)
    files = [file for file in named if _FIRST_ENTRY.search(file.read_bytes())]
    if not files:
        sys.exit(f"{folder} has no RSS or Atom feed whose name ends in {', '.join(SUFFIXES)}")
    return files


def changes(number: int) -> bool:
    return number % 3 == 0


def has_etag(number: int) -> bool:
    return number % 4 > 0


@cache
def _body(file: Path, has_gained: bool) -> bytes:
    body = _MOVE.sub(b"own-feed-url", file.read_bytes())
    if not has_gained:
        return body
    return _FIRST_ENTRY.sub(lambda tag: _NEW[tag[1]].encode() + tag[0], body, count=1)


class RealFeeds(Blogs):
    def __init__(self, files: list[Path]) -> None:
        super().__init__(COPIES * len(files))
        self._files = files

    def prepare(self, origins: list[str]) -> None:
        for file in self._files:
            _body(file, False)
            _body(file, True)

    def answer(self, exchange: Exchange) -> None:
        number = int(exchange.path.rpartition("/")[2])
        has_gained = self._is_later and changes(number)
        etag = f'"{number}-{has_gained}"' if has_etag(number) else None
        body = _body(self._files[number // COPIES], has_gained)
        self._statuses[exchange.reply(200, body, etag)] += 1


def poll(contestant: Contestant, web: Web[Blogs], feeds: int, *, later: bool) -> Usage:
    """One crawl, checked by what the servers were asked and by where the new entry is stored."""
    web.call(Blogs.begin, later=later)
    usage = contestant.crawl()
    unchanged = sum(later and has_etag(n) and not changes(n) for n in range(feeds))
    answers = +Counter({200: feeds - unchanged, 304: unchanged})
    report.expect("the servers' answers", web.call(Blogs.statuses), answers)
    gained = [
        int(url.rpartition("/")[2]) for url, id_, *_ in contestant.entries() if id_ == _NEW_ID
    ]
    wanted = [number for number in range(feeds) if later and changes(number)]
    report.expect("the feeds that have the new entry", sorted(gained), wanted)
    return usage
