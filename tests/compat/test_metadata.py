"""Metadata and better readings are no news for the first release's entries. Edits are."""

from contextlib import closing
from html import escape

import pytest

from tests.compat.release import NoHistory, OldProject, unpack
from tests.support.project import Project, json_lines

BETTER = (
    f"<title>{escape('<b>New</b>: Vec<T>')}</title>",
    f"<link>https://blog.test/a/</link><description>{escape('<img src=deck.jpg>')}</description>",
    f"<description>{escape('<iframe src=https://v.test/embed/1></iframe>')}</description>",
    "<title>Tagged</title><category>a</category><itunes:duration>5</itunes:duration>",
)


def feed(author="Ann", late="", tag="1"):
    items = [
        *(f"<guid>same-{n}</guid>{inside}" for n, inside in enumerate(BETTER)),
        *(f"<guid>edited-{n}</guid><author>{author}</author>{x}" for n, x in enumerate(BETTER)),
        # Their ids are digests of what now reads differently.
        f"<pubDate>2026-01-01</pubDate>{BETTER[0]}",
        f"<pubDate>2026-01-02</pubDate>{BETTER[2]}",
        f"<pubDate>2026-01-03</pubDate>{BETTER[0]}<author>{author}</author>",
        f"<guid>bare</guid>{late}",
    ]
    inside = "".join(f"<item>{item}</item>" for item in items)
    body = f"<rss><channel><language>en</language>{inside}</channel></rss>"

    def handler(call):
        is_known = call.headers.get("if-none-match") == tag
        call.reply(b"" if is_known else body, 304 if is_known else 200, {"ETag": tag})

    return handler


def poll(project):
    project.make_due()
    return project.crawl().records


def from_cursor(project):
    return json_lines(project.run("export", "entries", "--cursor-file", "cursor").stdout)


def test_filling_in_is_no_news(tmp_path, new_database, web):
    try:
        code = unpack(tmp_path / "release")
    except NoHistory as error:
        pytest.skip(str(error))
    site, database = web.site(), new_database("")
    stuck, edited = site.url("/stuck", feed()), site.url("/edited", feed())
    with (
        closing(OldProject(tmp_path / "old", database, code)) as old,
        closing(Project(tmp_path, database)) as project,
    ):
        old.run("sources")
        old.add(stuck, edited)
        assert len(poll(old)) == 24
        assert [each["categories"] for each in from_cursor(project)] == [[]] * 24

        # An empty answer does not use up the second reading.
        site.url("/edited", "<rss><channel/></rss>")
        assert poll(project) == []
        site.url("/edited", feed("Bob", tag="2"))
        news = poll(project)
        assert [(each["source"], each["author"]) for each in news] == [(edited, "Bob")] * 5
        assert {each["id"] for each in from_cursor(project)} == {each["id"] for each in news}
        assert project.count("entries") == project.count("entries WHERE categories NOTNULL") == 24
        gains = {
            "title = 'New: Vec<T>'": 8,
            "summary LIKE '%%blog.test/a/deck.jpg%%'": 4,
            "summary LIKE '%%v.test/embed/1%%'": 6,
            "categories = '{a}' AND duration = 5": 4,
        }
        assert {gain: project.count(f"entries WHERE {gain}") for gain in gains} == gains
        assert project.source(stuck).language == "en"

        site.url("/stuck", feed(late="<itunes:season>1</itunes:season>", tag="2"))
        assert [(each["id"], each["season"]) for each in poll(project)] == [("bare", 1)]

        # Nor does the old build take metadata for a change.
        project.sql("UPDATE sources SET etag = NULL, body_hash = NULL")
        assert not {"same-3", "edited-3", "bare"} & {each["id"] for each in poll(old)}
