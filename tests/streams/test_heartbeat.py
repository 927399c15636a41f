"""The heartbeat of a stream."""

import json
import re
import socket
import threading

from tests.support.comment_services import ALL, HN, WILD_ID, listing
from tests.support.project import eventually
from tests.support.streams import await_all, begin, crawl, follow, stop

NOTHING_READ = "listings show fresh comments and no read by id returns any"
PYTHON, UNUSED = "https://www.reddit.com/r/python", "https://www.reddit.com/r/unused"


def await_beats(project, more):
    wanted = project.count("heartbeats") + more
    eventually(lambda: project.count("heartbeats") >= wanted)


def test_heads_found_and_nothing_read_is_a_stall_until_a_read_returns(project, reddit):
    begin(project, reddit, ALL)
    reddit.post(40)
    reddit.meddle = lambda path, query: path == "/api/info" and (200, listing([]), {})
    reading = follow(project, CRAWL_HEARTBEAT_INTERVAL=1, CRAWL_HEAD_INTERVAL=0.2)
    eventually(lambda: project.count("workers WHERE stall_reason = %s", NOTHING_READ))
    assert re.search(
        rf"WARNING: comments stalled, {NOTHING_READ}: fetched \d+, .* heads found \d+, "
        r"empty 0, rejected 0, reads \d+, ids skipped 0, lag 40 ids and \d+ s\n",
        reading.log(),
    )
    assert project.count("comments") == 140  # from the listing, which is not reading
    assert NOTHING_READ in project.run("status", exits=1).stdout

    reddit.meddle = lambda path, query: None
    eventually(lambda: not project.count("workers WHERE stalled"))
    stop(reading)


def test_rejected_heads_with_nothing_read_are_a_stall_too(project, reddit):
    begin(project, reddit, ALL)
    reddit.distort = lambda comments: [reddit.item(WILD_ID)]
    reading = follow(project, CRAWL_HEARTBEAT_INTERVAL=0.5, CRAWL_HEAD_INTERVAL=0.2)
    eventually(lambda: re.search(f"stalled, {NOTHING_READ}.* rejected [1-9]", reading.log()))


def test_a_head_that_climbs_over_null_items_is_a_stall(project, hackernews):
    begin(project, hackernews, HN, 5)
    hackernews.next_id += 5
    reading = follow(project, CRAWL_HEARTBEAT_INTERVAL=0.5, CRAWL_HEAD_INTERVAL=0.5)
    eventually(lambda: NOTHING_READ in reading.log())


def test_a_request_that_hangs_is_a_stall(project, reddit):
    project.add(ALL, spider="comments", timeout_seconds=99)
    answer = threading.Event()
    reddit.meddle = lambda path, query: path.startswith("/r/") and not answer.wait(99)
    reading = follow(project, CRAWL_HEARTBEAT_INTERVAL=0.5)
    eventually(lambda: "stalled, work is due and no outcome" in reading.log())
    answer.set()
    reddit.post(5)
    eventually(lambda: project.count("heartbeats WHERE heads_found > 0 AND NOT stalled"))


def test_idle_streams_listing_mode_and_a_rate_limit_are_no_stall(project, reddit):
    project.add("https://www.reddit.com/r/python", spider="comments")
    begin(project, reddit, ALL)
    reading = follow(project, CRAWL_HEARTBEAT_INTERVAL=2, CRAWL_HEAD_INTERVAL=0.3)
    await_beats(project, 2)
    reddit.post(30)
    await_all(project, reddit)

    reddit.meddle = lambda path, query: path == "/api/info" and (429, "", {"Retry-After": 600})
    reddit.on_poll = lambda number: reddit.post(5)
    eventually(lambda: project.source(ALL).last_error == "throttled")
    await_beats(project, 2)
    stop(reading)
    assert "stalled" not in reading.log()
    assert project.count("heartbeats WHERE failures ? 'throttled' AND behind_ids > 0")
    assert project.source(ALL).error_count == 0


def status(project, exits):
    return json.loads(project.run("status", "--json", exits=exits).stdout)


def why(project, url):
    return json.loads(project.run("why", url, "--json").stdout)


def test_listings_that_stay_empty_or_fail_are_stalls_and_a_quiet_subreddit_is_none(project, reddit):
    quiet, private = "https://www.reddit.com/r/quiet", "https://www.reddit.com/r/private"
    project.add(ALL, PYTHON, quiet, UNUSED, spider="comments")
    reddit.post(3, subreddit="quiet", age=400 * 86400)
    reddit.post(10)
    crawl(project)
    project.add(private, spider="comments")
    answers = {f"/r/{name}/comments": (200, listing([]), {}) for name in ("all", "python")}
    answers["/r/private/comments"] = (403, "", {})
    reddit.meddle = lambda path, query: answers.get(path)
    reading = follow(project, CRAWL_HEARTBEAT_INTERVAL=1, CRAWL_HEAD_INTERVAL=0.3)
    eventually(lambda: project.count("heartbeats WHERE stalled") >= 3)
    warning = re.compile(r"WARNING: comments stalled, .* source 1 .*listing is empty")
    eventually(lambda: warning.search(reading.log()))
    found = status(project, exits=1)
    assert [stall["reason"].split()[0] for stall in found["stalls"]] == [ALL, PYTHON, private]
    assert "http-4xx: HTTP 403" in found["stalls"][2]["reason"]
    (notice,) = found["notices"]
    assert notice["text"].startswith(f"the listing of {UNUSED} has always been empty")
    assert "its listing is empty" in why(project, PYTHON)["explanation"]
    assert "has always been empty" in why(project, UNUSED)["explanation"]

    project.run(*found["stalls"][2]["commands"][1]["command"].split()[1:])
    answers.clear()
    eventually(lambda: not project.count("workers WHERE stalled"))
    assert status(project, exits=0)["stalls"] == []
    stop(reading)


def test_an_empty_listing_is_no_stall_while_reads_by_id_go_on(project, reddit):
    begin(project, reddit, ALL)
    reddit.distort, reddit.on_poll = lambda comments: [], lambda number: reddit.post(5)
    reading = follow(project, CRAWL_HEARTBEAT_INTERVAL=1, CRAWL_HEAD_INTERVAL=0.2)
    await_beats(project, 3)
    assert status(project, exits=0)["streams"][0]["last_error"] == "fetch-failed"
    stop(reading)
    assert "stalled" not in reading.log()


def test_a_run_with_an_end_fails_for_a_service_that_it_cannot_read(project, reddit, hackernews):
    project.add(PYTHON, HN, spider="comments")
    reddit.post(5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        done = crawl(project, exits=1, HACKERNEWS_API_URL=nowhere)
    assert len(done.records) == 5
    assert done.stderr.splitlines()[-1].startswith("revisit: cannot read hackernews (connection-f")
    (stall,) = status(project, exits=1)["stalls"]
    assert stall["reason"].startswith(f"{HN} failed in the last crawl (connection-failed")

    hackernews.distort = lambda head: None
    assert "hackernews (fetch-failed: its listing is empty" in crawl(project, exits=1).stderr
    assert "It has never worked" in why(project, HN)["explanation"]

    hackernews.distort = lambda head: head
    hackernews.post(3)
    hackernews.meddle = lambda path, query: "item/" in path and (500, "", {})
    assert "cannot read hackernews (http-5xx" in crawl(project, exits=1).stderr

    # One subreddit that refuses is a source that failed, and not the service.
    hackernews.meddle = lambda path, query: None
    project.add(UNUSED, spider="comments")
    reddit.meddle = lambda path, query: "unused" in path and (403, "", {})
    assert "2 ok, 1 failed" in crawl(project).stderr
