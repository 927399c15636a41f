"""Rewrites a response's status line and headers, as browsers read them, for a strict parser."""

import re

# Chromium's limit.
LONGEST_HEAD = 256 * 1024
END_OF_HEAD = re.compile(rb"\n\r?\n")
# What a script may print before the status line: blank lines, or a byte order mark.
PADDING = b" \t\r\n\0\xef\xbb\xbf"

_STATUS = re.compile(rb"HTTP[/\d.]*[ \t]+(\d{3})(?!\d)", re.I)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_FIELD = re.compile(rb"[\r\n]([-\w!#$%&'*+.^`|~]++)[ \t]*+:([^\r\n\0]*+)(?=[\r\n])")
_LENGTH = re.compile(rb"\d{1,18}")


def status_of(head: bytes | bytearray) -> int | None:
    found = _STATUS.match(head)
    return int(found[1]) if found else None


def mend_head(head: bytes) -> bytes:
    """Lines that are no header go, and the body's end is stated once. Raises ValueError."""
    if (status := status_of(head)) is None:
        raise ValueError("its first line has no status")
    lines, lengths, is_chunked = [b"HTTP/1.1 %03d " % status], set(), False
    for name, value in _FIELD.findall(_FOLD.sub(b" ", head)):
        match name.lower():
            case b"content-length":
                given = (each.strip() for each in value.split(b","))
                lengths |= {int(each) for each in given if _LENGTH.fullmatch(each)}
            case b"transfer-encoding":
                is_chunked |= b"chunked" in value.lower()
            case _:
                lines.append(name + b":" + value)
    if is_chunked:
        lines.append(b"Transfer-Encoding: chunked")
    elif len(lengths) > 1:
        raise ValueError("its Content-Length headers disagree")
    elif lengths:
        lines.append(b"Content-Length: %d" % lengths.pop())
    return b"\r\n".join(lines) + b"\r\n\r\n"
