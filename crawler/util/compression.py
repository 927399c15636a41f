"""Unpacks compressed streams that are laid end to end, within limits."""

import re
import zlib
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any

# The fourth byte has its top bits clear. A server's script may have printed blank lines first.
GZIP_START = re.compile(rb"(?>\xef\xbb\xbf|\s){0,1024}+(?=\x1f\x8b\x08[\x00-\x1f])")

# A stream that ends copies the input it has left, and deflate makes 4 MiB of this at most.
_STEP = 4096


class TooManyMembers(Exception):
    pass


def gunzip(packed: bytes, limit: int, most_members: int) -> tuple[bytes, bool]:
    return unpack_members(packed, limit, partial(zlib.decompressobj, 31), GZIP_START, most_members)


def unpack_members(
    packed: bytes,
    limit: int,
    decompressor: Callable[[], Any],
    member_start: re.Pattern[bytes] | None = None,
    most_members: int = 1,
) -> tuple[bytes, bool]:
    """Up to `limit` bytes, and whether the input was cut off. Whatever trails it is dropped."""
    output = BytesIO()
    start = member_start and member_start.match(packed)
    for _ in range(most_members):
        at = start.end() if start else 0
        member = decompressor()
        while not member.eof and output.tell() < limit:
            if not (step := packed[at : at + _STEP]):
                return output.getvalue(), True
            output.write(member.decompress(step, limit - output.tell()))
            at += len(step) - len(member.unused_data)
        start = member_start and member_start.match(packed, at)
        if not start or output.tell() >= limit:
            return output.getvalue(), False
    raise TooManyMembers(f"over {most_members:,} parts")
