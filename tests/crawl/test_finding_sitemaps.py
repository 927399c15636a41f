"""Sitemaps that robots.txt does not name, and files that list the wrong kind of thing."""

from tests.support.sitemaps import index, urlset
from tests.support.web import reply, rss

HTML = "<!doctype html><title>Home</title>"


def page(name):
    return f"https://example.org/{name}"


def crawl(project):
    project.make_due()
    return sorted(record["url"] for record in project.crawl(spider="sitemaps").records)


def test_the_usual_places_are_tried_and_the_right_one_is_remembered(project, web):
    yoast, soft, nowhere, down, odd = sites = [web.site() for _ in range(5)]
    yoast.url("/sitemap_index.xml", index(yoast.url("/posts", urlset(page(1)))))
    soft.url("/sitemap.xml", HTML)
    soft.url("/sitemap_index.xml", reply(status=403))
    found = soft.url("/wp-sitemap.xml", urlset(page(2)))
    down.url("/sitemap.xml", reply(status=500))
    odd.url("/wp-sitemap.xml", reply(status=500))
    urls = [site.url("/") for site in sites]
    project.add(*urls, spider="sitemaps")
    assert crawl(project) == [page(1), page(2)]
    errors = [project.source(url).last_error for url in urls]
    assert errors == [None, None, "no-sitemap-found", "http-5xx", "no-sitemap-found"]
    assert (project.source(urls[1]).fetch_url, project.source(urls[1]).last_detail) == (found, None)
    assert "/sitemap.txt" in nowhere.paths()

    soft.calls.clear()
    soft.url("/wp-sitemap.xml", urlset(page(2), page(3)))
    yoast.url("/sitemap_index.xml", reply(status=404))
    moved = yoast.url("/sitemap.xml", urlset(page(4)))
    assert crawl(project) == [page(3), page(4)]
    assert [path for path in soft.paths() if "sitemap" in path] == ["/wp-sitemap.xml"]
    assert project.source(urls[0]).fetch_url == moved

    project.sql("DELETE FROM robots")
    soft.url("/robots.txt", f"Sitemap: {soft.url('/named', urlset(page(5)))}")
    assert crawl(project) == [page(5)]
    assert project.source(urls[1]).fetch_url is None


def test_entries_are_taken_for_what_they_are(project, web):
    site = web.site()
    named = [site.url(f"/sitemap-{n}.xml", urlset(page(f"named{n}"))) for n in "12"]
    unnamed = [site.url(f"/posts{n}.xml", urlset(page(f"unnamed{n}"))) for n in "12"]
    documents = [site.url(f"/law{n}.xml", "<law/>") for n in range(9)]
    feeds = [site.url("/feed.xml", rss("entry"))]
    missing = [site.url("/gone.xml")]
    lookalikes = [site.url("/sitemap-schema.xml", "<schema/>"), site.url("/old-sitemap.xml")]
    mixed = [page("mixed"), site.url("/sitemap.html"), page("sitemap.xml"), *lookalikes]
    pages = [site.url("/about/", HTML), site.url("/team.html", HTML)]
    inner = site.url("/more-sitemap.xml.gz", urlset(page("inner")))
    files = [
        *(urlset(*each) for each in (named, unnamed, documents, feeds, missing, [*mixed, inner])),
        index(*pages, site.url("/folder", urlset(page("beside")))),
        index(site.url("/maps/", urlset(page("folder")))),
    ]
    project.add(*(site.url(f"/{n}", file) for n, file in enumerate(files)), spider="sitemaps")
    read = ["named1", "named2", "unnamed1", "unnamed2", "inner", "beside", "folder"]
    assert crawl(project) == sorted(
        [*map(page, read), *documents, *feeds, *missing, *mixed, *pages]
    )
    assert sum(path.startswith("/law") for path in site.paths()) == 3
    assert project.sql("SELECT url FROM sources WHERE last_detail IS NOT NULL") == []
    assert project.count("parts WHERE last_error IS NOT NULL") == 0

    site.url("/sitemap-2.xml", urlset(page("named3")))
    site.url("/posts1.xml", urlset(page("unnamed3")))
    assert crawl(project) == [page("named3"), page("unnamed3")]
