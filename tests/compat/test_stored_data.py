"""A database that the first release filled opens whole, and an upgrade is no news."""

import csv
import io
import shutil

from tests.compat.release import EXPORTS, RECORDED
from tests.compat.sites import FIRST_HN_ID, FIRST_REDDIT_ID, SPIDERS
from tests.support.project import PATIENCE, json_lines

KINDS = ("entries", "urls", "pages", "comments", "releases")


def recorded(name):
    return json_lines((RECORDED / name).read_text("utf-8"))


def assert_same(records, old_records):
    """In any order, and in the fields that the first release had."""

    def in_order(records):
        return sorted(records, key=lambda each: [str(each.get(n)) for n in ("source", "id", "url")])

    assert old_records
    assert len(records) == len(old_records)
    for record, old in zip(in_order(records), in_order(old_records), strict=True):
        assert {name: record[name] for name in old if name in record} == old


def together(project, commands):
    """Runs them at once, and gives the JSON lines that each wrote."""
    processes = {name: project.start(*arguments) for name, arguments in commands.items()}
    written = {}
    for name, process in processes.items():
        output, _ = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0, process.log()
        written[name] = json_lines(output)
    return written


def export_from_cursors(project):
    """The first call goes on from the first release's files."""
    commands = {}
    for name, arguments in EXPORTS.items():
        if not (cursor := project.folder / f"{name}.cursor").exists():
            shutil.copy(RECORDED / cursor.name, cursor)
        commands[name] = ["export", *arguments, "--cursor-file", cursor]
    return together(project, commands)


def poll(project):
    """What the crawls call news. Streams read their comments again."""
    project.run("retry", "--status", "active")
    project.sql("UPDATE streams SET cursor = %s WHERE name = 'reddit/all'", FIRST_REDDIT_ID)
    project.sql("UPDATE streams SET cursor = %s WHERE name = 'hackernews'", FIRST_HN_ID)
    began = project.sql("SELECT now()")[0].now
    crawls = together(project, {name: ["crawl", name, "-o", "-:jsonl"] for name in SPIDERS})
    unread = "enabled AND last_success_at < %s"
    assert project.sql(f"SELECT url, last_detail FROM sources WHERE {unread}", began) == []
    return [record for records in crawls.values() for record in records]


def test_the_dump_has_every_table_and_status(upgraded):
    tables = upgraded.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    assert len(tables) == 19
    assert [name for (name,) in tables if not upgraded.count(name)] == []
    statuses = {row.status for row in upgraded.sql("SELECT status FROM sources")}
    assert statuses == {"new", "active", "retrying", "parked", "dead"}
    assert upgraded.count("sources WHERE NOT enabled")
    assert {row.mode for row in upgraded.sql("SELECT mode FROM streams")} == {"ids", "listing"}
    assert upgraded.count("revisit_migrations") == 4


def test_migrating_keeps_every_value(upgraded):
    def rows(table, columns):
        return upgraded.sql(f"SELECT ROW({columns})::text FROM {table} ORDER BY 1")

    tables = upgraded.sql(
        """SELECT table_name, string_agg(quote_ident(column_name), ', ')
           FROM information_schema.columns
           WHERE table_schema = 'public' AND table_name <> 'revisit_migrations' GROUP BY 1"""
    )
    before = {table: rows(table, columns) for table, columns in tables}
    upgraded.run("sources")
    assert upgraded.count("revisit_migrations WHERE checksum IS NOT NULL") > 4
    assert {table: rows(table, columns) for table, columns in tables} == before


def test_exports_give_the_same_records(upgraded):
    exports = together(upgraded, {name: ["export", name] for name in (*KINDS, "sources")})
    for name, records in exports.items():
        assert_same(records, recorded(f"{name}.jsonl"))

    text = upgraded.run("export", "entries", "--format", "csv").stdout
    old_text = (RECORDED / "entries.csv").read_text("utf-8")
    assert_same(*(list(csv.DictReader(io.StringIO(each))) for each in (text, old_text)))


def test_cursor_files_go_on_and_only_what_is_new_is_news(upgraded, sites):
    for name, records in export_from_cursors(upgraded).items():
        assert_same(records, recorded(f"{name}.after-cursor.jsonl"))

    # Validators are dropped once the last full read is old, as the dump's will be.
    upgraded.sql("UPDATE sources SET read_at = now() WHERE read_at IS NOT NULL")
    assert poll(upgraded) == []
    assert "if-none-match" in sites.server.calls_to("/feed")[-1].headers
    assert sites.reddit.asked[FIRST_REDDIT_ID + 1]
    assert sites.hackernews.asked[FIRST_HN_ID + 1]

    upgraded.sql("UPDATE sources SET etag = NULL, last_modified = NULL, body_hash = NULL")
    upgraded.sql(
        "UPDATE parts SET etag = NULL, last_modified = NULL, body_hash = NULL, revision = NULL"
    )
    sites.server.calls.clear()
    assert poll(upgraded) == []
    assert {"/feed", "/old.xml.gz", "/gb2312.html", "/releases.json"} <= set(sites.server.paths())
    assert not any("if-none-match" in call.headers for call in sites.server.calls)

    # Whatever the two polls wrote as a change would be here too.
    sites.publish(3)
    news = poll(upgraded)
    exported = export_from_cursors(upgraded)
    counts = {name: len(records) for name, records in exported.items()}
    assert counts == dict.fromkeys(EXPORTS, 1) | {"comments": 3}, exported
    assert len(news) == 7
    assert [(each["id"], each["backfill"]) for each in exported["entries"]] == [
        ("edition-3", False)
    ]
