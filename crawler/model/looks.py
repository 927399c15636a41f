"""What an entry is recognised by."""

from datetime import datetime
from typing import NamedTuple


class Looks(NamedTuple):
    key: bytes
    id: str
    url: str | None
    title: str | None
    published: datetime | None
    text: tuple[str | None, ...]
    # The URLs of its enclosures.
    media: tuple[str, ...] = ()
    # Its date is the time at which it was fetched.
    is_stamped: bool = False
    # Of a stored entry: the key that it had at first, if that was another.
    first_key: bytes | None = None
