"""What a source's options do to its requests and responses."""

import gzip
import json

from tests.support.web import redirect, reply, rss

SECRET = "s3cret"
HEADERS = {"X-Token": SECRET, "User-Agent": f"{SECRET}/1", "Cookie": f"a={SECRET}", "Accept": "a/b"}
# Too short for its encoding to be guessed.
WORD = "Юг"
SPIDER = """
    class Seen:
        def process_request(self, request):
            seen = {k: request.meta.pop(k) for k in ("proxy", "revisit_insecure_host")
                    if k in request.meta}
            request.headers["X-Seen"] = __import__("json").dumps(seen)

    class Own(SourceSpider):
        name = "own"
        custom_settings = {"DOWNLOADER_MIDDLEWARES": {Seen: 945}}

        def parse(self, response):
            source = response.meta["source"]
            yield {"id": response.url, "text": response.text, "options": dict(source.options)}
            if "next" in source.options:
                for url in source.options["next"].split():
                    yield response.request.replace(url=url, callback=self.done)
                yield response.follow("/chosen", self.done, meta={"proxy": "http://chosen.test:1"})

        def done(self, response):
            pass
"""


def add(project, *rows, spider="feeds"):
    project.run("add", "-", "--spider", spider, stdin="\n".join(map(json.dumps, rows)))


def has_all(call):
    sent = {name: call.headers.get(name.lower(), b"").decode() for name in HEADERS}
    return sent | {"Cookie": sent["Cookie"].removesuffix("; set=1")} == HEADERS


def has_none(site):
    return bool(site.calls) and not any(SECRET in repr(call.headers) for call in site.calls)


def test_feeds_with_options(project, web):
    home, other = web.site(), web.site()
    back = other.url("/away", redirect(home.url("/back", rss(1))))
    feed = other.url("/found", rss(2))
    headed = [
        home.url("/round", redirect(home.url("/stay", redirect(back)))),
        home.url("/moved", redirect(other.url("/new", rss(3)), 301)),
        home.url("/page", f'<html><link rel="alternate" type="application/rss+xml" href="{feed}">'),
    ]
    body = rss(4, title=WORD).encode("cp1251")
    mislabelled = {"Content-Type": "text/xml; charset=utf-8", "Content-Encoding": "gzip"}
    encoded = [web.url(body), web.url(reply(gzip.compress(body), headers=mislabelled))]
    patient, usual, bad = web.url(reply(status=500)), web.url(reply(status=500)), web.url(rss(5))
    add(
        project,
        *({"url": url, "headers": HEADERS} for url in headed),
        *({"url": url, "encoding": "windows-1251"} for url in encoded),
        {"url": patient, "park_after": 2},
        {"url": usual},
    )
    project.add(bad, options=json.dumps({"headers": {"A": f"{SECRET}\n1"}}))

    log = project.crawl("-L", "DEBUG").stderr
    assert [project.source(url).status for url in (patient, usual)] == ["retrying", "parked"]
    project.make_due()
    log += project.crawl("-L", "DEBUG").stderr

    assert [project.source(url).status for url in headed] == ["active"] * 3
    assert project.source(patient).status == "parked"
    assert all(has_all(call) for call in home.calls if call.method == "GET")
    assert [len(other.calls_to(path)) for path in ("/away", "/new", "/found")] == [2, 2, 2]
    assert has_none(other)
    assert [project.source(url).title for url in encoded] == [WORD, WORD]
    faulty = project.source(bad)
    assert (faulty.last_error, faulty.error_count) == ("local", 0)
    assert "headers A holds a line break" in faulty.last_detail
    assert SECRET not in log

    probe = project.run("probe", headed[0], "--header=X-Token: tried", "--json", "-L", "DEBUG")
    sent = home.calls_to("/back")[-1].headers
    assert (sent["x-token"], sent["user-agent"]) == (b"tried", f"{SECRET}/1".encode())
    assert SECRET not in probe.stdout + probe.stderr
    assert project.source(headed[0]).options["headers"] == HEADERS


def test_options_reach_a_spider_and_each_of_its_requests(project, web):
    project.write_spider(SPIDER)
    home, other, direct, plain = (web.site() for _ in range(4))
    options = {"next": f"{home.url('/next', 'ok')} {other.url('/next', 'ok')}"}
    url, proxy = home.url("/", WORD.encode("koi8-r")), "http://proxy.test:1"
    add(
        project,
        {"url": url, "headers": HEADERS, "options": options, "encoding": "koi8-r"}
        | {"proxy": proxy, "insecure": True},
        {"url": direct.url("/", "ok"), "proxy": "none"},
        {"url": plain.url("/", "ok")},
        spider="own",
    )
    records = {record["id"]: record for record in project.crawl(spider="own").records}

    def seen(site):
        return {call.path: json.loads(call.headers["x-seen"]) for call in site.calls}

    assert (records[url]["text"], records[url]["options"]) == (WORD, options)
    assert records[plain.url("/")]["options"] == {}
    own = {"proxy": proxy, "revisit_insecure_host": home.address}
    # Each proxy fetches a robots.txt of its own, and this is the later one.
    chosen = dict.fromkeys(["/robots.txt", "/chosen"], own | {"proxy": "http://chosen.test:1"})
    assert seen(home) == dict.fromkeys(["/", "/next"], own) | chosen
    assert json.loads(home.calls[0].headers["x-seen"]) == own
    assert seen(other) == dict.fromkeys(["/robots.txt", "/next"], own)
    assert seen(direct) == {"/robots.txt": {"proxy": None}, "/": {"proxy": None}}
    assert seen(plain) == {"/robots.txt": {}, "/": {}}
    assert all(map(has_all, home.calls))
    assert has_none(other)


def test_pages_with_options_plain_and_rendered(project, web):
    home, other = web.site(), web.site()
    html = {"Content-Type": "text/html; charset=utf-8", "Set-Cookie": "set=1"}
    text = {"Content-Type": "text/plain"}
    scripts = [site.url("/script.js", "1") for site in (home, other)]
    body = "".join(f'<script src="{url}"></script>' for url in scripts) + f"<p>{WORD}"
    page, mislabelled = reply(body, headers=html), reply(body.encode("cp1251"), headers=html)
    file = reply(WORD.encode("cp1251"), headers=text)
    rendered = [
        home.url("/page", page),
        home.url("/leaves", redirect(other.url("/page", page))),
        home.url("/file", file),
        home.url("/to-file", redirect(other.url("/file", file))),
    ]
    options = {"headers": HEADERS, "encoding": "cp1251"}
    rows = [{"url": url, "render": True} | options for url in rendered]
    add(project, *rows, {"url": home.url("/plain", mislabelled)} | options, spider="pages")

    done = project.crawl("-L", "DEBUG", spider="pages", CRAWL_RENDER_SETTLE=0)

    assert [record["text"] for record in done.records] == [WORD] * 5
    assert home.calls_to("/script.js")[0].headers["cookie"] == f"a={SECRET}; set=1".encode()
    assert other.calls_to("/script.js")
    assert [call.headers for call in home.calls if call.path and not has_all(call)] == []
    assert has_none(other)
    assert SECRET not in done.stderr
