"""RSS, Atom and JSON Feed: bytes to entries."""

from crawler.parsers.charset import to_utf8
from crawler.parsers.feed.identity import assign_ids
from crawler.parsers.feed.json_feed import read_json_feed
from crawler.parsers.feed.model import Feed, NotAFeed
from crawler.parsers.feed.sniff import find_feed
from crawler.parsers.feed.xml_feed import VOCABULARY, read_xml_feed
from crawler.parsers.links import public_base
from crawler.parsers.xml import UnreadableXml, parse_xml

__all__ = ["Feed", "NotAFeed", "parse_feed"]

_OPENING_BYTES = 4096


def parse_feed(body: bytes, url: str, content_type: str | None = None) -> Feed:
    """Read a feed fetched from `url`, the base of its relative links. Raises only `NotAFeed`."""
    utf8 = to_utf8(body, content_type)
    start = _start_of_feed(utf8)
    base = public_base(url)
    if utf8.startswith(b"<", start):
        try:
            feed = read_xml_feed(parse_xml(utf8, start, VOCABULARY), base)
        except UnreadableXml as error:
            raise NotAFeed(str(error)) from None
    else:
        feed = read_json_feed(utf8[start:].decode(), base)
    return Feed(feed.title, feed.ttl, assign_ids(feed.entries), feed.cut_off)


def _start_of_feed(utf8: bytes) -> int:
    """An index into the bytes. The whole body is decoded only if its opening has no feed."""
    text = utf8[:_OPENING_BYTES].decode(errors="ignore")
    try:
        start = find_feed(f"{text}-->")  # a comment that is open here may be closed later
    except NotAFeed:
        text = utf8.decode()
        start = find_feed(text)
    return len(text[:start].encode())
