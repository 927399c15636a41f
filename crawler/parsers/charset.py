"""Bytes to text, as a browser does it."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes, content_type: str | None = None) -> str:
    return html_to_unicode(content_type, body)[1]


def to_utf8(body: bytes, content_type: str | None = None) -> bytes:
    """`decode` for parsers that take bytes. Sound UTF-8 is not copied."""
    encoding, text = html_to_unicode(content_type, body)
    if encoding == "utf-8" and "\ufffd" not in text:
        return body.removeprefix(b"\xef\xbb\xbf")
    return text.encode()
