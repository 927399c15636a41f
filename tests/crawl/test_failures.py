"""Every row of the failure table, through real crawls."""

import gzip
import random
import socket
import struct
import time
from datetime import UTC, datetime
from email.utils import formatdate

import pytest
import trustme

from tests.support.web import hang, raw, redirect, reply, rss

MINUTE, HOUR, DAY = 60, 3600, 86400
MIB = 2**20
GZIP = {"Content-Encoding": "gzip"}


def state(project, url):
    source = project.source(url)
    return source.last_error, source.status, source.error_count, source.wait


def assert_all(project, expected):
    assert {url: state(project, url) for url in expected} == expected


def reset(call):
    call.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def test_slow_or_broken_sources_are_parked_for_thirty_days(project, web, certify):
    def secure(address, name, **options):
        return web.site(address, tls=certify(name, **options)).url("/feed", rss(1))

    long_ago = {
        "not_before": datetime(2001, 1, 1, tzinfo=UTC),
        "not_after": datetime(2002, 1, 1, tzinfo=UTC),
    }
    hangs_up = web.site()
    errors = {
        "http://nowhere.test/feed": "dns-failed",
        secure("127.0.2.1", "127.0.2.1", authority=trustme.CA()): "tls-failed",
        secure("127.0.2.2", "another.test"): "tls-failed",
        secure("127.0.2.3", "127.0.2.3", **long_ago): "tls-failed",
        web.site(on_connect=lambda call: (call.send("HTTP/1.1 400 No\r\n\r\n"), call.wait(5))).url(
            "/", scheme="https"
        ): "tls-failed",
        web.closed_port(): "connection-failed",
        web.url(reset): "connection-failed",
        hangs_up.url("/feed", raw("")): "connection-failed",
        web.url(raw("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n<rss>")): "connection-failed",
        web.url(reply(status=500)): "http-5xx",
        web.url(reply(status=503)): "http-5xx",
        web.url(reply(rss(1), status=522)): "http-5xx",
    }
    trusted = secure("127.0.2.4", "127.0.2.4")
    project.add(*errors, trusted)

    crawl = project.crawl()

    assert_all(project, {url: (error, "parked", 1, 30 * DAY) for url, error in errors.items()})
    assert [record["source"] for record in crawl.records] == [trusted]
    assert len(hangs_up.calls) == 1, "nothing is retried within a run"
    assert "Traceback" not in crawl.stderr


def test_other_failures_take_the_ladder(project, web):
    loop = web.site()
    errors = {
        web.url(reply(status=404)): "http-4xx",
        web.url(reply(status=410)): "http-4xx",
        web.url(reply("not gzip", status=403, headers=GZIP)): "http-4xx",
        "http://again.flaky.test/feed": "dns-retry",
        web.url("<html><title>For sale</title></html>"): "no-feed-found",
        web.url(""): "no-feed-found",
        web.url(raw(f"HTTP/1.1 200 OK\r\nContent-Length: {32 * MIB + 1}\r\n\r\n")): "too-large",
        web.url(reply(b" " * (32 * MIB + 1), headers={"Content-Length": None})): "too-large",
        web.url(reply(gzip.compress(b" " * (32 * MIB + 1), 1), headers=GZIP)): "too-large",
        web.site("::1").url("/feed", rss(1)): "blocked-host",
        loop.url("/feed", redirect("/feed")): "fetch-failed",
        web.url(redirect("http://[broken/")): "fetch-failed",
        web.url(redirect("http://127.0.0.1:99999/")): "fetch-failed",
        web.url(redirect("https://:80/")): "fetch-failed",
        web.url(reply(status=302)): "fetch-failed",
        web.url(reply("not gzip", headers=GZIP)): "fetch-failed",
        web.url(reply(gzip.compress(rss(*range(99)).encode())[:-40], headers=GZIP)): "fetch-failed",
        web.url(raw("this is not HTTP\r\n\r\n")): "fetch-failed",
        web.url(reply(status=999)): "fetch-failed",
        "no scheme, inserted by SQL": "fetch-failed",
        "http://[inserted-by-sql/": "fetch-failed",
    }
    project.add(*errors)

    crawl = project.crawl(CRAWL_FETCH_TIMEOUT=30)

    assert_all(project, {url: (error, "retrying", 1, HOUR) for url, error in errors.items()})
    assert len(loop.calls) == 11
    assert "Traceback" not in crawl.stderr


def test_a_status_outranks_its_broken_body(project, web):
    def broken(status, header="X: y", then=lambda call: None):
        head = f"HTTP/1.1 {status} S\r\n{header}\r\nContent-Length: 99\r\n\r\nshort"
        return web.url(lambda call: (call.send(head), then(call)))

    errors = {
        broken(429): "throttled",
        broken(404): "http-4xx",
        broken(404, then=hang): "http-4xx",
        broken(301, f"Location: {web.url(rss(1))}", then=hang): None,
    }
    project.add(*errors)
    project.crawl(CRAWL_FETCH_TIMEOUT=2)
    assert {url: project.source(url).last_error for url in errors} == errors


def test_a_body_of_exactly_the_limit_is_read(project, web):
    body = rss(1).ljust(MIB).encode()
    urls = [web.url(body), web.url(reply(gzip.compress(body), headers=GZIP))]
    project.add(*urls, web.url(body + b" "))
    crawl = project.crawl("-s", f"DOWNLOAD_MAXSIZE={MIB}")
    assert sorted(record["source"] for record in crawl.records) == sorted(urls)


def test_a_spider_can_give_any_class(project, web):
    project.write_spider("""
        class Picky(SourceSpider):
            name = "picky"
            def parse(self, response):
                raise FetchError(response.body.decode(), "says the spider")
    """)
    errors = {web.url(error): error for error in ("no-sitemap-found", "robots-denied")}
    project.add(*errors, spider="picky")
    project.crawl(spider="picky")
    assert_all(project, {url: (error, "retrying", 1, HOUR) for url, error in errors.items()})


def test_a_source_climbs_the_ladder_is_parked_and_dies(project, web):
    site = web.site()
    steps = [("retrying", hours * HOUR) for hours in (1, 3, 6, 12, 24, 24, 24)]
    steps += [("parked", 30 * DAY)] * 2 + [("dead", 30 * DAY)]
    for failures in range(10):
        project.add(site.url(f"/{failures}"), error_count=failures, interval_seconds=7200)
    project.add("http://again.eighth.test/", error_count=7, status="retrying")

    project.crawl()

    for failures, (status, wait) in enumerate(steps):
        assert state(project, site.url(f"/{failures}")) == ("http-4xx", status, failures + 1, wait)
    assert project.count("sources WHERE interval_seconds = 7200") == 10
    assert state(project, "http://again.eighth.test/") == ("dns-retry", "retrying", 8, DAY)


def test_throttles_are_not_counted(project, web):
    def throttle(status, retry_after):
        return web.url(reply(status=status, headers={"Retry-After": retry_after}))

    waits = {
        throttle(429, 600): 600,
        throttle(503, 7200): 7200,
        throttle(522, 120): 120,
        web.url(reply(status=429, headers={"RateLimit-Reset": 900})): 900,
        throttle(429, None): 30 * MINUTE,
        throttle(429, "soon"): 30 * MINUTE,
        throttle(429, 1): MINUTE,
        throttle(429, "9" * 400): DAY,
        throttle(503, formatdate(time.time() + 5 * HOUR, usegmt=True)): pytest.approx(
            5 * HOUR, abs=99
        ),
    }
    project.add(*waits, status="retrying", error_count=2)
    project.crawl()
    assert_all(project, {url: ("throttled", "retrying", 2, wait) for url, wait in waits.items()})


def test_our_own_bug_is_not_counted_and_its_wait_doubles(project, web):
    project.write_spider("""
        class Buggy(SourceSpider):
            name = "buggy"
            def parse(self, response):
                yield {"id": 1 // int(response.body)}
    """)
    bad, good = web.url("0"), web.url("1")
    project.add(bad, good, spider="buggy", status="active")

    crawl = project.crawl(spider="buggy")
    assert state(project, bad) == ("local", "active", 0, pytest.approx(285, abs=15))
    assert project.source(good).last_error is None
    assert "ZeroDivisionError" in crawl.stderr

    project.run("retry", bad)
    project.crawl(spider="buggy")
    assert state(project, bad) == ("local", "active", 0, pytest.approx(570, abs=30))
    assert "ZeroDivisionError" in project.run("status").stdout


def test_running_out_of_descriptors_is_ours(project, web):
    project.write_spider("""
        import resource
        class Starved(SourceSpider):
            name = "starved"
            def parse(self, response):
                resource.setrlimit(resource.RLIMIT_NOFILE, (3, 1000))
                for url in response.body.decode().split():
                    yield scrapy.Request(url, errback=self.failed)
            def failed(self, failure):
                self.seen = [*getattr(self, "seen", []), failure.value.error]
                if len(self.seen) == 2:
                    resource.setrlimit(resource.RLIMIT_NOFILE, (1000, 1000))
                    yield {"id": "errors", "seen": self.seen}
    """)
    project.add(web.url(f"{web.url('healthy')} http://nowhere.test/"), spider="starved")
    (record,) = project.crawl(spider="starved").records
    assert record["seen"] == ["local", "local"]


def test_unreadable_certificate_authorities_are_ours(project, web, certify):
    url = web.site("127.0.2.1", tls=certify("127.0.2.1")).url("/feed", rss(1))
    project.add(url)
    crawl = project.crawl(exits=1, SSL_CERT_FILE="missing.pem")
    assert "cannot read missing.pem" in crawl.stderr
    assert "every fetch failed on our side" in crawl.stderr
    assert state(project, url)[:3] == ("local", "new", 0)


def test_no_reply_can_pass_for_our_own_trouble(project, web):
    chance, site = random.Random(2), web.site()
    pieces = [
        "http:",
        "https:",
        "//",
        "/",
        "[",
        "]",
        ":",
        "@",
        "%",
        "%00",
        "\\",
        " ",
        "\t",
        ".",
        "..",
    ]
    pieces += [
        "\xff",
        "\xc3\xa9",
        "\xe2\x84\x80",
        "x.test",
        "a" * 70,
        "-1",
        "?",
        "#",
        "xn--",
        ";",
        '"',
    ]
    pieces += [
        "gzip",
        "br",
        ",",
        "chunked",
        "text/html",
        "charset=",
        "utf-16",
        "max-age=",
        "filename=",
    ]
    names = [
        "Location",
        "Content-Type",
        "Content-Encoding",
        "Content-Disposition",
        "Content-Length",
    ]
    names += ["Transfer-Encoding", "Retry-After", "Cache-Control", "ETag", "Last-Modified"]

    def junk():
        return "".join(chance.choices(pieces, k=chance.randint(0, 5)))

    for n in range(300):
        status = chance.choice([101, 200, 200, 200, 204, 206, 304, 308, 503])
        headers = {name: junk() for name in chance.sample(names, 2)}
        project.add(
            site.url(f"/reply{n}", reply(rss(1), status, headers)),
            site.url(
                f"/redirect{n}", redirect(f"{chance.choice(['http', 'https'])}://{junk()}{junk()}")
            ),
        )

    crawl = project.crawl(CONCURRENT_REQUESTS_PER_DOMAIN=16, CRAWL_ALLOW_NETWORKS=site.address)

    assert project.sql("SELECT last_detail FROM sources WHERE last_error = 'local'") == []
    assert project.count("sources WHERE last_fetched_at IS NOT NULL") == 600
    assert "Traceback" not in crawl.stderr


def test_a_dead_source_stays_dead_until_a_recheck_succeeds(project, web):
    site = web.site()
    url = site.url("/feed", reply(status=404))
    project.add(url, status="dead", error_count=3)

    project.crawl()
    assert state(project, url) == ("http-4xx", "dead", 4, 30 * DAY)
    assert "Nothing is due" in project.crawl().stderr

    site.url("/feed", reply(status=503, headers={"Retry-After": 60}))
    project.make_due()
    project.crawl()
    assert state(project, url) == ("throttled", "dead", 4, 30 * DAY)

    site.url("/feed", rss(1))
    project.make_due()
    assert len(project.crawl().records) == 1
    assert state(project, url) == (None, "active", 0, pytest.approx(1.05 * HOUR, rel=0.05))


def test_an_exempt_source_keeps_its_interval(project, web):
    url = web.closed_port()
    project.run("add", url, "--exempt", "--every", "5m")
    project.sql("UPDATE sources SET error_count = 20")
    project.crawl()
    assert state(project, url) == ("connection-failed", "retrying", 21, 5 * MINUTE)


def test_parking_follows_its_settings(project, web):
    url = web.url(reply(status=500))
    project.add(url)
    project.crawl(CRAWL_PARK_AFTER=2)
    assert state(project, url) == ("http-5xx", "retrying", 1, HOUR)
    project.make_due()
    project.crawl("-s", "CRAWL_RECHECK_DAYS=7", CRAWL_PARK_AFTER=2)
    assert state(project, url) == ("http-5xx", "parked", 2, 7 * DAY)
