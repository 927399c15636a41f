"""`probe`, `why`, `pause` and `resume` on a stream."""

import json
from contextlib import closing

from tests.support.comment_services import ALL, HN
from tests.support.project import eventually
from tests.support.proxies import ProxyPrograms
from tests.support.streams import await_all, begin, follow, stop


def test_a_probe_reads_one_listing(project, reddit, hackernews):
    reddit.post(7)
    found = json.loads(project.run("probe", ALL, "--spider", "comments", "--json").stdout)
    assert (found["ok"], found["records"], found["would_follow"]) == (True, 7, None)
    project.add(HN, spider="comments")
    hackernews.post(3)
    assert "Parsed 3 records" in project.run("probe", HN).stdout
    assert project.count("comments") + project.count("streams") == 0


def test_a_stream_is_read_through_the_proxy(project, hackernews, tmp_path):
    hackernews.post(3)
    with closing(ProxyPrograms(tmp_path)) as proxies:
        probe = ("probe", HN, "--spider", "comments")
        assert "Parsed 3 records" in project.run(*probe, CRAWL_PROXY=proxies.http).stdout
    assert "local: the proxy" in project.run(*probe, CRAWL_PROXY=proxies.http, exits=1).stdout


def test_a_pause_stops_the_reader_and_a_resume_loses_nothing(project, reddit):
    begin(project, reddit, ALL)
    reading = follow(project, CRAWL_HEARTBEAT_INTERVAL=1)
    eventually(lambda: project.count("sources WHERE lease_owner IS NOT NULL"))
    assert "It is being read by the comments worker" in project.run("why", ALL).stdout

    project.run("pause", ALL)
    eventually(lambda: "no longer ours" in reading.log())
    polls, beats = reddit.polls, project.count("heartbeats")
    reddit.post(150)
    eventually(lambda: project.count("heartbeats") >= beats + 2)
    assert (reddit.polls, project.count("comments")) == (polls, 100)

    project.run("resume", ALL)
    await_all(project, reddit)
    assert project.count("gaps") == 0
    stop(reading)


def test_a_spider_whose_stream_for_raises_costs_that_stream_alone(project, hackernews):
    project.write_spider("""
        from spiders import comments

        class Faulty(comments.CommentsSpider):
            name = "faulty"

            def stream_for(self, source):
                return {"https://news.ycombinator.com": super().stream_for}[source.url](source)
    """)
    project.add(HN, ALL, spider="faulty")
    hackernews.post(3)
    assert "stream_for raised" in project.crawl(spider="faulty").stderr
    assert [project.source(url).last_error for url in (HN, ALL)] == [None, "local"]
    assert project.count("sources WHERE lease_owner IS NOT NULL") == 0
