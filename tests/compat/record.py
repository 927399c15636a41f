"""Writes the folder v1 by running the first release: `python -m tests.compat.record`."""

import itertools
import json
import re
import shutil
import subprocess
from contextlib import closing

import psycopg
from psycopg.conninfo import make_conninfo

from crawler.store.embedded import EmbeddedServer
from tests.compat import sites as web
from tests.compat.release import COMMIT, EXPORTS, RECORDED, OldProject, restore, unpack
from tests.compat.surface import OBSERVERS
from tests.conftest import reachable_folder


def fill(project, sites):
    for spider, urls in web.SOURCES.items():
        project.run("add", *urls, "--spider", spider)
    project.run("add", web.FEED, "--tag", "news", "--every", "2h", "--timeout", "20s", "--exempt")
    for spider in web.SPIDERS:
        project.crawl(spider=spider)
    for name, arguments in EXPORTS.items():
        project.run("export", *arguments, "--cursor-file", RECORDED / f"{name}.cursor")

    project.run("add", web.DEAD)
    for _ in range(10):
        project.run("retry", web.DEAD)
        project.crawl()

    sites.publish(2)
    project.run("add", web.PARKED, web.RETRYING, web.THROTTLED)
    project.run("retry", "--status", "active")
    # With the usual interval, the absent id is still owed when the crawl ends.
    project.run("schedule", "--once", CRAWL_HEAD_INTERVAL=10)
    project.run("pause", web.PAUSED)
    project.run("add", web.url("later", "/404"))
    # The dump does not name the machine that made it.
    project.sql("UPDATE workers SET host = 'node1'")
    project.sql(r"UPDATE jobs SET node = regexp_replace(node, '\(.*\)', '(node1)')")


def save_exports(project):
    def save(name, *arguments):
        (RECORDED / name).write_text(project.run("export", *arguments).stdout, "utf-8")

    for name, arguments in EXPORTS.items():
        if len(arguments) == 1:
            save(f"{name}.jsonl", *arguments)
        cursor = shutil.copy(RECORDED / f"{name}.cursor", project.folder)
        save(f"{name}.after-cursor.jsonl", *arguments, "--cursor-file", cursor)
    save("sources.jsonl", "sources")
    save("entries.csv", "entries", "--format", "csv")


def save_dump(pg_dump, database_url):
    """As plain statements that any supported server takes, with no need for psql."""
    options = ["--inserts", "--no-owner", "--no-privileges", "--no-toast-compression"]
    dump = subprocess.check_output([pg_dump, *options, "--dbname", database_url], encoding="utf-8")
    dump = re.sub(r"(?m)^(--( .*)?|\\(un)?restrict .*|SET transaction_timeout .*)\n", "", dump)
    heading = f"-- Filled by commit {COMMIT}, and written by tests/compat/record.py.\n"
    (RECORDED / "database.sql").write_text(
        heading + re.sub(r";\n\n+", ";\n", dump).lstrip(), "utf-8"
    )


def save_surface(surface):
    def filled(members):
        lines = [""]
        for member in json.loads(members[0]):
            if len(lines[-1]) + len(member) > 88:
                lines.append("")
            lines[-1] += f" {json.dumps(member)},"
        return "[" + "\n     ".join(lines).strip(" ,\n") + "]"

    # A line for each member of a list would make thousands.
    text = re.sub(r"(?ms)\[$.*?^ +\]", filled, json.dumps(surface, indent=2))
    (RECORDED / "surface.json").write_text(text + "\n")


def main():
    numbers = itertools.count()

    def new_project(sites):
        name = f"v1_{next(numbers)}"
        with psycopg.connect(server.attach(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        database_url = make_conninfo(server.attach(), dbname=name)
        project = OldProject(folder / name, database_url, code, fresh=True)
        sites.introduce(project)
        return closing(project)

    with reachable_folder() as folder:
        code, server = unpack(folder / "code"), EmbeddedServer(folder / "data")
        shutil.rmtree(RECORDED, ignore_errors=True)
        RECORDED.mkdir()
        try:
            with closing(web.Sites(edition=1)) as sites, new_project(sites) as project:
                fill(project, sites)
                save_exports(project)
                save_dump(server.program("pg_dump"), project.database_url)
            surface = {}
            for observe in OBSERVERS:
                with closing(web.Sites(edition=2)) as sites, new_project(sites) as project:
                    restore(project.database_url)
                    surface |= observe(project, sites)
            save_surface(surface)
        finally:
            server.detach()


if __name__ == "__main__":
    main()
