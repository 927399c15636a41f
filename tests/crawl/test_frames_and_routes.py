"""What a rendered page shows beyond its own document, and pages that differ only in a route."""

import pytest

from tests.support.project import json_lines
from tests.support.web import hang, reply


@pytest.fixture
def project(project):
    project.environment |= {"CRAWL_RENDER_SETTLE": "0", "CRAWL_RENDER_TIMEOUT": "80"}
    return project


def html(body, status=200, after=0):
    return reply(body, status, {"Content-Type": "text/html"}, after)


def test_a_page_s_own_frames_and_shadow_roots_are_its_text(project, web):
    site = web.site()
    sibling, stranger = web.site(site.address), web.site()
    site.url("/inner", html('<nav>Menu</nav><main>Inner</main><iframe src="/nested"></iframe>'))
    site.url("/nested", html("Nested"))
    site.url("/boxed", html("Boxed"))
    site.url("/slow", html("Slow", after=0.5))
    site.url("/broken", html("Error", 500))
    framed = f"""<p>Before</p><iframe src="/inner">Fallback</iframe>
        <iframe src="{sibling.url("/", html("Sibling"))}"></iframe>
        <iframe src="{stranger.url("/", html("Stranger"))}"></iframe>
        <iframe srcdoc="<p>Written</p>"></iframe><iframe sandbox src="/boxed"></iframe>
        <iframe id="google_ads_iframe_1" srcdoc="Advert"></iframe>
        <iframe hidden srcdoc="Hidden"></iframe><iframe src="/broken"></iframe>
        <div><template shadowrootmode="open">Shadow <slot></slot></template>slotted</div>
        <p style="height: 30000px">After</p><iframe loading="lazy" src="/slow"></iframe>"""
    late = """<body onload="document.body.innerHTML = '<iframe src=/slow></iframe>'">"""
    expected = {
        site.url("/framed", html(framed)): (
            "Before\nInner\nNested\nSibling\nWritten\nBoxed\nShadow slotted\nAfter\nSlow"
        ),
        site.url("/set", html('<frameset cols="*,*"><frame src=/nested><frame src=/boxed>')): (
            "Nested\nBoxed"
        ),
        site.url("/late", html(late)): "Slow",
        site.url("/shadow", html('<p><template shadowrootmode="open">Only</template>')): "Only",
    }
    site.url("/half", html("word " * 12_000))
    large = site.url("/large", html("<iframe src=/half></iframe>" * 2))
    project.add(*expected, large, spider="pages", render=True)
    records = project.crawl("-s", "DOWNLOAD_MAXSIZE=100000", spider="pages").records
    assert {record["source"]: record["text"] for record in records} == expected
    assert project.source(large).last_error == "too-large"


def test_a_frame_that_never_arrives_fails_nothing(project, web):
    site = web.site()
    url = site.url("/", html(f'<p>Text</p><iframe src="{site.url("/never", hang)}"></iframe>'))
    project.add(url, spider="pages", render=True)
    records = project.crawl(spider="pages", CRAWL_RENDER_TIMEOUT=10).records
    assert [record["text"] for record in records] == ["Text"]
    assert "/never did not load" in project.source(url).last_detail


def test_a_frame_that_fails_once_is_no_change(project, web):
    site = web.site()
    project.add(site.url("/", html("Outer<iframe src=/in></iframe>")), spider="pages", render=True)

    def texts(frame):
        site.url("/in", frame)
        project.make_due()
        return [record["text"] for record in project.crawl(spider="pages").records]

    assert texts(html("Inner")) == ["Outer\nInner"]
    assert texts(html("Busy", 503)) == []
    assert texts(lambda call: None) == ["Outer"]


def test_routes_are_sources_of_their_own(project, web):
    app = web.site().url("/app", html("<body><script>document.write(location.hash)</script>"))
    one, two = f"{app}#/one", f"{app}#!two"
    assert "Added 2 sources" in project.run("add", "--render", one, two, one).stdout
    records = project.crawl(spider="pages").records
    assert sorted((r["source"], r["url"], r["text"]) for r in records) == [
        (two, two, "#!two"),
        (one, one, "#/one"),
    ]
    assert [page["text"] for page in json_lines(project.run("export", "pages", one).stdout)] == [
        "#/one"
    ]
    exported = project.run("export", "sources").stdout
    project.run("remove", one)
    assert project.sql("SELECT url FROM sources") == [(two,)]
    assert "Added 1 source, 1 already there" in project.run("add", "-", stdin=exported).stdout


def test_a_source_that_was_stored_without_its_route(project):
    app, feed = "https://example.org/app", "https://example.org/feed"
    project.add(app, spider="pages", render=True, added_at="2020-01-01")
    project.add(feed)
    done = project.run("add", "-", stdin=f"url,spider\n{app}#/one,pages\n{feed}#/x,feeds")
    assert f"{app}#/one is added beside {app}" in done.stderr
    assert project.source(f"{app}#/one").render
    assert project.count("sources") == 3
    project.run("pause", f"{app}#/two")
    assert project.sql("SELECT url FROM sources WHERE NOT enabled") == [(app,)]

    project.sql("UPDATE sources SET added_at = now()")
    assert "is not a source" in project.run("remove", f"{app}#/two", exits=1).stderr
