"""Describes what a build offers. The same functions record the first release and check today's.

Each takes a project on the restored database, and gives sections of v1/surface.json.
"""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.compat.sites import ALL, DEAD, FEED, PAGE, PARKED, SITEMAP, url
from tests.support.dashboard import Dashboard, add_beat, add_worker
from tests.support.project import PATIENCE, eventually

ROUTES = (
    *("/", "/?span=7d&spider=feeds", "/sources", "/sources?q=news", "/sources/1"),
    *("/sources/99999", "/healthz", "/metrics"),
)
_WAITING_FOR_A_LOCK = (
    "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


def code(project, sites):
    script = Path(__file__).with_name("introspect.py")
    environment = {"PYTHONPATH": project.environment["PYTHONPATH"]}
    done = subprocess.run(
        [sys.executable, script],
        env=environment,
        cwd=project.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def tables(project, sites):
    project.run("sources")
    rows = project.sql(
        """SELECT table_name, array_agg(column_name || ' ' || udt_name ORDER BY ordinal_position)
           FROM information_schema.columns WHERE table_schema = 'public' GROUP BY 1 ORDER BY 1"""
    )
    return {"tables": dict(rows)}


def commands(project, sites):
    _set_the_scene(project)
    exits, fields = {}, {}

    def run(line):
        process = project.start(*line.split())
        output, _ = process.communicate(timeout=PATIENCE)
        exits[line] = process.returncode
        if "--json" in line:
            assert output, process.log()
            fields[line] = _fields(json.loads(output))

    run("status")
    _stall(project)
    for line in (
        *("status --json", "sources --json", "sources --no-such-option", "export nothing"),
        *(f"why {source} --json" for source in (FEED, PARKED, SITEMAP, ALL)),
        *(f"probe {source} --json" for source in (FEED, PARKED, SITEMAP, PAGE)),
        *(f"{verb} {DEAD} --json" for verb in ("retry", "pause", "resume", "remove")),
        *(f"why {DEAD}", f"add {DEAD}", "add ftp://files.test/", "pause"),
        *("crawl nothing", "crawl feeds -a nothing=1", "crawl feeds -a limit=1"),
    ):
        run(line)

    with project.connect() as connection, connection.transaction():
        connection.execute("LOCK TABLE sources")
        waiting = project.start("sources")
        eventually(lambda: project.count(_WAITING_FOR_A_LOCK))
        waiting.send_signal(signal.SIGINT)
        exits["sources, interrupted"] = waiting.wait(PATIENCE)
    return {"exit codes": exits, "json": fields}


def dashboard(project, sites):
    _set_the_scene(project)
    served = Dashboard(project)
    routes = {path: _answer(served.get(path)) for path in ROUTES}
    worker = _stall(project)
    routes["/healthz, in a stall"] = _answer(served.get("/healthz"))
    # The counters add up the heartbeats that come after the first scrape.
    add_beat(project, worker, "now", fetched=2, parked=1, failures='{"timeout": 1}')
    metrics = {
        sample.name: f"{family.type} by ({', '.join(sorted(sample.labels))})"
        for family in text_string_to_metric_families(served.get("/metrics").text)
        for sample in family.samples
    }
    return {"routes": routes, "metrics": metrics}


def heartbeat(project, sites):
    _set_the_scene(project)
    sites.publish(3)
    project.run("retry", FEED, PARKED, ALL, url("news", "/json"))
    figures, stats = {}, {}
    for spider in ("feeds", "comments"):
        log = project.run("crawl", spider, "-L", "INFO").stderr
        stats[spider] = re.findall(r"'((?:sources|records|streams)/[\w/-]+)': [1-9]", log)
        figures[spider] = _figures_in_the_log(project, spider)
    return {"heartbeat": figures, "stats": stats}


def _figures_in_the_log(project, spider):
    crawl = project.start("crawl", spider, "-a", "follow=true", CRAWL_HEARTBEAT_INTERVAL=0.2)
    line = eventually(lambda: re.search(rf"{spider}.*: (fetched \d.*)\n", crawl.log()))[1]
    crawl.kill()
    return re.findall(r"(?:^|, )([a-z ]+) \d", line)


def _set_the_scene(project):
    """A healthy crawler with nothing due, however long ago the dump was made."""
    project.run("sources")
    project.sql("UPDATE sources SET next_fetch_at = now() + interval '1 hour', read_at = now()")
    project.sql("UPDATE sites SET cooldown_until = now() + interval '1 hour'")
    project.sql("UPDATE gaps SET noted_at = now()")
    project.sql("DELETE FROM workers")


def _stall(project):
    """Gives every list in `status` a member."""
    project.sql("UPDATE sources SET next_fetch_at = now() - interval '1 hour' WHERE status = 'new'")
    worker = add_worker(project, stalled=True, stall_reason="no outcome")
    add_beat(project, worker, "now", stalled=True)
    return worker


def _fields(data):
    """The JSON type at each path. It is "any" where only null or an empty list was seen."""
    kinds = {bool: "boolean", int: "number", float: "number", str: "text"}
    found = {}

    def walk(value, path):
        if isinstance(value, dict):
            for name, member in value.items():
                walk(member, f"{path}.{'NAME' if path == '.spiders' else name}")
        elif isinstance(value, list) and value:
            for member in value:
                walk(member, f"{path}[]")
        elif found.get(path, "any") == "any":
            found[path] = kinds.get(type(value), "any")

    walk(data, "")
    return [f"{path} {kind}" for path, kind in sorted(found.items())]


def _answer(response):
    return f"{response.status} {response.headers.get_content_type()}"


OBSERVERS = (code, tables, commands, dashboard, heartbeat)
