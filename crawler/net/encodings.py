"""Undoes Content-Encoding, within a size limit. A cut-off stream is an error, not a short body."""

import asyncio
import sys
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import brotli

from crawler.errors import FetchError
from crawler.model.outcomes import ErrorClass

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPTED = b"gzip, deflate, br, zstd"
MOST_LAYERS = 3
MOST_MEMBERS = 1000
_SMALL = 1024 * 1024
_SLICE = 64 * 1024
_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def too_large(max_size: int) -> FetchError:
    limit = f"{max_size / 2**20:g} MiB"
    return FetchError(ErrorClass.TOO_LARGE, f"the body is over {limit} (DOWNLOAD_MAXSIZE)")


async def decode_aside(body: bytes, encodings: Sequence[str], max_size: int) -> bytes:
    """`decode`, on a thread if the body is large or turns out to be."""
    if len(body) <= _SMALL < max_size:
        with suppress(FetchError):
            return decode(body, encodings, _SMALL)
    return await asyncio.to_thread(decode, body, encodings, max_size)


def decode(body: bytes, encodings: Sequence[str], max_size: int) -> bytes:
    """Names that are no compression, such as `identity` or a misplaced `utf-8`, are ignored."""
    layers = [name for name in reversed(encodings) if name in _DECODERS]
    if len(layers) > MOST_LAYERS:
        raise FetchError(ErrorClass.FETCH_FAILED, f"the body is compressed {len(layers)} times")
    for name in layers:
        try:
            body = _DECODERS[name](body, max_size + 1)
        except (zlib.error, brotli.error, zstd.ZstdError, EOFError) as error:
            raise FetchError(ErrorClass.FETCH_FAILED, f"corrupt {name} encoding: {error}") from None
        if len(body) > max_size:
            raise too_large(max_size)
    return body


def _members(body: bytes, limit: int, start: Callable[[], Any], magic: bytes | None) -> bytes:
    """Streams laid end to end, up to `limit` bytes. Whatever else trails them is dropped."""
    output, at = bytearray(), 0
    for _ in range(MOST_MEMBERS):
        stream = start()
        while not stream.eof and len(output) < limit:
            # In slices, because a stream that ends copies all the input that it has left.
            piece = body[at : at + _SLICE]
            if not piece:
                raise EOFError("the stream is cut off")
            output += stream.decompress(piece, limit - len(output))
            at += len(piece) - len(stream.unused_data)
        if len(output) >= limit or not (magic and body.startswith(magic, at)):
            return bytes(output)
    raise EOFError(f"it has more than {MOST_MEMBERS} parts")


def _gzip(body: bytes, limit: int) -> bytes:
    return _members(body, limit, lambda: zlib.decompressobj(16 + zlib.MAX_WBITS), _GZIP_MAGIC)


def _deflate(body: bytes, limit: int) -> bytes:
    try:
        return _members(body, limit, zlib.decompressobj, None)
    except zlib.error:
        # Some servers leave out the zlib wrapper.
        return _members(body, limit, lambda: zlib.decompressobj(-zlib.MAX_WBITS), None)


def _zstd(body: bytes, limit: int) -> bytes:
    return _members(body, limit, zstd.ZstdDecompressor, _ZSTD_MAGIC)


def _brotli(body: bytes, limit: int) -> bytes:
    stream = brotli.Decompressor()
    output: bytes = stream.process(body, output_buffer_limit=limit)
    if len(output) < limit and not stream.is_finished():
        raise EOFError("the stream is cut off")
    return output


_DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
