"""Connections that go silent or lose an answer, rows that are locked, and a server that is away."""

import shlex
import signal
import threading
from contextlib import closing

import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.support import database_proxy as faults
from tests.support.comment_services import ALL, HackerNews, Reddit
from tests.support.database_proxy import (
    COMMIT,
    COPY_DATA,
    HANDSHAKE,
    LOSE_ANSWER,
    NO_ANSWER,
    RESET_CLIENT,
    SILENCE,
)
from tests.support.project import PATIENCE, eventually, json_lines
from tests.support.sitemaps import index, urlset
from tests.support.web import held_until, reply, rss

TABLES = {"feeds": "entries", "sitemaps": "urls", "comments": "comments"}
FOLLOW = ("crawl", "feeds", "-a", "follow=true")
# A silence is then noticed after 2 s.
QUICK = {"CRAWL_LEASE": 12}
# Pieces of statements.
CLAIM, RENEWAL, REGISTER = b"AS before", b"SET lease_until = now() +", b"INSERT INTO workers"
OPEN_TRANSACTIONS = """pg_stat_activity WHERE datname = current_database()
                       AND application_name = 'revisit' AND xact_start IS NOT NULL"""


@pytest.fixture
def proxy(project):
    with closing(faults.DatabaseProxy(project.database_url)) as proxy:
        project.environment["CRAWL_DATABASE_URL"] = proxy.url
        yield proxy


@pytest.fixture
def reddit(project):
    with closing(Reddit()) as reddit, closing(HackerNews()) as hackernews:
        project.environment |= reddit.settings | hackernews.settings
        project.environment["CRAWL_HEAD_INTERVAL"] = "0.05"
        yield reddit


@pytest.fixture
def spider(request, project, web):
    """Its sources have 60 records."""
    if request.param == "comments":
        request.getfixturevalue("reddit").post(60)
        project.add(ALL, spider="comments")
    elif request.param == "feeds":
        project.add(*(web.url(rss(*range(20))) for _ in range(3)))
    else:
        project.add(*(sitemap(web.site(), 3, 10) for _ in range(2)), spider="sitemaps")
    return request.param


def sitemap(site, files, urls, wrap=lambda handler: handler, padding=""):
    bodies = [urlset(*(site.url(f"/{n}/{m}") for m in range(urls))) + padding for n in range(files)]
    children = [site.url(f"/{n}.xml", wrap(reply(body))) for n, body in enumerate(bodies)]
    return site.url("/index.xml", index(*children))


def keys(records):
    return sorted((each["source"], each.get("id") or each["url"]) for each in records)


def assert_whole(project, spider, records, count=60):
    assert len(records) == len(set(keys(records))) == project.count(TABLES[spider]) == count
    sound = "sources WHERE status = 'active' AND lease_owner IS NULL AND lost_leases = 0"
    assert project.count(sound) == project.count("sources") == project.count("attempts")
    assert project.count("workers WHERE finished_at IS NULL") == 0
    assert project.count(OPEN_TRANSACTIONS) == 0


def assert_calm(log):
    assert not any(noise in log for noise in ("Traceback", "ERROR", "psycopg")), log


def run_advice(project, log):
    command = next(line for line in reversed(log.splitlines()) if "get them: " in line)
    return json_lines(project.run(*shlex.split(command.partition("get them: ")[2])[1:]).stdout)


@pytest.mark.parametrize("spider", ["sitemaps"], indirect=True)
def test_with_default_settings_all_connections_go_silent_in_a_copy(project, proxy, spider):
    fault = proxy.at(COPY_DATA, SILENCE, then=proxy.silence_all)
    crawl = project.start("crawl", spider, "-o", "-:jsonl")
    assert fault.struck.wait(PATIENCE)
    assert project.count("pg_locks WHERE objid = hashtext('revisit changes')::oid")
    assert_whole(project, spider, json_lines(crawl.communicate(timeout=60)[0]))
    assert crawl.returncode == 0
    assert "the connection went silent; trying again" in crawl.log()
    assert_calm(crawl.log())


@pytest.mark.parametrize("spider", TABLES, indirect=True)
def test_commits_that_go_silent_break_or_lose_their_answer(project, proxy, spider):
    """The first commit fails twice, and is then made with no word of it."""
    planned = [
        proxy.at(COPY_DATA, SILENCE),
        proxy.at(COMMIT, RESET_CLIENT, after=COPY_DATA),
        proxy.at(COMMIT, LOSE_ANSWER, after=COPY_DATA),
    ]
    done = project.crawl(spider=spider, **QUICK)
    assert all(fault.struck.is_set() for fault in planned)
    assert_whole(project, spider, done.records)
    assert "Stored 60 new records" in done.stderr
    assert_calm(done.stderr)


@pytest.mark.parametrize("spider", ["feeds"], indirect=True)
@pytest.mark.parametrize(
    "plan",
    [
        [(HANDSHAKE, SILENCE, b""), (b"SET TIME ZONE", SILENCE, b"")],
        [(COMMIT, LOSE_ANSWER, REGISTER), (COMMIT, LOSE_ANSWER, CLAIM)],
        [(CLAIM, NO_ANSWER, b""), (COMMIT, NO_ANSWER, COPY_DATA)],
        [(b"INSERT INTO heartbeats", SILENCE, b""), (b"WITH released", SILENCE, b"")],
    ],
    ids=["connecting", "start-up and claim", "claim and commit", "last heartbeat and release"],
)
def test_any_other_step_of_a_run(project, proxy, spider, plan):
    planned = [proxy.at(trigger, action, after=after) for trigger, action, after in plan]
    url = make_conninfo(proxy.url, connect_timeout=2)
    done = project.crawl(CRAWL_DATABASE_URL=url, **QUICK)
    assert all(fault.struck.is_set() for fault in planned)
    assert_whole(project, spider, done.records)
    assert_calm(done.stderr)


def test_a_silent_renewal_is_made_good_before_the_lease_ends(project, proxy, web):
    answer = threading.Event()
    project.add(url := web.url(held_until(answer, reply(rss(1)))))
    fault = proxy.at(RENEWAL, SILENCE)
    crawl = project.start("crawl", "feeds", CRAWL_FETCH_TIMEOUT=600, **QUICK)
    assert fault.struck.wait(PATIENCE)
    first = project.source(url).lease_until
    eventually(lambda: project.source(url).lease_until > first)
    assert (project.source(url).lease_until - first).total_seconds() < QUICK["CRAWL_LEASE"]
    answer.set()
    assert crawl.wait(PATIENCE) == 0


@pytest.mark.parametrize("slow", ["server", "link"])
def test_a_commit_that_is_only_slow_is_not_cut(project, proxy, web, slow):
    project.add(web.url(rss(*range(40), text="word " * 2000)))
    if slow == "link":
        proxy.bytes_per_second = 120_000
    else:
        project.sql("""
            CREATE FUNCTION nap() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(3); RETURN NULL; END';
            CREATE TRIGGER nap AFTER INSERT ON entries EXECUTE FUNCTION nap()""")
    done = project.crawl(**QUICK)
    assert len(done.records) == 40
    assert "trying again" not in done.stderr


@pytest.mark.parametrize("spider", ["feeds"], indirect=True)
@pytest.mark.parametrize("ending", ["gives up", "a signal", "two signals"])
def test_a_commit_that_stays_in_doubt_is_owned_up_to(project, proxy, spider, ending):
    action = NO_ANSWER if ending == "two signals" else LOSE_ANSWER
    fault = proxy.at(COMMIT, action, after=COPY_DATA, then=proxy.refuse)
    lease = 1 if ending == "gives up" else 120
    crawl = project.start("crawl", "feeds", "-o", "-:jsonl", "-L", "INFO", CRAWL_LEASE=lease)
    assert fault.struck.wait(PATIENCE)
    if ending != "gives up":
        crawl.terminate()
    if ending == "two signals":
        eventually(lambda: "Closing spider" in crawl.log())
        crawl.terminate()
    assert crawl.communicate(timeout=PATIENCE)[0] == ""
    assert crawl.returncode == (130 if ending == "two signals" else 1)
    stored = project.count("entries")
    assert f"so {stored} records may be stored and missing from the output" in crawl.log()
    proxy.accept()
    assert len(run_advice(project, crawl.log())) == stored


@pytest.mark.parametrize("lock", ["UPDATE sources SET tags = '{a}'", "DELETE FROM sources"])
def test_a_locked_sitemap_holds_up_no_other(project, web, lock):
    """Two of its files would fill Scrapy's scraper slot. Renewals and pruning run meanwhile."""
    is_locked, site = threading.Event(), web.site()
    locked = sitemap(site, 8, 5, lambda each: held_until(is_locked, each), padding=" " * 50_000)

    def later(handler):
        return held_until(lambda: is_locked.is_set() and site.calls_to("/1.xml"), handler)

    project.add(locked, *(sitemap(web.site(), 4, 5, later) for _ in range(4)), spider="sitemaps")
    small = ("-s", "SCRAPER_SLOT_MAX_ACTIVE_SIZE=100000", "-a", "limit=5")
    settings = {"CRAWL_FETCH_TIMEOUT": 600, "CRAWL_LEASE": 20}
    crawl = project.start("crawl", "sitemaps", "-o", "-:jsonl", *small, **settings)
    eventually(lambda: site.calls_to("/0.xml"))
    with project.connect() as user, user.transaction(force_rollback=True):
        user.execute(f"{lock} WHERE url = %s", [locked])
        is_locked.set()
        eventually(lambda: project.count("sources WHERE status = 'active'") == 4)
        eventually(lambda: "keeps its row locked" in crawl.log())
        assert project.count("urls") == 80
    assert_whole(project, "sitemaps", json_lines(crawl.communicate(timeout=PATIENCE)[0]), 120)
    assert crawl.returncode == 0
    assert "trying again" not in crawl.log()


@pytest.mark.parametrize("in_time", [True, False])
def test_a_locked_feed_leaves_its_site_to_its_neighbours(project, web, in_time):
    is_locked, site = threading.Event(), web.site()
    project.add(locked := site.url("/locked", held_until(is_locked, reply(rss(1)))))
    settings = {"CRAWL_FETCH_TIMEOUT": 600, "CRAWL_LEASE": 120 if in_time else 3}
    crawl = project.start("crawl", "feeds", "-o", "-:jsonl", **settings)
    eventually(lambda: site.calls)
    with project.connect() as user, user.transaction():
        user.execute("SELECT FROM sources WHERE url = %s FOR UPDATE", [locked])
        is_locked.set()
        eventually(lambda: "keeps its row locked" in crawl.log())
        project.add(site.url("/other", rss(1)), next_fetch_at="2000-01-01")
        eventually(lambda: project.count("entries") == 1)
        if not in_time:
            assert crawl.wait(PATIENCE) == 1
            assert "their sources are still due" in crawl.log()
            return
    assert_whole(project, "feeds", json_lines(crawl.communicate(timeout=PATIENCE)[0]), 2)
    assert crawl.returncode == 0


def test_a_locked_stream_holds_up_no_other(project, reddit):
    project.add(ALL, "https://www.reddit.com/r/python", spider="comments")
    reddit.post(10)
    crawl = project.start("crawl", "comments", "-a", "follow=true", "-o", "-:jsonl")
    eventually(lambda: project.count("comments") == 20)
    with project.connect() as user, user.transaction():
        user.execute("UPDATE sources SET tags = '{a}' WHERE url = %s", [ALL])
        reddit.post(10)
        eventually(lambda: project.count("comments") == 30)
    eventually(lambda: project.count("comments") == 40)
    crawl.terminate()
    exported = keys(json_lines(crawl.communicate(timeout=PATIENCE)[0]))
    assert (crawl.returncode, len(exported), len(set(exported))) == (0, 40, 40)


def test_a_follow_worker_waits_for_a_server_that_is_down_and_then_starting(project, proxy, web):
    project.add(web.url(rss(1)))
    proxy.refuse()
    crawl = project.start(*FOLLOW)
    eventually(lambda: "trying again" in crawl.log())
    for answer in (faults.STARTING, faults.STARTING_IN_GERMAN, faults.FULL):
        tries = proxy.connections
        proxy.accept(answer)
        eventually(lambda tries=tries: proxy.connections > tries)
    proxy.accept()
    eventually(lambda: project.count("entries"))
    assert crawl.log().count("trying again") == 1


def test_schedule_waits_for_a_server_that_is_starting(project, proxy, web):
    proxy.accept(faults.STARTING)
    service = project.start("schedule", "--scrapyd", web.closed_port().removesuffix("/feed"))
    eventually(lambda: proxy.connections > 1)
    fault = proxy.at(b"a build with its spider", LOSE_ANSWER)
    proxy.accept()
    assert fault.struck.wait(PATIENCE)
    eventually(lambda: project.count("sweep"))
    assert service.log().count("starting up; trying again") == 1


@pytest.mark.parametrize("command", [FOLLOW, ("schedule",)], ids=["follow", "schedule"])
def test_a_signal_ends_the_wait_even_while_connecting(project, proxy, command):
    proxy.refuse()
    process = project.start(
        *command, CRAWL_DATABASE_URL=make_conninfo(proxy.url, connect_timeout=600)
    )
    eventually(lambda: "trying again" in process.log())
    fault = proxy.at(HANDSHAKE, SILENCE)
    proxy.accept()
    assert fault.struck.wait(PATIENCE)
    process.send_signal(signal.SIGTERM)
    assert process.wait(PATIENCE) == 0
    assert_calm(process.log())


@pytest.mark.parametrize("command", [FOLLOW, ("schedule",)], ids=["follow", "schedule"])
def test_what_waiting_cannot_mend_fails_at_once(project, proxy, command):
    missing = make_conninfo(proxy.url, dbname="missing")
    assert '"missing" does not exist' in project.refuses(*command, CRAWL_DATABASE_URL=missing)
    proxy.accept(faults.WRONG_PASSWORD)
    assert "password authentication failed" in project.refuses(*command)


@pytest.mark.parametrize("spider", ["feeds"], indirect=True)
def test_an_ordinary_role_ends_its_own_abandoned_session(project, proxy, spider):
    role = conninfo_to_dict(proxy.url)["dbname"]
    project.sql(f"""
        CREATE ROLE {role}_owner; CREATE ROLE {role} LOGIN IN ROLE {role}_owner;
        ALTER ROLE {role} SET role = {role}_owner;
        GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}_owner;
        GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO {role}_owner""")
    fault = proxy.at(COMMIT, RESET_CLIENT, after=COPY_DATA)
    done = project.crawl(CRAWL_DATABASE_URL=make_conninfo(proxy.url, user=role))
    assert fault.struck.is_set()
    assert_whole(project, spider, done.records)
