"""A page's versions, and the difference between two of them."""

from dataclasses import dataclass
from itertools import pairwise

from crawler.errors import RevisitError
from crawler.model.page_version import PageVersion
from crawler.policy.page_changes import diff_of
from crawler.store.database import Connection, Row
from crawler.store.page_versions import list_versions, load_version


class NoSuchVersion(RevisitError):
    pass


@dataclass(frozen=True, slots=True)
class Comparison:
    old: PageVersion
    new: PageVersion
    diff: str


class PageHistory:
    def __init__(self, connection: Connection, source_id: int) -> None:
        self._connection = connection
        self._source_id = source_id
        self.versions: list[Row] = list_versions(connection, source_id)

    def compare(self, old: int | None = None, new: int | None = None) -> Comparison | None:
        """By default the latest change, if one is kept. A new baseline is no change.

        With `old` alone it compares with the latest version, and with `new` with the one before.
        """
        numbers = [each["version"] for each in self.versions]
        if old is None and new is None:
            changes = (later for _, later in pairwise(self.versions) if not later["baseline"])
            if not (new := max((each["version"] for each in changes), default=None)):
                return None
        later = self._load(max(numbers, default=1) if new is None else new)
        if old is None and not (old := max((n for n in numbers if n < later.number), default=None)):
            return None
        earlier = self._load(old)
        return Comparison(earlier, later, diff_of(earlier, later))

    def _load(self, number: int) -> PageVersion:
        numbers = [each["version"] for each in self.versions]
        if number in numbers and (found := load_version(self._connection, self._source_id, number)):
            return found
        kept = " to ".join(map(str, sorted({*numbers[:1], *numbers[-1:]}))) or "none"
        raise NoSuchVersion(f"there is no version {number}; the page has {kept}")
