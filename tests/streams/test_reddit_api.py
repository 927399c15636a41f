"""Tokens, rate limits and failures."""

import base64
import re
import time

import pytest

from tests.support.comment_services import ALL, CLIENT_ID, HN, SECRET
from tests.support.project import eventually
from tests.support.streams import await_all, await_polls, begin, crawl, follow, stop, stored

TOKEN_PATH = "/api/v1/access_token"


def times(reddit, path):
    return [at for at, asked, _ in reddit.requests if asked == path]


@pytest.mark.parametrize(
    ("settings", "answer", "cause"),
    [
        ({"REDDIT_CLIENT_SECRET": ""}, None, "needs credentials: set REDDIT_CLIENT_ID"),
        ({"REDDIT_CLIENT_SECRET": "wrong"}, None, "refused the credentials (HTTP 401"),
        ({}, {"error": "invalid_grant"}, "refused the credentials (invalid_grant)"),
        ({}, {"error": f"no such secret: {SECRET}"}, "refused the credentials (no grant)"),
        ({}, {"access_token": "never-valid"}, "HTTP 401 to a new token"),
        ({"REDDIT_API_URL": "ftp://127.0.0.1"}, None, "REDDIT_API_URL must be an http"),
        ({"REDDIT_USERNAME": "a\r\nb"}, None, "REDDIT_USERNAME must be"),
        ({"CRAWL_HEAD_INTERVAL": "0"}, None, "CRAWL_HEAD_INTERVAL must be a number"),
    ],
)
def test_bad_credentials_or_settings_stop_it_with_one_line(
    project, reddit, settings, answer, cause
):
    project.add(ALL, spider="comments")
    reddit.meddle = lambda path, query: answer and path == TOKEN_PATH and (200, answer, {})
    done = project.run("crawl", "comments", "-a", "follow=true", exits=1, **settings)
    *summary, line = done.stderr.splitlines()
    assert set(summary) <= {"Nothing was fetched.", "Still due: 1 source."}
    assert cause in line
    assert SECRET not in line
    source = project.source(ALL)
    assert (source.status, source.lease_owner) == ("new", None)


def test_bad_credentials_do_not_cost_another_service_its_comments(project, hackernews):
    project.add(ALL, HN, spider="comments")
    hackernews.post(5)
    done = crawl(project, exits=1, REDDIT_CLIENT_SECRET="")
    assert len(done.records) == 5
    assert done.stderr.count("needs credentials") == 1

    reading = follow(project, REDDIT_CLIENT_SECRET="wrong")
    eventually(lambda: "ERROR: source 1: Reddit refused the credentials" in reading.log())
    hackernews.post(5)
    await_all(project, hackernews, base=10)
    stop(reading)


def test_an_error_that_does_not_name_working_credentials_is_waited_out(project, reddit):
    project.add(ALL, spider="comments")
    reddit.post(5)
    reading = follow(project)
    await_polls(reddit, 2)
    errors = [(200, {"error": 503}, {})]
    reddit.meddle = lambda path, query: path == TOKEN_PATH and errors and errors.pop()
    reddit.tokens["t0ken-0"] = 0
    eventually(lambda: len(reddit.tokens) == 2)
    stop(reading)
    assert "no token" in reading.log()


def test_tokens_are_renewed_and_never_logged(project, reddit):
    project.add(ALL, spider="comments")
    reddit.on_poll = lambda number: reddit.post(90)
    reading = follow(project, "-L", "DEBUG", REDDIT_USERNAME="u/operator")
    await_polls(reddit, 3)
    assert len(times(reddit, TOKEN_PATH)) == 1

    reddit.token_life = 2
    reddit.tokens["t0ken-0"] = 0  # revoked: only a 401 tells of it
    eventually(lambda: len(reddit.tokens) >= 3)
    await_all(project, reddit)
    stop(reading)

    login = base64.b64encode(f"{CLIENT_ID}:{SECRET}".encode()).decode()
    assert "Crawled (200)" in reading.log()
    assert not re.search(f"t0ken|{SECRET}|{login}|WARNING", reading.log())
    (agent,) = {headers["User-Agent"] for _, _, headers in reddit.requests}
    assert re.fullmatch(r"\w+:revisit:v[\d.]+ \(by /u/operator\)", agent)


def test_streams_share_the_rate_limit_and_keep_inside_it(project, reddit):
    project.add("https://www.reddit.com/r/python", spider="comments")
    begin(project, reddit, ALL)
    reddit.post(2000, subreddit="other")
    reddit.limit = (12, 2)
    crawl(project)
    assert stored(project) == set(reddit.items)
    assert reddit.refused == 0


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (429, {"x-ratelimit-remaining": "0.0", "x-ratelimit-reset": "1"}, 1),
        (429, {"Retry-After": "1"}, 1),
        (503, {"Retry-After": "1"}, 1),
        (429, {"x-ratelimit-remaining": "many"}, 0.25),
    ],
)
def test_it_waits_as_it_is_told(project, reddit, status, headers, wait):
    project.add(ALL, spider="comments")
    reddit.post(100)
    refusals = [(status, "<html>", headers)]
    reddit.meddle = lambda path, query: path == "/api/info" and refusals and refusals.pop()
    assert "1 ok" in crawl(project, CRAWL_HEAD_INTERVAL=0.25).stderr
    first, second = times(reddit, "/api/info")
    assert second - first >= wait


def test_failures_back_off_and_never_park(project, reddit):
    begin(project, reddit, ALL)
    project.sql("UPDATE sources SET error_count = 50")
    reddit.meddle = lambda path, query: path.startswith("/r/") and (502, "", {})
    began, ids = time.monotonic(), reddit.post(150)
    done = crawl(project)
    polls = [at for at in times(reddit, "/r/all/comments") if at > began]
    waits = [later - earlier for earlier, later in zip(polls, polls[1:], strict=False)]  # noqa: RUF007
    assert all(wait >= least for wait, least in zip(waits, [0.05, 0.1, 0.2, 0.4], strict=True))
    assert done.stderr.count("WARNING") == 1
    source = project.source(ALL)
    assert (source.status, source.last_error, source.wait) == ("retrying", "http-5xx", 0)
    assert stored(project) >= set(ids)  # by id, with no head to go by

    reddit.meddle = lambda path, query: None
    crawl(project)
    assert (project.source(ALL).status, project.source(ALL).error_count) == ("active", 0)
    history = project.sql("SELECT error FROM attempts ORDER BY attempted_at")
    assert [row.error for row in history] == [None, "http-5xx", None]


def test_the_budget_and_the_guard_apply(project, reddit):
    project.add(ALL, spider="comments", timeout_seconds=0.2)
    crawl(project, exits=1, CRAWL_ALLOW_NETWORKS="", CRAWL_HEAD_INTERVAL=0.01)
    assert (project.source(ALL).last_error, reddit.requests) == ("blocked-host", [])

    reddit.meddle = lambda path, query: path.startswith("/r/") and time.sleep(5)
    reading = follow(project)
    eventually(lambda: "after 0.2 s" in (project.source(ALL).last_detail or ""))
    stop(reading)


def test_a_5xx_that_asks_for_a_wait_for_ever_counts_in_the_end(project, reddit):
    begin(project, reddit, ALL)
    reddit.meddle = lambda path, query: path.startswith("/r/") and (522, "", {"Retry-After": 0})
    project.start("crawl", "comments", "-a", "follow=true", CRAWL_HEAD_INTERVAL=0.001)
    eventually(lambda: project.source(ALL).last_error == "http-5xx")
    assert project.count("attempts WHERE error = 'throttled'") == 1
