"""`sources`, `status`, `retry`, `export` and `psql`."""

import json

import pytest

from tests.support.project import json_lines

SLOW, GONE, FINE = "http://a.slow.test/", "http://gone.test/", "http://fine.test/?a=1&b=2"
LATER = "2999-01-01"


@pytest.fixture
def project(project):
    project.run("add", SLOW, GONE, FINE)
    project.sql("UPDATE sources SET next_fetch_at = %s, last_fetched_at = now(), etag = 'e'", LATER)
    for url, changes in {
        SLOW: "status = 'parked', last_error = 'timeout', error_count = 1, tags = '{a,\"b,c\"}'",
        GONE: "status = 'dead', last_error = 'http-4xx', last_fetched_at = '2001-01-01'",
        FINE: "status = 'active', pinned = true, interval_seconds = 600, title = '=<Fine>'",
    }.items():
        project.sql(f"UPDATE sources SET {changes} WHERE url = %s", url)
    return project


@pytest.mark.parametrize(
    ("filters", "urls"),
    [
        ([], [SLOW, GONE, FINE]),
        (["--limit", "1"], [SLOW]),
        (["--status", "parked", "--status", "dead"], [SLOW, GONE]),
        (["--site", "www.slow.test", "--tag", "a", "--spider", "feeds"], [SLOW]),
        (["--error", "http-4xx", "--since", "1d"], []),
        (["--since", "1d"], [SLOW]),
        (["HTTP://GONE.test/"], [GONE]),
    ],
)
def test_filters(project, filters, urls):
    listed = json.loads(project.run("sources", "--json", *filters).stdout)
    assert [source["url"] for source in listed] == urls


def test_sources_as_a_table(project):
    header, row = project.run("sources", SLOW).stdout.splitlines()
    assert header.split()[:4] == ["URL", "SPIDER", "STATUS", "ERROR"]
    assert row.split()[:5] == [SLOW, "feeds", "parked", "timeout", "1"]


def test_status_counts(project):
    project.add("http://off.test/", enabled=False, next_fetch_at="2001-01-01")
    feeds = json.loads(project.run("status", "--json").stdout)["spiders"]["feeds"]
    assert feeds["sources"] == {
        "new": 0,
        "active": 1,
        "retrying": 0,
        "parked": 1,
        "dead": 1,
        "paused": 1,
    }
    assert (feeds["errors"], feeds["due"]) == ({"timeout": 1, "http-4xx": 1}, 0)
    assert feeds["next_due"] == "2999-01-01T00:00:00Z"


def test_retry_makes_due_and_changes_nothing_else(project):
    before = project.source(GONE)
    assert project.run("retry", "--error", "http-4xx").stdout.startswith("Due now: 1 source.")
    assert project.sql("SELECT url FROM sources WHERE next_fetch_at <= now()") == [(GONE,)]
    after = project.source(GONE)
    assert after.next_rule == "a retry was asked for"
    moved = {name: getattr(before, name) for name in ("next_fetch_at", "next_rule", "wait")}
    assert after._replace(**moved) == before


def test_retry_names_an_unknown_url_and_does_the_rest(project):
    assert "http://typo.test/ is not a source" in project.refuses(
        "retry", "http://typo.test/", FINE
    )
    assert project.count("sources WHERE next_fetch_at <= now()") == 1


@pytest.mark.parametrize("format_", ["jsonl", "csv", "opml"])
def test_exported_sources_can_be_added_elsewhere(project, new_database, format_):
    options = "url, tags" if format_ == "opml" else "url, tags, pinned, interval_seconds, exempt"
    query = f"SELECT {options} FROM sources ORDER BY id"
    expected, exported = project.sql(query), project.run("export", "sources", "--format", format_)
    project.database_url = new_database()
    project.run("add", "-", stdin=exported.stdout, CRAWL_DATABASE_URL=project.database_url)
    assert project.sql(query) == expected


def test_export_filters_and_ends_quietly_on_a_closed_pipe(project):
    project.sql("""INSERT INTO entries (source_id, key, digest, id, enclosures)
                   SELECT id, int4send(n), '', n, '[]'
                   FROM sources, generate_series(1, 2000) n""")
    entries = json_lines(project.run("export", "entries", "--tag", "a").stdout)
    assert (len(entries), {entry["source"] for entry in entries}) == (2000, {SLOW})

    for arguments in (["export", "entries"], ["export", "feeds", "--format", "csv"]):
        export = project.start(*arguments)
        export.stdout.readline()
        export.stdout.close()
        assert (export.wait(), export.log()) == (0, "")
