import json
from itertools import pairwise

import pytest

from crawler.engine.robots import RobotsCache
from crawler.parsers.robots import LARGEST_FILE, Robots, product_token, robots_text
from tests.support.web import hang, redirect, reply, rss

PAGE = "<html><body><p>Text</p></body></html>"
DENY = "User-agent: *\nDisallow: /private\n"


def crawl(project, **options):
    project.make_due()
    return project.crawl(spider="pages", **options)


def site_with(web, robots):
    site = web.site()
    site.url("/robots.txt", robots)
    site.url("/open", PAGE)
    site.url("/private", PAGE)
    return site


@pytest.mark.parametrize(
    ("body", "allowed"),
    [
        (b"", True),
        (b"User-agent: *\nDisallow: /", False),
        (b"\xef\xbb\xbfUser-agent: *\rDisallow: /a", False),
        ("User-agent: *\nDisallow: /a".encode("utf-16"), False),
        (b"User-agent: *\nDisallow: /\n\nUser-agent: Revisit\nAllow: /", True),
        (b"User-agent: revisit\nDisallow: /x\n\nUser-agent: revisit\nDisallow: /a", False),
        (b"User-agent: rev\nDisallow: /", True),
        (b"User-agent: revisit/2.0\nDisallow: /", False),
        (b"User-agent: feed\nDisallow: /", True),
        (b"User-agent: *\nDisallow: /a\nAllow: /a/b", True),
        (b"User-agent: *\nAllow: /a\nDisallow: /a/b", False),
        (b"User-agent: *\nDisallow: /a/b.pdf\nAllow: /a/b.pdf", True),
        (b"User-agent: *\nDisallow: /*.pdf$", False),
        (b"User-agent: *\n\0\xff\nDisallow: /a # why", False),
        (b"<html>Disallow everything</html>", True),
        # A rule that the limit cuts in two must not turn into a wider one.
        (b"User-agent: *\n#".ljust(LARGEST_FILE - 12) + b"\nDisallow: /other\n", True),
    ],
    ids=lambda value: repr(value)[:60],
)
def test_rules(body, allowed):
    robots = Robots(robots_text(body), product_token("revisit/0.1 (feed reader)"))
    assert robots.allows("https://example.org/a/b.pdf") is allowed


@pytest.mark.parametrize(
    ("value", "delay"), [("2.5", 2.5), ("-1", 0), ("nan", 0), ("soon", 0), ("1e12", 86400)]
)
def test_crawl_delay_values(value, delay):
    assert Robots(f"User-agent: *\nCrawl-delay: {value}", "revisit").delay == delay


def test_the_token_of_a_browser_like_user_agent():
    assert product_token("Mozilla/5.0 (compatible; my-bot/2.0; +https://example.org)") == "my-bot"


def test_the_cache_expires_and_keeps_to_its_size():
    cache, robots = RobotsCache(size=3000), Robots("#" * 700, "revisit")
    for origin in "abc":
        cache.put(origin, robots, expires=100)
    assert (cache.get("a", now=99), cache.get("a", now=100)) == (robots, None)
    cache.put("d", robots, expires=100)
    assert [origin for origin in "abcd" if cache.get(origin, now=0)] == ["a", "c", "d"]


def test_it_is_fetched_once_and_binds_every_request(project, web):
    site, elsewhere = site_with(web, reply(DENY, after=0.3)), web.site()
    opened = [site.url(f"/open?{n}", PAGE) for n in range(6)]
    denied = [site.url("/private"), elsewhere.url("/hop", redirect(site.url("/private")))]
    project.add(*opened, *denied, spider="pages")
    assert len(crawl(project).records) == 6
    for source in map(project.source, denied):
        assert (source.last_error, source.status, source.wait) == (
            "robots-denied",
            "retrying",
            3600,
        )
    assert (len(site.calls_to("/robots.txt")), site.calls_to("/private")) == (1, [])


def test_feeds_are_exempt_unless_the_setting_says_otherwise(project, web):
    site = site_with(web, DENY)
    project.add(url := site.url("/private", rss(1)))
    assert len(project.crawl().records) == 1
    assert site.paths() == ["/private"]
    project.make_due()
    project.crawl(CRAWL_FEEDS_OBEY_ROBOTS="true")
    assert project.source(url).last_error == "robots-denied"


def test_own_spiders_and_their_follow_ups_are_bound(project, web):
    project.write_spider("""
        class Own(SourceSpider):
            name = "own"

            def parse(self, response):
                yield {"id": response.url}
                yield response.follow("/private")
                yield response.follow("/private?asked", meta={"dont_obey_robotstxt": True})
    """)
    site = site_with(web, DENY)
    site.url("/private?asked", PAGE)
    project.add(url := site.url("/open"), spider="own")
    assert len(project.crawl(spider="own").records) == 2
    assert "robots-denied" in project.source(url).last_detail
    assert not site.calls_to("/private")


def test_with_no_copy_a_4xx_allows_and_any_other_failure_is_the_source_s(project, web):
    elsewhere = web.site().url("/rules", DENY)
    expected = [
        (reply(DENY, status=404), None),
        (reply(DENY, status=403), None),
        (redirect("/robots.txt"), None),
        (redirect(elsewhere), "robots-denied"),
        (reply(status=500), "http-5xx"),
        (reply(status=429), "throttled"),
        (hang, "timeout"),
        (lambda call: None, "connection-failed"),
    ]
    sites = [site_with(web, robots) for robots, _ in expected]
    project.add(*(site.url("/private") for site in sites), spider="pages")
    crawl(project, CRAWL_FETCH_TIMEOUT=2)
    for site, (_, error) in zip(sites, expected, strict=True):
        source = project.source(site.url("/private"))
        assert source.last_error == error
        assert len(site.calls_to("/private")) == (error is None)
        assert error is None or source.last_detail.startswith("robots.txt")
    assert sites[-2].paths() == ["/robots.txt"]


def test_the_last_good_copy_stands_in_and_a_new_one_replaces_it(project, web):
    site = site_with(web, DENY)
    opened, private = site.url("/open"), site.url("/private")
    project.add(opened, private, spider="pages")
    crawl(project)
    for broken in reply(status=503), hang:
        site.url("/robots.txt", broken)
        crawl(project, CRAWL_FETCH_TIMEOUT=1.5)
        errors = project.source(opened).last_error, project.source(private).last_error
        assert errors == (None, "robots-denied")
    site.url("/robots.txt", reply(status=404))
    assert [record["url"] for record in crawl(project).records] == [private]


def test_crawl_delay_paces_the_site(project, web):
    site = site_with(web, "User-agent: *\nCrawl-delay: 1")
    project.add(*(site.url(f"/{n}", PAGE) for n in range(3)), spider="pages")
    assert len(crawl(project).records) == 3
    assert all(later.began - call.began > 0.7 for call, later in pairwise(site.calls))


@pytest.mark.parametrize("whose", ["the site's", "ours"])
def test_behind_a_long_delay_one_source_is_fetched_and_the_rest_released(project, web, whose):
    site = site_with(web, "User-agent: *\nCrawl-delay: 600" if whose != "ours" else "")
    slots = {site.address: {"delay": 600}} if whose == "ours" else {}
    project.add(*(site.url(f"/{n}", PAGE) for n in range(3)), spider="pages")
    done = project.crawl(spider="pages", DOWNLOAD_SLOTS=json.dumps(slots))
    assert (len(done.records), len(site.calls)) == (1, 2)
    assert project.count("sources WHERE status = 'new' AND lease_owner IS NULL") == 2
    assert project.crawl(spider="pages").records == []


def test_a_long_crawl_delay_holds_up_no_feed_and_no_follow_up(project, web):
    project.write_spider("""
        class Own(SourceSpider):
            name = "own"

            def parse(self, response):
                yield {"id": response.url}
                if response.text.startswith("http"):
                    yield response.follow(response.text)
    """)
    site = site_with(web, "User-agent: *\nCrawl-delay: 86400")
    project.add(site.url("/open"), spider="own")
    project.crawl(spider="own", DOWNLOAD_DELAY=0.1)
    project.add(site.url("/feed", rss(1)))
    assert len(project.crawl(DOWNLOAD_DELAY=0.1).records) == 1
    project.add(web.url(site.url("/private")), site.url("/waits"), spider="own")
    assert len(project.crawl(spider="own").records) == 2
    assert not site.calls_to("/waits")


def test_a_request_goes_ahead_though_its_rules_have_left_the_cache(project, web):
    project.write_spider("""
        from crawler.engine import robots
        from spiders import pages

        robots.RobotsCache.__init__.__defaults__ = (0,)

        class Forgetful(pages.PagesSpider):
            name = "forgetful"
    """)
    site = site_with(web, DENY)
    project.add(site.url("/open"), spider="forgetful")
    assert len(project.crawl(spider="forgetful", DOWNLOAD_DELAY=0.1).records) == 1
    assert site.paths() == ["/robots.txt", "/open"]
