"""Tells a record that format version 1 read differently from one that its publisher edited.

The bytes are not stored, so two texts count as one where some pair of encodings explains them.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache, lru_cache
from itertools import permutations
from os.path import commonprefix

from w3lib.encoding import to_unicode

_ENCODINGS = (
    *("utf-8", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp1258", "cp874", "cp866", "koi8-r", "koi8-u", "gb18030", "big5hkscs", "cp932", "euc_jp"),
    "cp949",
    *(f"iso8859-{part}" for part in (2, 4, 5, 6, 7, 8, 13, 15)),
)
# Parsers drop or fold these, so one reading may have lost what the other shows as letters.
_INVISIBLE = "\xa0\xad\u2002\u2003\u2005\u2006\u2007\u2009\u200a\u200b\u2028\u202f\u3000\ufeff"
_UNSEEN = re.compile(f"[\\s\x7f-\x9f\ufffd{_INVISIBLE}]|&nbsp;")
# Parsers take the C1 controls for Windows-1252 punctuation.
_C1 = bytes(range(0x80, 0xA0))
_FROM_C1 = dict(zip(_C1, to_unicode(_C1, "cp1252"), strict=True))
_NO_PUNCTUATION = dict.fromkeys(map(ord, _FROM_C1.values()))
# Lost in some readings, or taken for the same letters as a C1 control is.
_UNSURE_BYTES = _C1 + "\xa0ŠšŽž".encode("iso8859-2")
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
    if one == other or (one + other).isascii() or skeleton(one) != skeleton(other):
        return one == other
    return _garbles_to(one, other) or _garbles_to(other, one)


def skeleton(text: str) -> str:
    return re.sub(NOT_SKELETON, "", text)


def fingerprints(url: str) -> set[bytes]:
    """Two readings of one URL have one of these in common, so that few need comparing."""
    found = set()
    bare = url.translate(_NO_PUNCTUATION)
    for encoding in _ENCODINGS:
        if _fits(bare, encoding):
            raw = url.encode(encoding, "ignore")
            found |= {raw, bare.encode(encoding), raw.decode(errors="replace").encode()}
    return {raw.translate(None, _UNSURE_BYTES) for raw in found}


def _garbles_to(text: str, garbled: str) -> bool:
    # A wrong encoding brings in characters of its own, which a mere deletion does not.
    if "".join(set(garbled) - set(text) - set(_INVISIBLE)).isascii():
        return False
    is_lossy = "\ufffd" in garbled
    seen, garbled = _UNSEEN.sub("", text), _UNSEEN.sub("", garbled)
    # From the first difference on, so that an edit rules out each pair at once.
    start = max(len(commonprefix([seen, garbled])) - 1, 0)  # noqa: RUF071
    pieces, rest = _PIECE.findall(seen, start), garbled[start:]
    return any(
        _reads_as(pieces, rest, written, read)
        # Neighbours in a legacy encoding may happen to form a character of UTF-8.
        or (read == "utf-8" and _fits(text, written) and _misread(text, written, read) == garbled)
        for written, read in permutations(_ENCODINGS, 2)
        if is_lossy or read != "utf-8"
    )


def _reads_as(pieces: list[str], garbled: str, written: str, read: str) -> bool:
    garbled, at = _without_debris(garbled, written, read), 0
    for piece in pieces:
        forms = [piece] if piece.isascii() else _forms(piece, written, read)
        form = next((form for form in forms if garbled.startswith(form, at)), None)
        if form is None:
            return False
        at += len(form)
    return at == len(garbled)


@lru_cache(maxsize=4096)
def _forms(char: str, written: str, read: str) -> list[str]:
    """What may have become of a character, longest first."""
    if not _fits(char, written):
        # An emoji that was written as two surrogates is not UTF-8.
        return [char, ""] if char > "\uffff" and read == "utf-8" else [char]
    misread = _misread(char, written, read)
    # In a page, the byte that is otherwise taken for an ellipsis counts as a line break.
    forms = {misread, misread[:1] + misread[1:].replace("…", "")}
    # What was written as a character reference reads alike in every encoding.
    if char <= "\xff" or not char.isalpha():
        forms.add(char)
    return sorted((_without_debris(form, written, read) for form in forms), key=len, reverse=True)


def _without_debris(text: str, written: str, read: str) -> str:
    return _debris(read).sub("", text) if written == "utf-8" else text


@cache
def _debris(read: str) -> re.Pattern[str]:
    forms = filter(None, (_misread(char, "utf-8", read) for char in _INVISIBLE))
    return re.compile("|".join(map(re.escape, forms)))


def _fits(text: str, encoding: str) -> bool:
    return text.encode(encoding, "ignore").decode(encoding, "ignore") == text


def _misread(text: str, written: str, read: str) -> str:
    return _UNSEEN.sub("", to_unicode(text.encode(written, "ignore"), read).translate(_FROM_C1))
