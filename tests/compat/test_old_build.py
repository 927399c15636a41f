"""The first release keeps running on a database that today's code has migrated."""

import json
import subprocess
import sys
from contextlib import closing

import pytest

from tests.compat.release import RECORDED, NoHistory, OldProject, unpack
from tests.compat.sites import ALL, FEED, PAGE, PARKED, SITEMAP, SPIDERS
from tests.support.project import PATIENCE, json_lines


@pytest.fixture
def old(project, sites, tmp_path):
    try:
        code = unpack(tmp_path / "code")
    except NoHistory as error:
        pytest.skip(str(error))
    with closing(OldProject(tmp_path / "old", project.database_url, code)) as old:
        sites.introduce(old)
        yield old


def test_it_crawls_exports_and_reports(project, old, sites):
    sites.introduce(project)
    project.crawl("-a", f"add={FEED}")
    project.run("retry", FEED)
    sites.publish(3)

    added = {"feeds": PARKED, "sitemaps": SITEMAP, "pages": PAGE, "comments": ALL}
    crawls = []
    for spider in SPIDERS:
        adding = ["-a", f"add={added[spider]}"] if spider in added else []
        crawls.append(old.start("crawl", spider, *adding, "-o", "-:jsonl", "-L", "INFO"))
    for crawl in crawls:
        records, _ = crawl.communicate(timeout=PATIENCE)
        assert crawl.returncode == 0, crawl.log()
        assert records, crawl.log()
        assert "crawler.worker.Worker" in crawl.log(), "this is not the old build"
    assert old.count("workers WHERE finished_at IS NULL") == 0
    assert old.source(PARKED).status == "parked"

    status = json.loads(old.run("status", "--json").stdout)
    assert {name: status["spiders"][name]["sources"]["active"] for name in SPIDERS} == (
        dict.fromkeys(SPIDERS, 1)
    )
    old_entries, entries = (
        {each["id"]: each for each in json_lines(done.stdout)}
        for done in (
            old.run("export", "entries", "--cursor-file", "cursor"),
            project.run("export", "entries"),
        )
    )
    assert {"edition-2", "edition-3"} <= old_entries.keys() == entries.keys()
    for id_, entry in old_entries.items():
        assert entry.items() <= entries[id_].items()


def test_its_dispatcher_finds_every_spider(project, old):
    """Its statement has an alias that a new column of `sources` could capture."""
    for spider in "abc":
        project.add("https://example.org/", spider=spider)
    code = """if True:
        import os, psycopg
        from crawler.store.fleet import spiders_with_sources
        print(*spiders_with_sources(psycopg.connect(os.environ["CRAWL_DATABASE_URL"])))"""
    found = subprocess.check_output(
        [sys.executable, "-c", code], cwd=old.folder, env=old.environment, text=True
    )
    assert found == "a b c\n"


def test_its_inserts_need_none_of_the_new_columns(project):
    """This covers the tables that only its dispatcher writes, too."""
    old_tables = json.loads((RECORDED / "surface.json").read_text())["tables"]
    required = project.sql(
        """SELECT table_name, column_name || ' ' || udt_name FROM information_schema.columns
           WHERE table_name = ANY (%s) AND table_schema = 'public' AND is_nullable = 'NO'
             AND column_default IS NULL AND is_identity = 'NO' AND is_generated = 'NEVER'""",
        list(old_tables),
    )
    assert required
    assert [(table, column) for table, column in required if column not in old_tables[table]] == []
