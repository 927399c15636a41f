"""Metadata on its way to every output, and feeds that name a new address."""

import csv
import io
import json
from contextlib import closing

from tests.support.dashboard import Dashboard
from tests.support.project import Project, json_lines
from tests.support.web import redirect, reply, rss

ABOUT = {
    "description": "-1 <script> & more",
    "language": "en",
    "image": "https://example.org/show.png",
    "home_url": "https://example.org/",
}
EPISODE = {
    "categories": ["a,{b}", 'c"'],
    "image": "https://example.org/1.png",
    "duration": 3723,
    "episode": 0,
    "season": 2,
}


def podcast(*categories):
    return f"""<rss><channel><title>Show</title><link>https://example.org/</link>
        <description>-1 &lt;script> &amp; more</description><language>en</language>
        <itunes:image href="https://example.org/show.png"/>
        <item><guid>1</guid>{"".join(f"<category>{name}</category>" for name in categories)}
        <itunes:image href="https://example.org/1.png"/><itunes:duration>1:02:03</itunes:duration>
        <itunes:episode>0</itunes:episode><itunes:season>2</itunes:season></item></channel></rss>"""


def part_of(record, wanted):
    return {name: record[name] for name in wanted}


def test_metadata_reaches_every_output(project, web, tmp_path, new_database):
    site = web.site()
    url = site.url("/feed", podcast(*EPISODE["categories"]))
    project.add(url)
    old_csv = tmp_path / "old.csv"
    old_csv.write_text("id,first_seen,backfill\r\n")
    (record,) = project.crawl("-o", old_csv).records
    assert part_of(record, EPISODE) == EPISODE
    assert list(csv.reader(old_csv.read_text().splitlines()))[1][::2] == ["1", "true"]

    (row,) = csv.DictReader(io.StringIO(project.run("export", "entries", "--format", "csv").stdout))
    assert list(row) == list(record)
    assert list(row)[-7:] == ["first_seen", "backfill", *EPISODE]
    assert json.loads(row["categories"]) == EPISODE["categories"]
    probed = project.run("probe", url).stdout
    assert "duration: 3723; episode: 0" in probed
    assert "home_url: https://example.org/" in probed
    page = Dashboard(project).page(f"/sources/{project.source(url).id}")
    for shown in (ABOUT["description"], ABOUT["image"], "episode 0", "a,{b}"):
        assert shown in page.text_content()

    opml = project.run("export", "sources", "--format", "opml").stdout
    assert 'htmlUrl="https://example.org/"' in opml
    with closing(Project(tmp_path, new_database())) as other:
        other.run("add", "-", stdin=project.run("export", "sources", "--format", "csv").stdout)
        # An outline's title names a source that exists too.
        other.run("add", "-", stdin=opml.replace('"Show"', '"Mine"').replace('named="false"', ""))
        (source,) = json_lines(other.run("export", "sources").stdout)
        assert part_of(source, [*ABOUT, "url", "name"]) == ABOUT | {"url": url, "name": "Mine"}

    for categories, news in ((EPISODE["categories"][::-1], []), (["d"], [["d"]])):
        site.url("/feed", podcast(*categories))
        project.make_due()
        assert [each["categories"] for each in project.crawl().records] == news


def naming(url, *ids, **options):
    return rss(*ids, extra=f"<itunes:new-feed-url>{url}</itunes:new-feed-url>", **options)


def poll(project):
    project.make_due()
    return sorted(record["id"] for record in project.crawl().records)


def test_a_new_address_that_is_no_use_costs_nothing(project, web):
    site = web.site()
    targets = {
        "self": site.url("/self"),
        "back": site.url("/to-back", redirect(site.url("/back"), 301)),
        "loop": site.url("/b", naming(site.url("/c", naming(site.url("/loop"), "c")), "b")),
        "gone": site.url("/404", reply(status=404)),
        "dead": web.closed_port(),
        "page": site.url("/html", "<html>Welcome"),
        "empty": site.url("/none", rss()),
        "guarded": web.site("::1").url("/feed", rss("private")),
        "endless": site.url("/0"),
    }
    for n in range(9):
        site.url(f"/{n}", naming(site.url(f"/{n + 1}"), n))
    project.add(*(site.url(f"/{name}", naming(url, name)) for name, url in targets.items()))
    assert poll(project) == sorted(targets)
    assert project.count("sources WHERE status = 'active' AND fetch_url IS NULL") == len(targets)
    assert project.count("sources WHERE last_detail LIKE '%%new address%%'") == 6
    assert len(site.calls_to("/self")) == 1

    site.url("/404", rss("gone", "later"))
    assert poll(project) == ["later"]
    assert project.source(site.url("/gone")).fetch_url == targets["gone"]


def test_a_move_doubles_nothing_and_takes_no_secret_along(project, web):
    def dated(feed):
        return feed.replace("<item>", "<item><pubDate>2026-01-01</pubDate>")

    old, new = web.site(), web.site()
    url = old.url("/feed?token=1", dated(rss(1, 2, 3))).replace("://", "://me:secret@")
    project.run("add", url, "--header", "X-Key: secret")
    assert poll(project) == ["1", "2", "3"]

    # The new host has edited one entry, given one its own id and link, and lacks one.
    moved = dated(naming(new.url("/feed"), 1, 2, 3, 5, title="Moved"))
    moved = moved.replace("Entry 1", "Edited").replace(">2<", ">two<").replace("org/2", "net/two")
    new.url("/feed", moved)
    old.url("/feed?token=1", dated(naming(new.url("/via", redirect("/feed", 301)), 1, 2, 3, 4)))
    assert json.loads(project.run("probe", url, "--json").stdout)["moved_to"] == new.url("/feed")
    assert poll(project) == ["1", "2", "4", "5"]
    source = project.source(url)
    assert (source.fetch_url, source.title, source.discovered) == (new.url("/feed"), "Moved", False)
    assert poll(project) == []
    assert len(old.calls_to("/feed?token=1")) == 3
    assert {"authorization", "x-key"} <= old.calls[-1].headers.keys()
    assert not any(
        {"authorization", "x-key", "referer"} & call.headers.keys() for call in new.calls
    )

    # While the new address fails, the stale feed undoes nothing.
    new.url("/feed", reply(status=404))
    assert poll(project) == poll(project) == []
    assert (len(old.calls_to("/feed?token=1")), project.source(url).error_count) == (4, 2)
    new.url("/feed", moved)
    assert poll(project) == []
    assert project.count("entries") == 5
