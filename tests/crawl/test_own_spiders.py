"""Users' spiders, pipelines and middlewares on SourceSpider."""

import csv
import json
import re

from tests.support.project import ROOT, json_lines
from tests.support.web import hang, redirect, reply

FOLLOWER = """
    class Follower(SourceSpider):
        name = "follower"
        def parse(self, response):
            yield {"id": response.url.rpartition("/")[2]}
            for link in response.body.decode().split():
                yield scrapy.Request(response.urljoin(link), meta=response.meta)
"""


def ids(crawl):
    return sorted(record["id"] for record in crawl.records)


def test_the_documented_example(project, web):
    site = web.site()
    releases = [{"tag": "v1", "body": "First"}, {"tag": "v1", "body": "Listed twice"}]
    url = site.url("/releases.json", reply(json.dumps(releases), headers={"ETag": '"1"'}))
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/spiders.md").read_text(), re.DOTALL)[1]
    project.write_spider(code.replace("https://example.org/releases.json", url))

    (first,) = project.crawl(spider="releases").records
    assert (first["source"], first["id"], first["notes"]) == (url, "v1", "First")

    site.url("/releases.json", json.dumps([{"tag": "v2", "body": "Second"}, *releases]))
    project.make_due()
    (second,) = project.crawl(spider="releases").records
    assert site.calls_to("/releases.json")[1].headers["if-none-match"] == b'"1"'
    assert project.count("sources") == 1
    assert json_lines(project.run("export", "releases").stdout) == [first, second]
    table = csv.DictReader(project.run("export", "releases", "--format", "csv").stdout.splitlines())
    assert list(table) == [first | {"backfill": "true"}, second | {"backfill": "false"}]


def test_follow_ups_are_one_visit_and_cycles_end(project, web):
    project.write_spider(FOLLOWER)
    site = web.site()
    site.url("/a", "b root " + "x" * 3000)
    site.url("/b", redirect("/c"))
    site.url("/c", "a")
    site.url("/" + "x" * 3000, "")
    project.add(site.url("/root", "a b"), spider="follower")

    assert ids(project.crawl(spider="follower")) == ["a", "c", "root", "x" * 3000]

    assert len(site.calls) == 5 + len(site.calls_to("/robots.txt")) == 6
    transactions = "SELECT xmin::text FROM records UNION SELECT xmin::text FROM sources"
    assert len(project.sql(transactions)) == 1


def test_a_failed_follow_up_costs_no_sibling_and_is_tried_again(project, web):
    project.write_spider(FOLLOWER + "        follow_ups_change = False")
    site = web.site()
    site.url("/good", "")
    site.url("/bad", hang)
    url = site.url("/root", reply("good bad", headers={"ETag": "1"}))
    project.add(url, spider="follower")

    assert ids(project.crawl(spider="follower", CRAWL_FETCH_TIMEOUT=2)) == ["good", "root"]
    assert (project.source(url).status, project.source(url).last_error) == ("active", None)
    assert f"1 problem, starting with {site.url('/bad')}: timeout" in project.run("status").stdout

    site.url("/bad", "")
    project.make_due()
    assert ids(project.crawl(spider="follower")) == ["bad"]
    assert (project.source(url).last_detail, project.source(url).etag) == (None, "1")


def test_endless_follow_ups_end_at_the_limit(project, web):
    project.write_spider(FOLLOWER + "        max_follow_ups = 3")
    site = web.site()
    urls = [site.url(f"/{n}", str(n + 1)) for n in range(9)]
    project.add(urls[0], spider="follower")
    assert ids(project.crawl(spider="follower")) == ["0", "1", "2", "3"]
    assert "over the limit of 3 follow-ups" in project.source(urls[0]).last_detail


def test_each_follow_up_has_a_budget_of_its_own(project, web):
    project.write_spider(FOLLOWER)
    site = web.site()
    site.url("/b", reply("", after=2))
    site.url("/a", reply("b", after=2))
    project.add(site.url("/root", redirect("/a")), spider="follower")
    assert ids(project.crawl(spider="follower", CRAWL_FETCH_TIMEOUT=3.5)) == ["a", "b"]


def test_a_filtered_follow_up_does_not_hang_its_visit(project, web):
    project.write_spider(FOLLOWER + '        allowed_domains = ["127.0.0.1"]')
    site, offsite = web.site("127.0.0.1"), web.site()
    site.url("/leaves", redirect(offsite.url("/b", "")))
    urls = [site.url("/direct", offsite.url("/a", "")), site.url("/indirect", "leaves")]
    project.add(*urls, spider="follower")
    assert ids(project.crawl(spider="follower")) == ["direct", "indirect"]
    assert offsite.calls == []
    assert project.count("sources WHERE status = 'active' AND last_detail IS NULL") == 2


def test_errbacks_and_handled_statuses(project, web):
    project.write_spider("""
        class Uptime(SourceSpider):
            name = "uptime"
            conditional = False
            handle_httpstatus_list = [418]
            def request_for(self, source):
                return super().request_for(source).replace(errback=self.down)
            async def parse(self, response):
                return [{"id": response.status, "tags": response.meta["source"].tags}]
            def down(self, failure):
                yield {"id": failure.value.response.status, "error": failure.value.error}
    """)
    teapot, broken = web.url(reply(status=418)), web.url(reply(status=500))
    project.add(teapot, broken, spider="uptime", tags=["shop"])
    records = {record["id"]: record for record in project.crawl(spider="uptime").records}
    assert (records[418]["tags"], records[500]["error"]) == (["shop"], "http-5xx")
    assert (project.source(teapot).status, project.source(broken).status) == ("active", "parked")


def test_any_item_is_stored_and_a_bad_one_costs_no_neighbour(project, web):
    project.write_spider("""
        import dataclasses, datetime, decimal, uuid
        @dataclasses.dataclass(frozen=True)
        class Frozen:
            id: str
        class Classic(scrapy.Item):
            id = scrapy.Field()
        class Odd(SourceSpider):
            name = "odd"
            def parse(self, response):
                yield Frozen("frozen")
                yield Entry(id="entry")
                for reused in Classic(), {}:
                    for n in 1, 2:
                        reused["id"] = f"{type(reused).__name__}{n}"
                        yield reused
                yield {"id": "x" * 10_000}
                yield {"id": "odd", "text": "a\\0\\ud800", "nan": float("nan"),
                       "day": datetime.date(2026, 1, 2), "price": decimal.Decimal("1.10")}
                yield {"id": "bad", "value": object()}
                yield "not an item"
                yield {"has": uuid.UUID(int=1)}
    """)
    url = web.url("")
    project.add(url, spider="odd")

    exported = project.crawl(spider="odd").records
    assert len(exported) == 9

    stored = {record["id"]: record for record in json_lines(project.run("export", "odd").stdout)}
    assert {
        "frozen",
        "entry",
        "Classic1",
        "Classic2",
        "dict1",
        "dict2",
        "x" * 10_000,
    } < stored.keys()
    assert stored["odd"] in exported
    odd = [stored["odd"][name] for name in ("text", "nan", "day", "price")]
    assert odd == ["a\ufffd\ufffd", None, "2026-01-02", "1.10"]
    assert project.source(url).last_detail.startswith("2 problems, starting with a record that")


def test_own_pipelines_see_fresh_records_after_the_commit(project, web):
    project.write_spider("""
        import os, psycopg
        class Checks:
            def process_item(self, item):
                if item["id"] == "crash":
                    raise RuntimeError("a pipeline's bug")
                with psycopg.connect(os.environ["CRAWL_DATABASE_URL"]) as connection:
                    item["stored"] = connection.execute("SELECT FROM records").rowcount
                return item
        class Piped(SourceSpider):
            name = "piped"
            custom_settings = {"ITEM_PIPELINES": {Checks: 300}}
            def parse(self, response):
                return [{"id": "crash"}, {"id": "a"}, {"id": "b"}]
    """)
    project.add(web.url(""), spider="piped")
    records = project.crawl(spider="piped", exits=1).records
    assert [(record["id"], record["stored"]) for record in records] == [("a", 3), ("b", 3)]


def test_what_a_spider_middleware_recovers_belongs_to_the_visit(project, web):
    project.write_spider("""
        class Recovers:
            def process_spider_exception(self, response, exception):
                return [{"id": "recovered"}, scrapy.Request(response.url + "/next")]
        class Shaky(SourceSpider):
            name = "shaky"
            custom_settings = {"SPIDER_MIDDLEWARES": {Recovers: 500}}
            def parse(self, response):
                yield {"id": response.body.decode()}
                if response.body == b"first":
                    raise ValueError
    """)
    site = web.site()
    site.url("/root/next", "second")
    project.add(site.url("/root", "first"), spider="shaky")
    assert ids(project.crawl(spider="shaky")) == ["first", "recovered", "second"]
    assert project.count("sources WHERE status = 'active'") == 1


def test_a_spider_that_raises_keeps_its_records_and_is_read_again(project, web):
    project.write_spider("""
        class Raises(SourceSpider):
            name = "raises"
            def request_for(self, source):
                return super().request_for(source) if source.url.endswith("feed") else 1 / 0
            def parse(self, response):
                if response.body == b"at once":
                    raise KeyError("\\x1b[2J")
                return self.later()
            def later(self):
                yield {"id": "kept"}
                raise KeyError
    """)
    project.add(web.url("at once"), web.url("later"), "http://a.test/", spider="raises")
    crawl = project.crawl(spider="raises")
    assert ids(crawl) == ["kept"]
    assert project.count("sources WHERE last_error = 'local' AND body_hash IS NULL") == 3


def test_close_spider_gives_the_source_back(project, web):
    project.write_spider("""
        class Quits(SourceSpider):
            name = "quits"
            def parse(self, response):
                raise scrapy.exceptions.CloseSpider("enough")
    """)
    project.add(web.url(""), spider="quits")
    project.crawl("-a", "follow=true", spider="quits")
    assert project.count("sources WHERE last_fetched_at IS NULL AND lease_owner IS NULL") == 1


def test_a_plain_spider_runs_with_no_database(project, web):
    project.write_spider(f"""
        class Plain(scrapy.Spider):
            name = "plain"
            start_urls = [{web.url("hello")!r}]
            def parse(self, response):
                yield {{"text": response.body.decode()}}
    """)
    assert project.crawl(spider="plain").records == [{"text": "hello"}]
    assert project.count("workers") == 0


def test_genspider_writes_a_source_spider(project, web):
    url = web.url("<html><title>Hello</title></html>")
    project.run("genspider", "made", url, "-s", "NEWSPIDER_MODULE=")
    (record,) = project.crawl(spider="made", CRAWL_SPIDER_MODULES="made").records
    assert (record["id"], record["title"]) == (url, "Hello")


def test_source_infos_add_up_and_a_second_page_is_refused_by_name(project, web):
    project.write_spider("""
        class Several(SourceSpider):
            name = "several"

            def parse(self, response):
                yield SourceInfo(title="Kept", ttl=60)
                yield SourceInfo(ttl=7200)
                yield Page(url="https://example.org/one", text="One")
                yield Page(url="https://example.org/one", text="One")
                yield response.follow("/more", self.parse_more, meta={"revision": "1"})

            def parse_more(self, response):
                yield Page(url="https://example.org/two", text="Two")
    """)
    site = web.site()
    site.url("/more", "More")
    project.add(url := site.url("/", "Start"), spider="several")
    done = project.crawl(spider="several")
    source = project.source(url)
    assert (source.title, source.ttl_seconds, source.status) == ("Kept", 7200, "active")
    assert [record["text"] for record in done.records] == ["One"]
    refusal = "1 problem, starting with a second Page, of https://example.org/two, is not stored"
    assert source.last_detail.startswith(refusal)
    assert refusal in done.stderr


def test_an_unchanged_response_reaches_no_callback_or_errback(project, web):
    project.write_spider("""
        class Padding:
            async def process_spider_output(self, response, result):
                async for output in result:
                    yield output
                yield {"id": f"after a {response.status} of {len(response.body)} bytes"}

        class Strict(SourceSpider):
            name = "strict"
            custom_settings = {"SPIDER_MIDDLEWARES": {
                "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": 150, Padding: 200}}

            def request_for(self, source):
                return super().request_for(source).replace(errback=lambda _: [{"id": "errback"}])

            def parse(self, response):
                yield {"id": "read"}
    """)
    site = web.site()
    urls = [site.url(path, reply("Same", headers={"ETag": "1"})) for path in ("/304", "/200")]
    project.add(*urls, spider="strict")
    assert len(project.crawl(spider="strict").records) == 4
    site.url("/304", reply(status=304))
    project.make_due()
    done = project.crawl(spider="strict")
    assert (done.records, project.count("records")) == ([], 4)
    assert "2 ok (2 unchanged)" in done.stderr
