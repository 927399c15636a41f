"""Reddit and Hacker News comments."""

from functools import cached_property
from typing import TYPE_CHECKING

from crawler import FetchError, Source
from crawler.streams.spider import StreamSpider

# Every crawl loads every spider, so the services are imported when they are read.
if TYPE_CHECKING:
    from crawler.streams.client import ServiceClient
    from crawler.streams.reddit_api import RedditApi
    from crawler.streams.service import Stream


class CommentsSpider(StreamSpider):
    name = "comments"
    arguments = ()

    def stream_for(self, source: Source) -> "Stream":
        from crawler.streams import hackernews, reddit

        if found := reddit.URL.fullmatch(source.url):
            return reddit.Reddit(self._reddit, found[1], source.timeout)
        if hackernews.URL.fullmatch(source.url):
            api_url = self.config.hackernews_api_url
            return hackernews.HackerNews(self._hackernews, api_url, source.timeout)
        raise FetchError(
            "fetch-failed",
            "not a comment stream: add https://www.reddit.com/r/NAME or https://news.ycombinator.com",
        )

    @cached_property
    def _reddit(self) -> "RedditApi":
        from crawler.streams.reddit import AT_ONCE
        from crawler.streams.reddit_api import RedditApi

        return RedditApi(self.new_client("reddit", AT_ONCE), self.config)

    @cached_property
    def _hackernews(self) -> "ServiceClient":
        from crawler.streams.hackernews import AT_ONCE

        return self.new_client("hackernews", AT_ONCE)
