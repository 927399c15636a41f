"""Refuses URLs that plainly point inwards. Names are checked where they are dialled."""

from collections.abc import Sequence
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.errors import FetchError
from crawler.model.config import Config
from crawler.model.outcomes import ErrorClass
from crawler.net.dialling import blocked
from crawler.policy.addresses import may_dial
from crawler.util.addresses import Network, literal_address


class AddressGuardMiddleware:
    def __init__(self, allowed: Sequence[Network]) -> None:
        self._allowed = allowed

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Config.from_settings(crawler.settings).allowed_networks)

    def process_request(self, request: Request) -> None:
        require_http(request.url)
        host = urlsplit(request.url).hostname or ""
        address = literal_address(host)
        if address and not may_dial(address, self._allowed):
            raise blocked(address)


def require_http(url: str) -> None:
    scheme = urlsplit(url).scheme
    if scheme not in ("http", "https"):
        raise FetchError(ErrorClass.BLOCKED_HOST, f"only http and https are fetched, not {scheme}:")
