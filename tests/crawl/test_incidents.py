"""Many sources that fail together are not blamed, and one that fails by itself still is."""

import itertools
import json
import threading

import pytest

from tests.support.link import Link
from tests.support.project import eventually
from tests.support.web import hang, held_until, reply, rss

FEED = reply(rss(1))
CHARGED = "attempts WHERE error <> 'local'"


def parked(project):
    return {row.url for row in project.sql("SELECT url FROM sources WHERE status = 'parked'")}


@pytest.mark.parametrize("status", ["active", "new"])
def test_a_cdn_that_fails_costs_only_those_that_still_fail_alone(project, web, status):
    sites, errors = [web.site() for _ in range(40)], itertools.cycle([502, 522])
    behind = [(site, path) for site in sites[:36] for path in ("/a", "/b")]
    urls = [site.url(path, reply(status=next(errors))) for site, path in behind]
    refuses = web.closed_port()
    project.add(*urls, *(site.url("/a", FEED) for site in sites[36:]), refuses, status=status)

    for times in (1, 2):
        assert "sites failed together with http-5xx" in project.crawl().stderr
        assert parked(project) == {refuses}
        source = project.source(urls[0])
        assert (source.status, source.error_count, source.wait) == (status, 0, 300 * times)
        project.sql("UPDATE sources SET next_fetch_at = now() WHERE status <> 'parked'")

    shown = project.run("status", exits=1).stdout
    assert "feeds is in an incident: 72 sources on 36 sites failed together (http-5xx)" in shown
    assert "together with 71 other sources" in " ".join(project.run("why", urls[0]).stdout.split())

    for site, path in behind[12:]:
        site.url(path, FEED)
    project.crawl()
    assert parked(project) == {refuses, *urls[:12]}
    assert project.count("sources WHERE status = 'active'") == 64
    assert json.loads(project.run("status", "--json").stdout)["incidents"] == []


def test_sites_that_never_come_back_are_parked_in_the_end(project, web):
    urls = [web.url(reply(status=502)) for _ in range(6)]
    project.add(*urls, status="active", last_error="local", incident="http-5xx", incident_count=7)
    project.crawl(exits=1)
    assert parked(project) == set()
    project.make_due()
    project.crawl()
    assert parked(project) == set(urls)


def test_the_blame_is_taken_back_from_earlier_failures_and_other_workers(project, web):
    urls, page = [web.url(reply(status=502)) for _ in range(5)], web.url(reply(status=502))
    healthy = {"status": "active", "last_success_at": "2001-01-01"}
    project.add(*urls[:4], **healthy)
    project.add(page, spider="pages", **healthy)
    crawl = project.start("crawl", "feeds", "-a", "follow=true")
    eventually(lambda: len(parked(project)) == 4)
    project.crawl(spider="pages")
    assert page in parked(project)
    project.add(urls[4], **healthy)
    eventually(lambda: project.count("sources WHERE incident = 'http-5xx'") == 6)
    spared = "status = 'active' AND error_count = 0 AND next_fetch_at <= now() + interval '5 min'"
    assert project.count(f"sources WHERE {spared}") == 6
    eventually(lambda: "taken back from 5 sources" in crawl.log())


def test_a_full_link_lowers_the_concurrency_until_the_work_gets_through(project, web):
    body = rss(1).ljust(200_000)
    feed = Link(1_000_000).reply(body)
    slow_by_itself = web.url(Link(30_000).reply(body))
    project.add(slow_by_itself, *(web.url(feed) for _ in range(24)))
    done = project.crawl("-a", "limit=25", CRAWL_FETCH_TIMEOUT=3)
    assert "our own link is full" in done.stderr
    assert len(done.records) == 24
    assert parked(project) == {slow_by_itself}


def test_connections_that_were_swallowed_are_tried_again(project, web):
    def swallowed_once():
        calls = itertools.count()
        return lambda call: (hang if call.method == "GET" and not next(calls) else FEED)(call)

    # Sources are asked in their order, so these twenty are asked in one stretch of time.
    urls = [web.url(swallowed_once() if 10 <= number < 30 else FEED) for number in range(40)]
    hangs = web.url(hang)
    project.add(*urls[:20], hangs, *urls[20:])
    done = project.crawl(CRAWL_FETCH_TIMEOUT=2)
    assert "our network went silent" in done.stderr
    assert len(done.records) == 40
    assert parked(project) == {hangs}


def test_a_worker_that_met_a_silence_clears_one_that_could_not_see_it(project, web):
    healthy = {"status": "active", "last_success_at": "2001-01-01"}
    page = web.url(hang)
    project.add(page, spider="pages", **healthy)
    project.add(web.url("<p>Text"), spider="pages", **healthy)
    project.start("crawl", "pages", CRAWL_FETCH_TIMEOUT=1, ROBOTSTXT_OBEY=0).wait()
    assert parked(project) == {page}
    project.add(*(hanging := [web.url(hang) for _ in range(2)]), **healthy)
    # As if it had failed while they do.
    project.sql("UPDATE attempts SET attempted_at = now() + interval '3 s'")
    project.crawl(CRAWL_FETCH_TIMEOUT=1)
    assert parked(project) == set(hanging)
    assert project.source(page).incident == "timeout"


def test_a_witness_that_answers_late_convicts_nobody(project, web):
    over, site, witness = threading.Event(), web.site(), web.site()
    late = held_until(over, FEED)
    project.add(witness.url("/feed", late), status="active", next_fetch_at="2999-01-01")
    project.add(site.url("/feed", late))
    crawl = project.start("crawl", "feeds", CRAWL_FETCH_TIMEOUT=4)
    # One is asked while the fetch waits, and one after it has failed.
    eventually(lambda: len(witness.calls) == 2)
    over.set()
    assert crawl.wait() == 0
    assert (project.count(CHARGED), project.count("entries")) == (0, 1)
