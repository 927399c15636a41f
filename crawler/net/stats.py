"""Scrapy's usual `downloader/*` stats, for less than its own middleware costs."""

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.statscollectors import StatsCollector
from scrapy.utils.python import global_object_name

# About what a request line or a status line adds, with the blank line after the headers.
_FRAME = 19


class DownloadStats:
    def __init__(self, stats: StatsCollector) -> None:
        self._add = stats.inc_value

    def sent(self, request: Request) -> None:
        size = _FRAME + len(request.url) + _size(request.headers) + len(request.body)
        self._add("downloader/request_count")
        self._add(f"downloader/request_method_count/{request.method}")
        self._add("downloader/request_bytes", size)

    def answered(self, response: Response) -> None:
        size = _FRAME + _size(response.headers) + len(response.body)
        self._add("downloader/response_count")
        self._add(f"downloader/response_status_count/{response.status}")
        self._add("downloader/response_bytes", size)

    def failed(self, error: Exception) -> None:
        self._add("downloader/exception_count")
        self._add(f"downloader/exception_type_count/{global_object_name(type(error))}")


def _size(headers: Headers) -> int:
    """Scrapy's own `items` would normalise each name again."""
    values: list[bytes] = sum(dict.values(headers), [])  # noqa: RUF017
    return len(b"".join(headers)) + len(b"".join(values)) + len(b": \r\n") * len(values)
