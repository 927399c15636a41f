"""Reddit: r/all by ranges of ids, and a subreddit by its listing."""

import re
from collections.abc import Sequence
from typing import Any

from crawler.errors import FetchError
from crawler.model.comment import Comment, text_field, time_field
from crawler.model.outcomes import ErrorClass
from crawler.policy.streams.listings import PAGE_SIZE
from crawler.streams.reddit_api import RedditApi
from crawler.streams.service import Batch

AT_ONCE = 10
URL = re.compile(
    r"https?://(?:[a-z]+\.)?reddit\.com/r/([a-z0-9_.]+(?:\+[a-z0-9_.]+)*)"
    r"(?:/comments|/new)?/?(?:\.json)?(?:[?#].*)?",
    re.ASCII | re.IGNORECASE,
)
# Thirteen digits of base 36 hold 64 bits.
_ID = re.compile(r"[0-9a-z]{1,13}")
_FULL_NAME = re.compile(r"t1_[0-9a-z]{1,13}")
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_GONE = ("[deleted]", "[removed]")


class Reddit:
    block = 100

    def __init__(self, api: RedditApi, subreddit: str, timeout: float | None) -> None:
        self._api = api
        self._subreddit = subreddit.lower()
        self._timeout = timeout
        self.name = f"reddit/{self._subreddit}"
        self.client = api.client
        self.by_id = self._subreddit == "all"

    async def listing(self, after: str | None = None) -> Batch:
        path = f"/r/{self._subreddit}/comments?limit={PAGE_SIZE}&raw_json=1"
        path += f"&after={after}" if after else ""
        return read_listing(await self._api.get(path, self._timeout))

    async def lookup(self, ids: Sequence[int]) -> Batch:
        names = ",".join(f"t1_{base36(id_)}" for id_ in ids)
        return read_listing(await self._api.get(f"/api/info?raw_json=1&id={names}", self._timeout))


def base36(number: int) -> str:
    text = ""
    while number:
        number, digit = divmod(number, 36)
        text = _DIGITS[digit] + text
    return text or "0"


def read_listing(reply: Any) -> Batch:
    """Its comments that have a well-formed id. Any other field that is not is left null."""
    data = reply.get("data") if isinstance(reply, dict) else None
    if not (isinstance(data, dict) and isinstance(data.get("children"), list)):
        raise FetchError(ErrorClass.FETCH_FAILED, "the reply is not a Reddit listing")
    after = data.get("after")
    batch = Batch(after=after if isinstance(after, str) and _FULL_NAME.fullmatch(after) else None)
    for child in data["children"]:
        match child:
            case {"kind": "t1", "data": {"id": str(id_)}} if _ID.fullmatch(id_):
                batch.items[int(id_, 36)] = _comment(child["data"])
    return batch


def _comment(data: dict[str, Any]) -> Comment:
    author, body = text_field(data.get("author")), text_field(data.get("body"))
    link = text_field(data.get("permalink")) or ""
    if author == "[deleted]":
        author = None
    deleted = body in _GONE
    return Comment(
        id=data["id"].lstrip("0") or "0",
        author=None if deleted else author,
        body=None if deleted else body,
        created=time_field(data.get("created_utc")),
        url=f"https://www.reddit.com{link}" if link.startswith("/") else None,
        parent=text_field(data.get("parent_id")),
        community=text_field(data.get("subreddit")),
        deleted=deleted,
    )
