"""Responses that break HTTP's rules, as bytes for any body."""

import gzip
import zlib

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n"
GZIP = b"Content-Encoding: gzip\r\n"
END = b"0\r\n\r\n"


def chunk(data, size=b"%x"):
    return size % len(data) + b"\r\n" + data + b"\r\n"


def flushed(body):
    """gzip that holds all of `body`, and lacks its own end."""
    stream = zlib.compressobj(wbits=31)
    return stream.compress(body) + stream.flush(zlib.Z_SYNC_FLUSH)


def readable(body):
    size = len(body)
    length = b"Content-Length: %d\r\n" % size
    rest = length + b"\r\n" + body
    chunks = b"\r\n" + chunk(body[:9]) + chunk(body[9:]) + END
    return {
        "length twice": OK + length + rest,
        "length as a list": OK + b"Content-Length: %d, %d\r\n\r\n" % (size, size) + body,
        "length that is no number": OK + b"Content-Length: many\r\n\r\n" + body,
        "negative length": OK + b"Content-Length: -1\r\n\r\n" + body,
        "length before chunked": OK + b"Content-Length: 3\r\n" + CHUNKED + chunks,
        "length after chunked": OK + CHUNKED + b"Content-Length: 99999999999\r\n" + chunks,
        "chunked twice": OK + CHUNKED + CHUNKED + chunks,
        "identity": OK + b"Transfer-Encoding: identity\r\n" + rest,
        "space in a name": OK + b"X Powered By: us\r\n" + rest,
        "quote in a name": OK + b'"X-Frame": no\r\n' + rest,
        "space before the colon": OK + b"Transfer-Encoding : chunked\r\n" + chunks,
        "no name": OK + b": value\r\n" + rest,
        "name that is not ASCII": OK + b"X-\xe9: 1\r\n" + rest,
        "no colon": OK + b"just words\r\n" + rest,
        "status line twice": OK + OK + rest,
        "folded": OK + b"X-Long: one\r\n\ttwo\r\n" + rest,
        "first header indented": OK + b" X-Odd: 1\r\n" + rest,
        "control character": OK + b"X-Odd: a\x01b\r\n" + rest,
        "NUL": OK + b"X-Odd: a\0b\r\n" + rest,
        "long header": OK + b"X-Long: " + b"x" * 70_000 + b"\r\n" + rest,
        "many headers": OK + b"X-Many: 1\r\n" * 500 + rest,
        "bare LF": b"HTTP/1.1 200 OK\nContent-Length: %d\n\n" % size + body,
        "blank lines first": b"\r\n\r\n" + OK + rest,
        "byte order mark first": b"\xef\xbb\xbf" + OK + rest,
        "no reason": b"HTTP/1.1 200\r\n" + rest,
        "spaces in the status": b"HTTP/1.1  200  OK\r\n" + rest,
        "lower case": b"http/1.1 200 ok\r\n" + rest,
        "version 2": b"HTTP/2 200\r\n" + rest,
        "interim": b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nA b: c\r\n\r\n" + OK + rest,
        "stray bytes": OK + rest + b"\0<!-- cached -->",
        "stray bytes after chunks": OK + CHUNKED + chunks + b"junk",
        "second response": OK + rest + b"HTTP/1.1 500 Oops\r\nContent-Length: 1\r\n\r\nx",
        "chunk extension": OK + CHUNKED + b"\r\n" + chunk(body, b'%x;a="b"') + END,
        "padded chunk size": OK + CHUNKED + b"\r\n" + chunk(body, b"000%X  ") + END,
        "chunks with bare LF": OK + CHUNKED + b"\r\n%x\n" % size + body + b"\n0\n\n",
        "bad trailer": OK + CHUNKED + b"\r\n" + chunk(body) + b"0\r\nA b\r\n\r\n",
    }


def unfinished(body):
    """All of `body` arrives, but the transfer never ends."""
    return {
        "no last chunk": OK + CHUNKED + b"\r\n" + chunk(body),
        "no end to the chunk": OK + CHUNKED + b"\r\n" + chunk(body)[:-2],
        "no line after the last chunk": OK + CHUNKED + b"\r\n" + chunk(body) + b"0\r\n",
        "length too large": OK + b"Content-Length: %d\r\n\r\n" % (len(body) + 9) + body,
        "gzip, no last chunk": OK + GZIP + CHUNKED + b"\r\n" + chunk(gzip.compress(body)),
        "gzip with no end": OK + GZIP + CHUNKED + b"\r\n" + chunk(flushed(body)),
    }


def refused(body):
    return {
        "lengths that disagree": OK + b"Content-Length: 5\r\nContent-Length: 7\r\n\r\n" + body,
        "no status": b"HTTP/1.1 OK\r\n\r\n" + body,
        "no head": body,
        "chunked in name only": OK + CHUNKED + b"\r\n" + body,
        "endless head": OK + b"Set-Cookie: secret=" + b"x" * 300_000 + b"\r\n\r\n" + body,
    }
