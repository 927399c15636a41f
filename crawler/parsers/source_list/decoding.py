"""A file's bytes as text with Unix line ends, or the reason why they are not text."""

import codecs
import json
import re

from w3lib.encoding import html_body_declared_encoding

from crawler.parsers.source_list.refusals import UnreadableList

LARGEST_FILE = 256 * 2**20

_SAMPLE = 4096
_SIGNATURES = {
    b"PK\x03\x04": "a spreadsheet or zip archive: save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Excel or Word document: save it as CSV or plain text",
    b"\x1f\x8b": "compressed with gzip: unpack it first",
    b"%PDF-": "a PDF: copy its URLs into a text file",
    b"{\\rtf": "rich text: save it as plain text",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_WINDOWS = "revisit-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Excel saves that, and may add rows of it to a list that was UTF-8."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS, _as_windows_1252)


def decode_list(data: bytes) -> str:
    if len(data) > LARGEST_FILE:
        raise UnreadableList(f"the file is over {LARGEST_FILE // 2**20} MiB: split it")
    for signature, cause in _SIGNATURES.items():
        if data.startswith(signature):
            raise UnreadableList(f"the file is {cause}")
    # Not the call that reads fetched bodies, which follows browsers and so knows no UTF-32.
    declared = html_body_declared_encoding(data)
    encoding = declared if declared and declared != "cp1252" else json.detect_encoding(data)
    text = data.decode(encoding, _WINDOWS).lstrip("\ufeff").rstrip("\x00\x1a")
    sample = text[:_SAMPLE]
    is_noise = b"\0" in data[:_SAMPLE] and sample and not re.search(r"[.\n]", sample)
    if is_noise or len(_CONTROL.findall(sample)) > max(8, len(sample) // 20):
        raise UnreadableList("the file is binary: give a URL list, CSV, JSON Lines or OPML")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
