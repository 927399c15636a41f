"""Scrapy's redirects, with every way of going wrong given a class."""

from urllib.parse import urljoin

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.errors import FetchError
from crawler.model.outcomes import ErrorClass
from crawler.net.hooks import QuietRedirects
from crawler.net.raw_headers import header_of

from .guard import require_http


class RedirectMiddleware(QuietRedirects):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if response.status not in (301, 302, 303, 307, 308):
            return response
        location = header_of(response, "Location") or ""
        try:
            if not request.meta.get("dont_redirect"):
                require_http(urljoin(request.url, location))
            result: Request | Response = super().process_response(request, response)
        except IgnoreRequest:
            raise too_many(self.max_redirect_times, location) from None
        except ValueError:
            raise malformed(location) from None
        return result


def too_many(most: int, location: str) -> FetchError:
    detail = f"more than {most} redirects, the last to {location}"
    return FetchError(ErrorClass.FETCH_FAILED, detail)


def malformed(location: str) -> FetchError:
    return FetchError(ErrorClass.FETCH_FAILED, f"redirected to a malformed address: {location}")
