"""Scrapy's redirects, with every way of going wrong given a class."""

from urllib.parse import urljoin

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.errors import FetchError
from crawler.model.outcomes import ErrorClass
from crawler.net.hooks import QuietRedirects
from crawler.net.raw_headers import header_of
from middlewares.guard import require_http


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
            detail = f"more than {self.max_redirect_times} redirects, the last to {location}"
            raise FetchError(ErrorClass.FETCH_FAILED, detail) from None
        except ValueError:
            detail = f"redirected to a malformed address: {location}"
            raise FetchError(ErrorClass.FETCH_FAILED, detail) from None
        return result
