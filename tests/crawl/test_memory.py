"""Large bodies share one budget of memory, and nobody is blamed for waiting on it."""

import gzip
import socket
from functools import partial

import brotli

from crawler.net.encodings import zstd
from tests.support.project import eventually
from tests.support.web import hang, held_until, raw, reply, rss

MB = 2**20
# One large body at a time.
TIGHT = {"CRAWL_BODY_MEMORY": 1}
SPIDERS = """
import asyncio, pathlib, re
from spiders.feeds import FeedsSpider

def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])

class Measured:
    def closed(self, reason):
        pathlib.Path("growth").write_text(str((peak() - self.before) // 1024))

    def request_for(self, source):
        self.before = getattr(self, "before", None) or peak()
        return super().request_for(source)

class MeasuredFeeds(Measured, FeedsSpider):
    name = "measured"

class Gated(SourceSpider):
    '''Keeps a large response until the file `open` exists.'''
    name = "gated"
    custom_settings = {"ROBOTSTXT_OBEY": False, "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 2**20}

    async def parse(self, response):
        size = await self.parse_response(lambda body, *_: len(body), response)
        if "small" not in response.url:
            with open("parsed", "a") as file:
                print(response.url, file=file)
            while not pathlib.Path("open").exists():
                await asyncio.sleep(0.02)
        yield SourceInfo(title=str(size))

class Nested(SourceSpider):
    name = "nested"

    async def parse(self, response):
        request = response.follow("/inline", meta=response.meta)
        inline = await self.crawler.engine.download_async(request)
        yield response.follow("/next", self.last, cb_kwargs={"size": len(inline.body)})
        yield response.follow("/part", self.last, cb_kwargs={"size": 0}, meta={"revision": "1"})

    def last(self, response, size):
        yield {"id": response.url, "size": size + len(response.body)}
"""


def padded(size):
    return rss(1).encode() + b" " * size


def chunked(body, end=b"\r\n0\r\n\r\n"):
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    return raw(head + b"%x\r\n" % len(body) + body + end)


def stall(call):
    chunked(padded(2 * MB), end=b"")(call)
    hang(call)


def encoded(name, body):
    return reply(body, headers={"Content-Encoding": name})


def growth(project, **settings):
    """By how many MB the crawl's peak grew once it had started."""
    project.write_spider(SPIDERS)
    # A fixed threshold keeps glibc from holding on to what has been freed.
    settings |= {"fresh": True, "MALLOC_MMAP_THRESHOLD_": MB, "CRAWL_FETCH_TIMEOUT": 60}
    project.run("crawl", "measured", "-s", f"DOWNLOAD_MAXSIZE={9 * MB}", **settings)
    return int((project.folder / "growth").read_text())


def parsed(project):
    file = project.folder / "parsed"
    return file.read_text().split() if file.exists() else []


def start_with_the_memory_taken(project, web, *waiting, arguments=(), **settings):
    """`waiting` are answered once another source's response has all the memory."""
    project.write_spider(SPIDERS)
    urls = [web.url(held_until(partial(parsed, project), each)) for each in waiting]
    project.add(web.url(padded(2 * MB)), *urls, spider="gated")
    crawl = project.start("crawl", "gated", *arguments, **TIGHT, **settings)
    eventually(lambda: parsed(project))
    return crawl, urls


def finish(project, crawl):
    (project.folder / "open").touch()
    assert crawl.wait(120) == 0, crawl.log()


def test_large_feeds_in_every_form_are_all_read_within_the_budget(project, web):
    body = padded(8 * MB)
    forms = [
        encoded("gzip", gzip.compress(body, 1)),
        encoded("br", brotli.compress(body, quality=1)),
        encoded("zstd", zstd.compress(body)),
        encoded("gzip", gzip.compress(body, 0)),
        reply(gzip.compress(body, 1)),
        reply(body),
        reply(body, headers={"Content-Length": None}),
        chunked(body),
    ]
    project.add(*map(web.url, forms * 4), spider="measured")
    assert growth(project, CRAWL_BODY_MEMORY=30) < 130  # the bodies come to 256
    assert project.count("entries") == project.count("sources WHERE last_error IS NULL") == 32


def test_bodies_that_fail_are_let_go(project, web):
    body = padded(8 * MB)
    forms = [
        ("connection-failed", reply(body, headers={"Content-Length": len(body) + 1})),
        ("connection-failed", chunked(body, end=b"")),
        ("too-large", chunked(padded(10 * MB))),
        ("too-large", encoded("gzip", gzip.compress(padded(10 * MB), 1))),
        ("fetch-failed", encoded("gzip", gzip.compress(body, 1)[:-20])),
        ("http-4xx", reply(body, 404)),
        ("no-feed-found", reply(body.replace(b"<", b"("))),
    ]
    errors = {web.url(handler): error for error, handler in forms * 8}
    project.add(*errors, web.url(rss(1)), spider="measured")
    assert growth(project, CRAWL_BODY_MEMORY=30) < 200  # the bodies come to 480
    for url, error in errors.items():
        source = project.source(url)
        assert source.last_error == error or "waiting for our memory" in source.last_detail


def test_waiting_for_memory_is_never_blamed_on_the_server(project, web):
    body, gave_up = padded(4 * MB), []

    def impatient(headers):
        def answer(call):
            if not (project.folder / "open").exists():
                call.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
                call.connection.settimeout(4)
            try:
                call.reply(padded(16 * MB), headers=headers)
            except TimeoutError:
                gave_up.append(call)

        return answer

    handlers = [
        reply(body),
        impatient({}),
        impatient({"Content-Length": None}),
        reply(padded(20 * MB), headers={"Content-Length": 21 * MB}),
        stall,
    ]
    crawl, urls = start_with_the_memory_taken(project, web, *handlers, CRAWL_FETCH_TIMEOUT=3)
    eventually(lambda: len(gave_up) == 2)
    finish(project, crawl)

    patient, hung_up, unframed, broken, slow = map(project.source, urls)
    assert (patient.title, unframed.title) == (str(len(body)), str(len(padded(16 * MB))))
    assert (hung_up.last_error, hung_up.error_count) == ("local", 0)
    assert "waiting for our memory" in hung_up.last_detail
    assert (broken.last_error, broken.status) == ("connection-failed", "parked")
    assert (slow.last_error, slow.status) == ("timeout", "parked")


def test_small_feeds_pass_those_that_wait_and_a_shutdown_releases_them(project, web):
    packed = gzip.compress(padded(2 * MB))
    # The third is a file for its parser to unpack, as a sitemap is.
    waiting = [reply(padded(2 * MB)), encoded("gzip", packed), reply(packed), reply(padded(2 * MB))]
    arguments = ["-a", "follow=true", "-L", "INFO"]
    crawl, urls = start_with_the_memory_taken(
        project, web, *waiting, arguments=arguments, CONCURRENT_REQUESTS=3
    )
    small = web.site().url("/small", rss(1))
    project.add(small, spider="gated")
    eventually(lambda: project.source(small).status == "active")
    assert len(parsed(project)) == 1

    crawl.terminate()
    eventually(lambda: "Closing spider" in crawl.log())
    finish(project, crawl)
    assert len(parsed(project)) == 1
    for source in map(project.source, urls):
        assert (source.status, source.last_error, source.last_fetched_at) == ("new", None, None)
    assert "Traceback" not in crawl.log()


def test_a_crowd_of_large_bodies_that_stall_cannot_keep_the_slots(project, web):
    # With so long a budget, the first to get the memory keeps it to the end of the test.
    project.add(*(web.url(stall) for _ in range(6)), timeout_seconds=100)
    settings = {"CONCURRENT_REQUESTS": 4, "CRAWL_FETCH_TIMEOUT": 1, **TIGHT}
    project.start("crawl", "feeds", "-a", "follow=true", **settings)
    eventually(lambda: project.count("sources WHERE last_detail LIKE '%too many wait'") == 3)
    small = web.url(rss(1))
    project.add(small)
    eventually(lambda: project.source(small).status == "active")
    assert project.count("sources WHERE error_count > 0") == 0


def test_a_visit_that_has_the_memory_can_fetch_more(project, web):
    project.write_spider(SPIDERS)
    body = padded(2 * MB)
    for site in (web.site() for _ in range(3)):
        for path in ("/robots.txt", "/inline", "/next", "/part"):
            site.url(path, encoded("gzip", gzip.compress(body, 0)))
        project.add(site.url("/first", body), spider="nested")
    records = project.crawl(spider="nested", **TIGHT).records
    assert sorted(record["size"] // len(body) for record in records) == [1, 1, 1, 2, 2, 2]


def test_the_setting_is_checked(project):
    refusal = project.refuses("crawl", "feeds", CRAWL_BODY_MEMORY="1GB")
    assert "CRAWL_BODY_MEMORY must be a whole number" in refusal
