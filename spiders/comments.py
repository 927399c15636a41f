"""Reddit and Hacker News comments."""

from functools import cached_property

from crawler import FetchError, Source
from crawler.streams import hackernews, reddit
from crawler.streams.client import ServiceClient
from crawler.streams.reddit_api import RedditApi
from crawler.streams.service import Stream
from crawler.streams.spider import StreamSpider


class CommentsSpider(StreamSpider):
    name = "comments"
    arguments = ()

    def stream_for(self, source: Source) -> Stream:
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
    def _reddit(self) -> RedditApi:
        return RedditApi(self.new_client("reddit", reddit.AT_ONCE), self.config)

    @cached_property
    def _hackernews(self) -> ServiceClient:
        return self.new_client("hackernews", hackernews.AT_ONCE)
