"""One URL, watched for a change in its text."""

from collections.abc import AsyncIterator
from contextlib import suppress

from scrapy import Request
from scrapy.http import Response

from crawler import FetchError, Page, Source, SourceInfo, SourceSpider
from crawler.model import meta
from crawler.model.rereading import FullerPage, fields_of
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
        request.meta[meta.FRAMES] = True
        return request

    async def parse(self, response: Response) -> AsyncIterator[Page | SourceInfo]:
        rendered = "playwright" in response.flags
        bare_html = response.meta.pop(meta.BARE_HTML, None)
        try:
            page = await self.parse_response(parse_page, response, slow=True)
        except UnreadablePage as error:
            raise FetchError("fetch-failed", f"cannot be read: {error}") from None
        if frame := response.meta.get(meta.MISSING_FRAME):
            yield SourceInfo(title=page.title, problem=f"its frame {frame} did not load")
            # Only a visit with no problem leaves a hash. So the last whole text is kept once.
            if page.text and response.meta["source"].validators.body_hash:
                return
        if page.text:
            yield SourceInfo(title=page.title)
            record = Page(url=response.url, title=page.title, text=page.text, rendered=rendered)
            if bare_html and response.meta["source"].last_parsed_by_v1:
                with suppress(UnreadablePage):
                    bare = response.replace(body=bare_html.encode("utf-8", "replace"))
                    then = await self.parse_response(parse_page, bare, slow=True)
                    record = FullerPage(**fields_of(record), formerly={"text": then.text})
            yield record
        elif rendered:
            raise FetchError("fetch-failed", "the page shows no text, even when rendered")
        else:
            problem = "a page with no text; if scripts write it, add it with --render"
            yield SourceInfo(title=page.title, problem=problem)
