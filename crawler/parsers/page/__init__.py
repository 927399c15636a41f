"""HTML, PDF and plain text: bytes to the text that is watched for change."""

import re

from crawler.parsers.charset import to_utf8
from crawler.parsers.page.lines import MAX_CHARACTERS, PageText, UnreadablePage, tidy_lines
from crawler.parsers.page.main_text import read_html

__all__ = ["LARGEST_PAGE", "PageText", "UnreadablePage", "parse_page"]

LARGEST_PAGE = 32 * 1024 * 1024

_OPENING_BYTES = 4096
_PDF = re.compile(rb"[^<]{0,1024}?(?:^|[\s\xbf])%PDF-\d\.\d[^\r\n]{0,20}[\r\n]")
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.S)
_ARCHIVE = re.compile(rb"\x1f\x8b\x08|PK\x03\x04")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_HTML_DOCUMENT = re.compile(
    rb"(?>\s|<\?[^>]*+>|<!--.*?-->)*+<(?:!doctype\s++html|html|head|body)[\s>]", re.I | re.S
)
_HTML_TAG = re.compile(
    rb"<(?:!doctype\s++html|html|head|body|meta|script|div|span|p|h[1-6]|br|table|ul)[\s/>]", re.I
)
_JSON = re.compile(rb"""\s*+(?:\{\s*+["}]|\[\s*+[\[\]{"])""")


def parse_page(body: bytes, url: str, content_type: str | None = None) -> PageText:
    """Read a page. Equal bytes give equal text, whatever `url`. Raises only `UnreadablePage`."""
    if len(body) > LARGEST_PAGE:
        raise UnreadablePage(f"over the limit of {LARGEST_PAGE // 2**20} MiB")
    if _PDF.match(body):
        from crawler.parsers.page.pdf import read_pdf

        return read_pdf(body)
    if _IMAGE.match(body):
        raise UnreadablePage("an image, not a page")
    if _ARCHIVE.match(body):
        raise UnreadablePage("an archive or an office document, not a page")
    body = to_utf8(body, content_type)
    opening = body[:_OPENING_BYTES]
    is_document = _HTML_DOCUMENT.match(opening)
    if not is_document and len(_CONTROL.findall(opening)) > max(2, len(opening) // 20):
        raise UnreadablePage("binary data, not a page")
    if is_html(body, content_type):
        return read_html(body.replace(b"\0", b""))
    # No character is over four bytes long, so what this slice cuts is refused in any case.
    return PageText(None, tidy_lines(body[: 4 * MAX_CHARACTERS + 4].decode(errors="replace")))


def is_html(body: bytes, content_type: str | None) -> bool:
    """`body` is in UTF-8."""
    opening, media_type = body[:_OPENING_BYTES], (content_type or "").partition(";")[0].lower()
    if _HTML_DOCUMENT.match(opening):
        return True
    if _JSON.match(opening):
        return False
    if "html" in media_type:
        return b"<" in opening or b"&" in opening
    is_labelled = media_type.startswith("text/") or "json" in media_type or "xml" in media_type
    return not is_labelled and not opening.startswith(b"<?xml") and bool(_HTML_TAG.search(opening))
