"""Tells a record that format version 1 read differently from one that its publisher edited.

The bytes are not stored, so two texts count as one where some pair of encodings explains them.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from itertools import permutations

_ENCODINGS = (
    *("utf-8", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp1258", "cp874", "cp866", "koi8-u", "gb18030", "big5hkscs", "cp932", "euc_jp", "cp949"),
    *(f"iso8859-{part}" for part in (2, 4, 5, 6, 7, 8, 13, 15)),
)
# Parsers drop or fold these, so one reading may have lost what the other shows as letters.
_INVISIBLE = "\xa0\xad\u200b\ufeff"
_UNSEEN = re.compile(f"[\\s\x7f-\x9f\u200c-\u200f\u2060\ufffd{_INVISIBLE}]|&nbsp;")
_UNSEEN_BYTES = b"\x81\x8d\x8f\x90\x9d\xa0"
_PIECE = re.compile(r"[\0-\x7f]+|.")
# Digits and most punctuation read alike in every encoding. PostgreSQL takes this pattern too.
NOT_SKELETON = "[^!-%'-:<-?]+"


def is_reread(stored: Sequence[object], fields: Sequence[object]) -> bool:
    """Whether the fields differ only in how text was decoded, and in dates that were unreadable."""
    return all(
        old == new
        or (old is None and isinstance(new, datetime))
        or (isinstance(old, str) and isinstance(new, str) and are_same_bytes(old, new))
        for old, new in zip(stored, fields, strict=True)
    )


def are_same_bytes(one: str, other: str) -> bool:
    """Whether one text is what the other's bytes say in another encoding."""
    if (one.isascii() and other.isascii()) or skeleton(one) != skeleton(other):
        return one == other
    # A wrong encoding brings in characters of its own, which a mere deletion does not.
    ways = [
        (text, _UNSEEN.sub("", garbled))
        for text, garbled in ((one, other), (other, one))
        if any(char > "\xa0" and char not in _INVISIBLE for char in set(garbled) - set(text))
        and (_UNSEEN.sub("", text) != _UNSEEN.sub("", garbled) or "\ufffd" in garbled)
    ]
    return one == other or any(
        _reads_as(text, garbled, written, read)
        for written, read in permutations(_ENCODINGS, 2)
        for text, garbled in ways
    )


def skeleton(text: str) -> str:
    return re.sub(NOT_SKELETON, "", text)


def fingerprints(url: str) -> set[bytes]:
    """Two readings of one URL have one of these in common, so that few need comparing."""
    found = set()
    for encoding in _ENCODINGS:
        with suppress(UnicodeEncodeError):
            raw = url.encode(encoding)
            found |= {raw, raw.decode(errors="replace").encode()}
    return {raw.translate(None, _UNSEEN_BYTES) for raw in found}


def _reads_as(text: str, garbled: str, written: str, read: str) -> bool:
    if _misread(text, written, read) == garbled and _fits(text, written):
        return True
    # Piece by piece, since a character that was written as a reference reads alike both ways.
    garbled, at = _without_debris(garbled, written, read), 0
    for found in _PIECE.finditer(text):
        forms = _forms(found[0], written, read)
        form = next((form for form in forms if garbled.startswith(form, at)), None)
        if form is None:
            return False
        at += len(form)
    return at == len(garbled)


def _forms(piece: str, written: str, read: str) -> list[str]:
    """What may have become of a piece, longest first."""
    forms = [_misread(piece, written, read)]
    if piece <= "\xff" or not piece.isalpha() or not _fits(piece, written):
        forms.append(_UNSEEN.sub("", piece))
    return sorted((_without_debris(form, written, read) for form in forms), key=len, reverse=True)


def _without_debris(text: str, written: str, read: str) -> str:
    for debris in _debris(written, read):
        text = text.replace(debris, "")
    return text


@cache
def _debris(written: str, read: str) -> list[str]:
    return [_misread(char, written, read) for char in _INVISIBLE] if written == "utf-8" else []


def _fits(text: str, encoding: str) -> bool:
    return text.encode(encoding, "ignore").decode(encoding) == text


def _misread(text: str, written: str, read: str) -> str:
    return _UNSEEN.sub("", text.encode(written, "ignore").decode(read, "replace"))
