"""Takes off gzip, which is known by its bytes."""

import zlib

from crawler.parsers.sitemap.model import NotASitemap, SitemapTooLarge
from crawler.util.compression import GZIP_START, TooManyMembers, gunzip

LARGEST_FILE = 50 * 1024 * 1024
MAX_LAYERS = 3
MAX_MEMBERS = 100_000


def unpack(body: bytes) -> tuple[bytes, bool]:
    """The file, and whether its gzip was cut off."""
    cut_off, layers = False, 0
    while len(body) <= LARGEST_FILE and GZIP_START.match(body):
        if (layers := layers + 1) > MAX_LAYERS:
            raise NotASitemap(f"gzip packed over {MAX_LAYERS} times")
        try:
            body, is_short = gunzip(body, LARGEST_FILE + 1, MAX_MEMBERS)
        except zlib.error as error:
            raise NotASitemap(f"corrupt gzip: {str(error).rpartition(': ')[2]}") from None
        except TooManyMembers as error:
            raise SitemapTooLarge(f"gzip in {error}") from None
        cut_off |= is_short
    if len(body) > LARGEST_FILE:
        raise SitemapTooLarge(f"over the limit of {LARGEST_FILE // 2**20} MiB unpacked")
    return body, cut_off
