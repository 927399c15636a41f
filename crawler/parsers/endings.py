"""Whether a document shows by itself that all of it has arrived."""

import json
import re

from crawler.parsers.charset import to_utf8

_EDGE = 16 * 1024
_ROOT = re.compile(
    rb"<(?:!doctype\s++(?=html))?((?:\w{1,30}:)?(?:rss|feed|rdf|urlset|sitemapindex|html))[\s>]"
)
_JSON = re.compile(rb"\s*+[\[{]")
_AFTER_THE_END = rb"(?>[\s\0]|<!--.*?-->)*+\Z"
_QUOTES = {b"<![cdata[": b"]]>", b"<!--": b"-->"}
_HTML_QUOTES = {b"<!--": b"-->", b"<script": b"</script", b"<textarea": b"</textarea"}


def is_whole(body: bytes) -> bool:
    """For a feed, an XML sitemap, HTML and JSON. Nothing else has an end that can be trusted."""
    body = to_utf8(body)
    if _JSON.match(body):
        return _is_json(body)
    body = body.lower()
    if not (root := _ROOT.search(body, 0, _EDGE)):
        return False
    end = body.rfind(b"</" + root[1], -_EDGE)
    if end < 0 or not re.match(rb"</[\w:]++\s*+>" + _AFTER_THE_END, body[end:], re.S):
        return False
    # The cut may have come just after an end tag that the document only quotes.
    quotes = _HTML_QUOTES if root[1] == b"html" else _QUOTES
    return all(
        body.rfind(one, 0, end) <= body.rfind(other, 0, end) for one, other in quotes.items()
    )


def _is_json(body: bytes) -> bool:
    try:
        json.loads(body, strict=False, object_pairs_hook=len)
    except (ValueError, RecursionError):
        return False
    return True
