"""Url sets and indexes, read in one scan of their tags.

A sitemap is flat, so no tree is needed, and broken XML takes the same path as well-formed XML.
"""

import re

from crawler.parsers.dates import parse_w3c_date
from crawler.parsers.sitemap.listing import MAX_FIELD_BYTES, SitemapBuilder
from crawler.parsers.sitemap.model import NotASitemap, SitemapTooLarge
from crawler.parsers.text import one_line, printable, unescape
from crawler.parsers.xml import UnreadableXml
from crawler.parsers.xml.entities import expand_entities

ROOTS = ("urlset", "sitemapindex")
MAX_TAGS = 5_000_000
LARGEST_WITH_ENTITIES = 10 * 1024 * 1024  # expanding them copies the file

_COMMENT = rb"<!--.*?(?:-->|\Z)"
# A section left open ends with its field, or it would swallow the entries after it.
_CDATA = rb"<!\[CDATA\[(?>[^\]<]++|\](?!\]>)|<(?!/(?:\w{1,50}:)?(?:loc|url|sitemap)>))*+(?:\]\]>)?"
_TEXT = rb"(?>[^<]++|%s|%s|<(?![/?a-zA-Z_]))*+" % (_CDATA, _COMMENT)
# A tag's slash, prefix, name and attributes, the text after it, and its end tag if that is next.
# The text after that is taken too, or a tag in a comment there would be found.
_TAG = re.compile(
    rb"<(?:(/?)([\w.-]{1,50}+:|)([\w.-]{1,50}+)([^<>]*+)|\?[^<>]*+)>(%s)(?:(</\2\3\s*+>)%s)?"
    % (_TEXT, _TEXT),
    re.S,
)
_VERBATIM = re.compile(rf"({_CDATA.decode()})|{_COMMENT.decode()}", re.S)
_WRAP = re.compile(r"\n\s*+")
_ROOTS = frozenset(name.encode() for name in ROOTS)
_ENTRIES = frozenset({b"url", b"sitemap"})
_EXTENSIONS = frozenset({b"image", b"video", b"news", b"pagemap"})
_NEWS_FIELDS = frozenset({b"title", b"publication_date"})


def read_xml_sitemap(body: bytes, root_start: int, listing: SitemapBuilder) -> None:
    body = _with_entities_expanded(body, root_start)
    fields: dict[bytes, bytes] = {}
    entry = extension = own_prefix = b""
    in_index = is_open = False
    for count, tag in enumerate(_TAG.finditer(body, root_start)):
        if count > MAX_TAGS:
            raise SitemapTooLarge(f"over the limit of {MAX_TAGS:,} XML tags")
        closing, prefix, name, attributes, text, end_tag = tag.groups(b"")
        name = name.lower()
        if name in _ROOTS:
            _add(entry, fields, listing)
            entry, extension, own_prefix, in_index = b"", b"", prefix, name == b"sitemapindex"
            is_open = not (closing or end_tag or attributes.endswith(b"/"))
        elif (
            name in _ENTRIES and (prefix == own_prefix or not entry) and not (extension and end_tag)
        ):
            _add(entry, fields, listing)
            entry, extension, own_prefix, fields = b"", b"", prefix, {}
            if not closing:
                entry = b"sitemap" if in_index else name
                if end_tag:
                    fields[b"loc"] = text
        elif closing:
            extension = b"" if name == extension else extension
        elif attributes.endswith(b"/"):
            continue
        elif extension:
            if extension == b"news" and name in _NEWS_FIELDS:
                fields.setdefault(name, text)
        elif name in (b"loc", b"lastmod"):
            if prefix and prefix != own_prefix:
                continue
            # With no entry around it, or after another, a location starts an entry of its own.
            if name == b"loc" and (not entry or name in fields):
                _add(entry, fields, listing)
                entry, fields = entry or (b"sitemap" if in_index else b"url"), {}
            fields.setdefault(name, text)
        elif entry and not end_tag and (name in _EXTENSIONS or b"xmlns=" in attributes):
            extension = name
    # The end tag proves the file whole, even if its gzip lacks the last bytes.
    listing.cut_off = is_open or bool(entry)


def _add(entry: bytes, fields: dict[bytes, bytes], listing: SitemapBuilder) -> None:
    if not entry:
        return
    location = fields.get(b"loc", b"")
    if len(location) > MAX_FIELD_BYTES:
        listing.add_unusable(location[:200].decode(errors="ignore"))
        return
    # A location in CDATA is often escaped as well.
    url = _value(location).replace("&amp;", "&")
    if "\n" in url:
        url = _WRAP.sub("", url)
    lastmod = parse_w3c_date(_value(fields[b"lastmod"])) if b"lastmod" in fields else None
    if entry == b"sitemap":
        listing.add_child(url, lastmod)
    elif fields.keys().isdisjoint(_NEWS_FIELDS):
        listing.add_url(url, lastmod)
    else:
        title = one_line(unescape(_value(fields.get(b"title", b""))))
        published = parse_w3c_date(_value(fields.get(b"publication_date", b"")))
        listing.add_url(url, lastmod, title, published)


def _value(written: bytes) -> str:
    if len(written) > MAX_FIELD_BYTES:
        return ""
    text = written.decode(errors="replace")
    if "<" in text:
        text = _VERBATIM.sub(_inside, text)
    text = unescape(text).strip()
    return text if text.isprintable() else printable(text).strip()


def _inside(section: re.Match[str]) -> str:
    content = (section[1] or "").removeprefix("<![CDATA[").removesuffix("]]>")
    return content.replace("&", "&amp;")


def _with_entities_expanded(body: bytes, root_start: int) -> bytes:
    prolog = body[:root_start]
    if b"<!ENTITY" not in prolog:
        return body
    if len(body) > LARGEST_WITH_ENTITIES:
        limit = LARGEST_WITH_ENTITIES // 2**20
        raise SitemapTooLarge(f"over the limit of {limit} MiB for a file that declares entities")
    try:
        return prolog + expand_entities(prolog, body[root_start:])
    except UnreadableXml as error:
        raise NotASitemap(str(error)) from None
