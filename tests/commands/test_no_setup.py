"""The commands with no database set up."""

import os
import signal
import threading

import pytest

from tests.support.project import eventually, json_lines
from tests.support.web import held_until, reply, rss


@pytest.fixture
def project(project, data_dir):
    del project.environment["CRAWL_DATABASE_URL"]
    project.environment["CRAWL_DATA_DIR"] = str(data_dir)
    return project


def server_files(data_dir):
    return list(data_dir.rglob("postmaster.pid"))


def test_first_commands_share_a_server_that_stops_after_them(project, web, data_dir):
    commands = [project.start("crawl", "feeds", "-a", f"add={web.url(rss(1))}") for _ in range(3)]
    assert [command.wait() for command in commands] == [0, 0, 0]
    assert project.run("psql", "-Atc", "SELECT count(*) FROM entries").stdout == "3\n"
    assert server_files(data_dir) == []


def test_a_crawl_outlives_kill_9_of_its_server(project, web, data_dir):
    site, killed = web.site(), threading.Event()
    url = site.url("/feed", held_until(killed, reply(rss(1))))
    crawl = project.start("crawl", "feeds", "-a", f"add={url}", "-o", "-:jsonl")
    eventually(lambda: site.calls)

    (pid_file,) = server_files(data_dir)
    os.kill(int(pid_file.read_text().split()[0]), signal.SIGKILL)
    killed.set()

    exported = json_lines(crawl.communicate()[0])
    assert (crawl.returncode, len(exported)) == (0, 1)
    assert json_lines(project.run("export", "entries").stdout) == exported


def test_the_demo_stores_parks_and_leaves_the_user_s_data_alone(project, data_dir):
    shown = project.run("demo").stdout
    assert "**Regatta** this weekend" in shown
    assert "3 ok, 7 failed. Stored 4 new records" in shown
    assert "timeout: 2 sources, parked, next try in 30 days" in shown
    assert "4 ok (2 unchanged), 0 failed. Stored 2 new records" in shown
    assert "1 ok (1 incomplete), 0 failed. Stored 2 new records" in shown
    assert "robots-denied: 1 source" in shown
    assert '"text": "A crossing costs 5.00."' in shown
    assert '"text": "The harbour office confirmed it' in shown
    assert not data_dir.exists()
