"""Asks for compressed bodies and unpacks them."""

import sys
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from crawler.errors import FetchError
from crawler.model import meta
from crawler.net import encodings


class DecompressMiddleware:
    def __init__(self, max_size: int, *, unpacks_files: bool) -> None:
        self._unpacks_files = unpacks_files
        self._max_size = max_size

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(
            crawler.settings.getint("DOWNLOAD_MAXSIZE"),
            unpacks_files=getattr(crawler.spider, "unpacks_gzip", False),
        )

    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept-Encoding", encodings.ACCEPTED)

    async def process_response(self, request: Request, response: Response) -> Response:
        header = b",".join(response.headers.getlist("Content-Encoding"))
        # A feed.xml.gz is often served as a file, with no such header.
        if not header and self._unpacks_files and response.body.startswith(b"\x1f\x8b\x08"):
            header = b"gzip"
        if not header or not response.body:
            return response
        names = encodings.names_in(header.decode("latin-1"))
        max_size = request.meta.get("download_maxsize", self._max_size) or sys.maxsize - 1
        share = request.meta.get(meta.SHARE)
        try:
            body = await encodings.decode_aside(response.body, names, max_size, share)
        except FetchError:
            if response.status < 300:
                raise
            # The status says more than a corrupt error page does.
            return response
        headers = response.headers.copy()
        headers.pop("Content-Encoding", None)
        cls = responsetypes.from_args(headers=headers, url=response.url, body=body)
        return cls(
            response.url, status=response.status, headers=headers, body=body, flags=response.flags
        )
