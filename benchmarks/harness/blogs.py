"""The standard workload: a first crawl of many blogs, then a re-poll in which few have changed."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, Protocol

from benchmarks import workload
from benchmarks.harness import report
from benchmarks.harness.lab import IS_SERVED, Store
from benchmarks.harness.process import Usage
from benchmarks.harness.web import Exchange, Site, Web

FEEDS = 2000
DELAY = "0.01"
SETTINGS = {"DOWNLOAD_DELAY": DELAY}
NEWEST = 100

_SHORTEST_CONTENT = 1000
_written = cache(workload.feed)

# A feed's URL, and its entry's id, whether it has a title, link and date, and its HTML's length.
Stored = tuple[str, str, bool, int]


def body(number: int, newest: int = NEWEST, distinct: int = FEEDS) -> bytes:
    """Writing a feed is slow, so past `distinct` the same words appear under other names."""
    model = number % distinct
    return _written(model, newest).replace(b"//blog%d." % model, b"//blog%d." % number)


def changes(number: int) -> bool:
    """One in each ten, and in all of the formats."""
    return number % 10 == number // 10 % 10


def has_etag(number: int) -> bool:
    return number % 3 > 0


class Blogs(Site):
    def __init__(self, feeds: int) -> None:
        self._feeds = feeds
        self._is_later = False
        self._statuses: Counter[int] = Counter()

    def prepare(self, origins: list[str]) -> None:
        for number in range(min(self._feeds, FEEDS)):
            body(number)
            body(number, NEWEST + changes(number))

    def answer(self, exchange: Exchange) -> None:
        number = int(exchange.path.rpartition("/")[2])
        newest = NEWEST + (self._is_later and changes(number))
        etag = f'"{number}-{newest}"' if has_etag(number) else None
        self._statuses[exchange.reply(200, body(number, newest), etag)] += 1

    def begin(self, *, later: bool) -> None:
        self._is_later = later
        self._statuses.clear()

    def statuses(self) -> Counter[int]:
        return self._statuses


class Contestant(Protocol):
    def add(self, urls: list[str]) -> None: ...
    def crawl(self) -> Usage: ...
    def entries(self) -> Iterable[Stored]: ...


class Ours(NamedTuple):
    store: Store
    settings: dict[str, str] = SETTINGS

    def add(self, urls: list[str]) -> None:
        self.store.add(urls)

    def crawl(self) -> Usage:
        self.store.make_due()
        return self.store.crawl("feeds", self.settings)

    def entries(self) -> Iterable[Stored]:
        return self.store.connection.cursor().stream(
            f"""SELECT s.url, e.id, num_nulls(e.title, e.url, e.published) = 0,
                      coalesce(length(e.content), length(e.summary), 0)
               FROM sources s JOIN entries e ON e.source_id = s.id
               WHERE {IS_SERVED}"""
        )


def urls(web: Web[Blogs], feeds: int) -> list[str]:
    return [web.url(number, f"/feed/{number}") for number in range(feeds)]


def poll(contestant: Contestant, web: Web[Blogs], feeds: int, *, later: bool) -> Usage:
    """One crawl, checked by what the servers were asked and by what is stored."""
    web.call(Blogs.begin, later=later)
    usage = contestant.crawl()
    unchanged = sum(later and has_etag(n) and not changes(n) for n in range(feeds))
    answers = +Counter({200: feeds - unchanged, 304: unchanged})
    report.expect("the servers' answers", web.call(Blogs.statuses), answers)
    check_entries(contestant.entries(), feeds, later=later)
    return usage


def check_entries(entries: Iterable[Stored], feeds: int, *, later: bool) -> None:
    oldest = NEWEST - workload.ENTRIES + 1
    # A bit for each entry. A child's peak memory starts at ours, so ours must stay small.
    found = [0] * feeds
    for url, id_, is_whole, length in entries:
        number = int(url.rpartition("/")[2])
        site, _, entry = id_.partition("/?p=")
        bit = 1 << int(entry) - oldest
        report.expect(f"the feed of {id_}", f"https://blog{number}.example.org", site)
        report.expect(f"{id_} is whole", is_whole and length >= _SHORTEST_CONTENT, True)
        report.expect(f"{id_} is stored twice", bool(found[number] & bit), False)
        found[number] |= bit
    for number, bits in enumerate(found):
        wanted = workload.ENTRIES + (later and changes(number))
        report.expect(f"the entries of feed {number}", f"{bits:b}", "1" * wanted)
