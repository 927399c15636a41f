"""What one run takes, how it ends, and what is left when it is cut short."""

import os
import pty
import random
import signal
import threading
import time
from contextlib import suppress

import pytest

from tests.support.project import PATIENCE, eventually, json_lines
from tests.support.web import hang, held_until, rationed, reply, rss


def test_a_run_takes_what_was_due_at_its_start_once(project, web):
    site = web.site()
    project.add(site.url("/often", rss(1)), pinned=True, interval_seconds=1)
    due_again = (
        "sources WHERE pinned AND status = 'active' AND next_fetch_at < now() - '1 s'::interval"
    )
    project.add(web.url(held_until(lambda: project.count(due_again), reply(rss(1)))))
    project.add(site.url("/later", rss(1)), next_fetch_at="2999-01-01")
    project.add(site.url("/disabled", rss(1)), enabled=False)
    project.add(site.url("/another-spider", rss(1)), spider="other")
    project.crawl()
    assert [call.path for call in site.calls] == ["/often"]


def test_limit_takes_that_many_and_the_dead_get_their_share(project, web):
    site = web.site()
    project.add(*(site.url(f"/live{n}", rss(1)) for n in range(300)), status="active")
    project.add(
        *(site.url(f"/dead{n}") for n in range(50)), status="dead", next_fetch_at="2001-01-01"
    )
    project.add(site.url("/new", rss(1)))

    crawl = project.crawl("-a", "limit=100")

    kinds = [call.path.strip("/0123456789") for call in site.calls]
    assert (len(kinds), kinds.count("dead")) == (100, 5)
    assert "new" in kinds[:2]
    assert "Still due: 251 sources." in crawl.stderr
    assert project.count("sources WHERE lease_owner IS NOT NULL") == 0


def test_follow_takes_whatever_becomes_due(project, web):
    site = web.site()
    project.start("crawl", "feeds", "-a", "follow=true")
    eventually(lambda: project.count("workers"))
    project.add(site.url("/feed", rss(1)))
    eventually(lambda: project.count("entries") == 1)
    site.url("/feed", rss(2, 1))
    project.make_due()
    eventually(lambda: project.count("entries") == 2)
    assert len(site.calls) == 2


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_finishes_the_transfers_and_releases_the_rest(project, web, signal_number):
    site, signalled = web.site(), threading.Event()
    project.add(*(site.url(f"/{n}", held_until(signalled, reply(rss(n)))) for n in range(10)))
    crawl = project.start("crawl", "feeds", "-o", "out.jsonl", "-L", "INFO")
    eventually(lambda: len(site.calls) == 2)

    crawl.send_signal(signal_number)
    eventually(lambda: "Closing spider" in crawl.log())
    signalled.set()

    assert crawl.wait() == 0
    assert len(json_lines((project.folder / "out.jsonl").read_text())) == len(site.calls) == 2
    assert project.count("sources WHERE status = 'new' AND last_error IS NULL") == 8
    for held in ("sources WHERE lease_owner > 0", "sites WHERE lease_owner > 0"):
        assert project.count(held) == 0
    assert project.count("workers WHERE finished_at IS NULL") == 0
    assert "ERROR" not in crawl.log()


def test_kill_9_at_any_point_loses_and_doubles_nothing(project, web):
    sites = [web.site() for _ in range(10)]
    answers = threading.Semaphore(0)
    body = rationed(answers, reply(rss(*range(10)), headers={"ETag": "1"}, after=0.1))
    project.add(*(site.url(f"/{n}", body) for site in sites for n in range(40)))
    chance = random.Random(1)
    whole_or_untouched = """sources
        WHERE (SELECT count(*) FROM entries WHERE source_id = sources.id)
        <> CASE WHEN etag IS NULL AND status = 'new' THEN 0 ELSE 10 END"""
    leased = "sites WHERE lease_until > now()"

    for _ in range(2):
        stored = project.count("entries")
        answers.release(150)
        crawl = project.start("crawl", "feeds", CRAWL_LEASE=2, CRAWL_FETCH_TIMEOUT=600)
        eventually(lambda stored=stored: project.count("entries") > stored)
        time.sleep(chance.uniform(0, 0.2))
        crawl.kill()
        crawl.wait()
        assert project.count(whole_or_untouched) == 0
        eventually(lambda: not project.count(leased))

    assert project.count("entries") < 4000
    answers.release(1000)
    project.crawl()
    assert project.count("entries") == 4000
    assert project.count("sources WHERE status = 'active' AND lost_leases = 0") == 400


def test_a_dead_worker_costs_one_lease(project, web):
    site = web.site()
    url = site.url("/feed", hang)
    project.add(url)
    due_at = project.source(url).next_fetch_at
    crawl = project.start("crawl", "feeds")
    eventually(lambda: site.calls)
    crawl.kill()
    crawl.wait()
    site.url("/feed", rss(1))

    assert "Leased to another worker: 1 source, free in 2 min" in project.crawl().stderr
    assert project.source(url).next_fetch_at == due_at

    project.sql("UPDATE sources SET lease_until = now(); UPDATE sites SET lease_until = now()")
    assert len(project.crawl().records) == 1


def test_a_source_whose_leases_keep_expiring_rests_and_is_tried_again(project, web):
    site = web.site()
    url = site.url("/feed", rss(1))
    project.add(url, lease_owner=99, lease_until="2001-01-01", lost_leases=2)
    project.add(web.url(rss(1)))

    project.crawl()
    source = project.source(url)
    assert (source.last_error, source.error_count, source.trouble_count) == ("local", 0, 1)
    assert site.calls == []

    project.make_due()
    project.crawl()
    assert (project.source(url).status, project.source(url).lost_leases) == ("active", 0)


def test_a_lost_database_connection_loses_nothing(project, web):
    site, cut = web.site(), threading.Event()
    project.add(web.url(rss(1)), site.url("/feed", held_until(cut, reply(rss(2)))))
    crawl = project.start("crawl", "feeds", "-o", "-:jsonl")
    eventually(lambda: project.count("entries") == 1)

    project.sql("""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                   WHERE datname = current_database() AND application_name = 'revisit'""")
    cut.set()

    assert len(json_lines(crawl.communicate()[0])) == 2
    assert crawl.returncode == 0
    assert project.count("sources WHERE status = 'active'") == 2


def test_a_database_that_stays_away_fails_the_crawl(project, web, new_database):
    site, cut = web.site(), threading.Event()
    project.add(site.url("/feed", held_until(cut, reply(rss(1)))))
    name = project.sql("SELECT current_database()")[0][0]
    crawl = project.start("crawl", "feeds", "-o", "-:jsonl", CRAWL_LEASE=2)
    eventually(lambda: site.calls)

    project.database_url = new_database()
    project.sql(f"DROP DATABASE {name} WITH (FORCE)")
    cut.set()

    assert crawl.communicate()[0] == ""
    assert crawl.returncode == 1
    assert crawl.log().splitlines()[-1].startswith("revisit: cannot connect to PostgreSQL")
    assert "Traceback" not in crawl.log()


def test_a_row_that_the_database_refuses_costs_no_neighbour(project, web):
    project.sql("ALTER TABLE entries ADD CHECK (id <> 'poison')")
    gate = threading.Event()
    site = web.site()
    poisoned = site.url("/poisoned", held_until(gate, reply(rss(1, "poison"))))
    project.add(poisoned, *(site.url(f"/{n}", held_until(gate, reply(rss(1)))) for n in range(7)))
    crawl = project.start("crawl", "feeds", CONCURRENT_REQUESTS_PER_DOMAIN=8)
    eventually(lambda: len(site.calls) == 8)
    gate.set()

    assert crawl.wait() == 0
    assert project.count("sources WHERE status = 'active'") == project.count("entries") == 7
    source = project.source(poisoned)
    assert (source.last_error, source.error_count, source.body_hash) == ("local", 0, None)


def test_a_locked_row_delays_only_its_own_visit(project, web):
    site, locked = web.site(), threading.Event()
    urls = [site.url(f"/{n}", held_until(locked, reply(rss(1)))) for n in range(2)]
    project.add(*urls)
    crawl = project.start("crawl", "feeds")
    eventually(lambda: len(site.calls) == 2)
    with project.connect() as user, user.transaction():
        user.execute("UPDATE sources SET tags = '{edited}' WHERE url = %s", [urls[0]])
        locked.set()
        eventually(lambda: project.count("entries") == 1)
    assert crawl.wait() == 0
    assert (project.source(urls[0]).status, project.source(urls[0]).tags) == ("active", ["edited"])


def test_a_locked_table_is_waited_for_and_blames_nobody(project, web):
    project.add(*(web.url(rss(1)) for _ in range(4)))
    with project.connect() as user, user.transaction():
        user.execute("LOCK entries IN SHARE MODE")
        crawl = project.start("crawl", "feeds")
        eventually(lambda: "lock timeout; trying again" in crawl.log())
    assert crawl.wait() == 0
    assert project.count("sources WHERE status = 'active'") == project.count("entries") == 4


def test_the_output_has_each_record_while_the_crawl_runs(project, web):
    project.add(web.url(rss(1, 2)))
    project.start("crawl", "feeds", "-a", "follow=true", "-o", "out.jsonl")
    output = project.folder / "out.jsonl"
    eventually(lambda: output.exists() and output.read_text().count("\n") == 2)


@pytest.mark.parametrize("output", ["/dev/full:jsonl", "-:csv", "out%(typo)s.jsonl"])
def test_output_that_cannot_be_written_stops_the_crawl(project, web, output):
    site = web.site()
    project.add(*(site.url(f"/{n}", rss(1)) for n in range(50)))
    crawl = project.start("crawl", "feeds", "-o", output, DOWNLOAD_DELAY=0.5)
    crawl.stdout.close()
    assert crawl.wait() == 1
    assert "the output" in crawl.log().splitlines()[-1]
    assert "Traceback" not in crawl.log()
    assert project.count("entries") < 25


def test_a_terminal_gets_a_progress_line_that_is_gone_at_the_end(project, web):
    halfway = threading.Event()
    project.add(web.url(rss(1)), web.url(held_until(halfway, reply(rss(1)))))
    ours, theirs = pty.openpty()
    crawl = project.start("crawl", "feeds", stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
            if b"Fetched 1 of 2" in shown:
                halfway.set()
    os.close(ours)

    assert crawl.wait() == 0
    *progress, last = shown.decode().split("\r\x1b[K")
    assert "Fetched 1 of 2: 1 new record, 0 failed, 1 under way" in progress
    assert last.startswith("Fetched 2 sources in")


def test_a_crawl_that_closes_during_a_claim_says_why_and_keeps_no_site(project, web):
    answer = threading.Event()
    server = web.site()
    project.add(server.url("/feed", held_until(answer, reply(rss(1)))))
    closing = ("-s", "CLOSESPIDER_PAGECOUNT=1", "-s", "ROBOTSTXT_OBEY=0")
    crawl = project.start("crawl", "feeds", "-a", "follow=true", *closing)
    eventually(lambda: server.calls_to("/feed"))
    with project.connect() as rival, rival.transaction(force_rollback=True):
        rival.execute("INSERT INTO sites VALUES ('late.test')")
        project.add("http://late.test/", site="late.test")
        blocked = "pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"
        eventually(lambda: project.count(blocked, rival.info.backend_pid))
        answer.set()
        eventually(lambda: project.count("workers WHERE finished_at IS NOT NULL"))
    assert crawl.wait(PATIENCE) == 0
    why, totals, outlook = crawl.log().splitlines()
    assert (why, outlook) == ("CLOSESPIDER_PAGECOUNT stopped the crawl.", "Still due: 1 source.")
    assert totals.startswith("Fetched 1 source")
    assert project.count("sites WHERE lease_owner IS NOT NULL") == 0
