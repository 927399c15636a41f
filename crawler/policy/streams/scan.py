"""How far above the cursor to ask, when ids there may be absent or not yet issued."""

from dataclasses import dataclass

from crawler.model.streams import MAX_BACKLOG_IDS

# This many absent ids in a row may be the end of what has been issued.
BLANK_RUN = 100


@dataclass(slots=True)
class Scan:
    # The last id asked for, and how many were absent since the last one found.
    at: int = 0
    blank: int = 0
    # With no head to go by, read on until the ids run out.
    probing: bool = False
    # A run of absent ids is crossed only up to `verified`. `swept` is how far that has got.
    verified: int = 0
    swept: int = 0

    @property
    def has_run_out(self) -> bool:
        return self.blank >= BLANK_RUN

    @property
    def is_sweeping(self) -> bool:
        return self.at < self.verified

    def ahead(self, cursor: int, head: int, room: int, *, is_believed: bool) -> range:
        if self.has_run_out:
            last = min(self.verified, cursor + MAX_BACKLOG_IDS)
        elif self.probing:
            last = self.at + (room if head > self.at else BLANK_RUN)
        else:
            last = head if is_believed else 0
        return range(max(self.at, cursor) + 1, last + 1)

    def asked(self, last: int, *, found_any: bool, blank: int) -> None:
        """`blank` is how many ids were absent above the highest one found."""
        self.at = last
        if found_any:
            self.blank = self.swept = 0
        self.blank += blank
        if self.has_run_out:
            self.probing = False
            self.at = max(self.at, self.swept)

    def rewind(self, cursor: int) -> None:
        """What was absent above the cursor may have been issued since."""
        self.swept = max(self.swept, self.at) if self.is_sweeping else 0
        self.at, self.blank = cursor, 0

    def skip_to(self, cursor: int) -> None:
        self.at, self.blank = max(self.at, cursor), 0

    def forget(self) -> None:
        self.at = self.swept = 0
