"""A file's bytes as text with Unix line ends, or the reason why they are not text."""

import re

from w3lib.encoding import html_to_unicode

from crawler.parsers.source_list.refusals import UnreadableList

LARGEST_FILE = 256 * 2**20

_SAMPLE = 4096
# w3lib weighs its guess by a URL's country. Without one, "Ciência" is read as Central European.
_WESTERN_SITE = "https://example.fr/"
_SIGNATURES = {
    b"PK\x03\x04": "a spreadsheet or zip archive: save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Excel or Word document: save it as CSV or plain text",
    b"\x1f\x8b": "compressed with gzip: unpack it first",
    b"\xff\xfe\0\0": "UTF-32: save it as UTF-8",
    b"\0\0\xfe\xff": "UTF-32: save it as UTF-8",
    b"%PDF-": "a PDF: copy its URLs into a text file",
    b"{\\rtf": "rich text: save it as plain text",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_GARBLED = re.compile("Ã[\xa0-\xbf]|â€")  # UTF-8 that was read as Windows-1252


def decode_list(data: bytes) -> str:
    if len(data) > LARGEST_FILE:
        raise UnreadableList(f"the file is over {LARGEST_FILE // 2**20} MiB: split it")
    for signature, cause in _SIGNATURES.items():
        if data.startswith(signature):
            raise UnreadableList(f"the file is {cause}")
    encoding, text = html_to_unicode(None, data, url=_WESTERN_SITE)
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > max(8, len(sample) // 20):
        raise UnreadableList(
            "the file is binary, or UTF-16 or UTF-32 with no byte-order mark: "
            "save a URL list, CSV, JSON Lines or OPML as UTF-8"
        )
    if encoding == "cp1252" and (garbled := _GARBLED.search(text)):
        line = text.count("\n", 0, garbled.start()) + 1
        raise UnreadableList(
            f"line {line} is UTF-8, but other lines or the XML declaration are Windows-1252: "
            "make it all UTF-8"
        )
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
