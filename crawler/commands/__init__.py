"""One thin Scrapy command a file."""

from crawler.util.program import collect_seldom

# Under `scrapy`, this is the first of our code that only a command line runs.
collect_seldom()
