"""One URL, watched for a change in its text."""

from collections.abc import AsyncIterator

from scrapy import Request
from scrapy.http import Response

from crawler import FetchError, Page, Source, SourceInfo, SourceSpider
from crawler.model import meta
from crawler.parsers.page import UnreadablePage, parse_page
from crawler.util.times import DAY

ACCEPT = "text/html, application/xhtml+xml, application/pdf;q=0.9, */*;q=0.8"


class PagesSpider(SourceSpider):
    name = "pages"
    arguments = ()
    max_retry_after = 30 * DAY

    def request_for(self, source: Source) -> Request:
        request = super().request_for(source)
        request.headers["Accept"] = request.meta[meta.USUAL_ACCEPT] = ACCEPT
        return request

    async def parse(self, response: Response) -> AsyncIterator[Page | SourceInfo]:
        rendered = "playwright" in response.flags
        try:
            page = await self.parse_response(parse_page, response, slow=True)
        except UnreadablePage as error:
            raise FetchError("fetch-failed", f"cannot be read: {error}") from None
        if page.text:
            yield SourceInfo(title=page.title)
            yield Page(url=response.url, title=page.title, text=page.text, rendered=rendered)
        elif rendered:
            raise FetchError("fetch-failed", "the page shows no text, even when rendered")
        else:
            problem = "a page with no text; if scripts write it, add it with --render"
            yield SourceInfo(title=page.title, problem=problem)
