"""One round's decisions, made from the nodes' listings and the table `jobs`.

They are stored before any node hears of them, and under a lock that no HTTP call is made under.
So two dispatchers never both start or cancel a job, and a slow node holds up neither.
"""

import secrets
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from crawler.model.article import ARTICLES_SPIDER
from crawler.policy import dispatch, jobs
from crawler.policy.jobs import Cancellation, Ending, Job, Node
from crawler.store import fleet
from crawler.store.database import Connection


@dataclass(frozen=True, slots=True, kw_only=True)
class Brief:
    """What a dispatcher knows as it begins to decide."""

    nodes: Sequence[Node]
    asked_at: datetime
    outage_ended: datetime | None
    grace: timedelta
    once: bool
    # The spiders of the dispatcher's own build, and those of them that take sources.
    own_spiders: Collection[str]
    own_source_spiders: Collection[str]
    # Begins the id of each job that this dispatcher starts.
    id_prefix: str = ""
    # If given, no other spider gets a job.
    only: Collection[str] | None = None
    # Nodes that get no job.
    passed_over: Collection[str] = ()

    def allows(self, spider: str) -> bool:
        return self.only is None or spider in self.only


@dataclass(slots=True)
class Orders:
    ended: list[tuple[Job, Ending]] = field(default_factory=list)
    cancel: list[tuple[Job, Node, Cancellation]] = field(default_factory=list)
    kill: list[tuple[Job, Node]] = field(default_factory=list)
    start: list[Job] = field(default_factory=list)
    # Jobs that were there before this round, and still are.
    open: list[Job] = field(default_factory=list)
    # Spiders that have sources, and that no node or worker has.
    unknown: list[str] = field(default_factory=list)


def decide(connection: Connection, brief: Brief) -> Orders:
    orders = Orders()
    with fleet.deciding(connection) as now:
        spiders = fleet.spiders_with_sources(connection)
        for node in brief.nodes:
            fleet.note_listed(connection, node, spiders, brief.asked_at)
        _end(connection, brief, orders, now)
        _cancel(connection, brief, orders, spiders, now)
        for spider in filter(brief.allows, spiders):
            most = dispatch.SOURCES_PER_JOB * len(brief.nodes)
            wanted = dispatch.jobs_wanted(spider, fleet.waiting_sources(connection, spider, most))
            wanted = wanted or int(fleet.lacks_a_successor(connection, spider))
            _start(connection, brief, orders, spider, wanted, brief.nodes, now)
        _greet_new_builds(connection, brief, orders, spiders, now)
        if any(node.build is not None for node in brief.nodes):
            missing = set(spiders).difference(*(node.spiders for node in brief.nodes))
            missing -= {job.spider for job in orders.open}
            orders.unknown = sorted(missing - fleet.spiders_at_work(connection, missing))
    return orders


def _end(connection: Connection, brief: Brief, orders: Orders, now: datetime) -> None:
    for job in fleet.open_jobs(connection, brief.outage_ended):
        node = jobs.node_of(job, brief.nodes)
        if ending := jobs.ending(job, node, brief.asked_at, now):
            fleet.note_ended(connection, job, ending)
            orders.ended.append((job, ending))
        else:
            orders.open.append(replace(job, node=node.name) if node else job)


def _cancel(
    connection: Connection, brief: Brief, orders: Orders, spiders: Sequence[str], now: datetime
) -> None:
    surplus = dispatch.surplus_readers(orders.open, spiders)
    for job in orders.open:
        node = jobs.node_of(job, brief.nodes)
        if not node or job.id not in node.jobs:
            continue
        if job.cancelled_at:
            if jobs.is_overdue(job, brief.grace, now):
                orders.kill.append((job, node))
            continue
        cause = jobs.cancellation(job, node, brief.nodes, now)
        if not cause and job.id in surplus:
            cause = Cancellation("it has no stream to read", is_failure=False)
        if cause:
            fleet.note_cancelled(connection, [job.id], cause.reason if cause.is_failure else None)
            orders.cancel.append((job, node, cause))


def _start(
    connection: Connection,
    brief: Brief,
    orders: Orders,
    spider: str,
    wanted: int,
    nodes: Sequence[Node],
    now: datetime,
) -> None:
    """Bring the spider up to `wanted` jobs, with one at most on each node."""
    live = [
        job for job in orders.open if jobs.holds_its_place(job, brief.grace, now)
    ] + orders.start
    taken = [job.node for job in live if job.spider == spider]
    if wanted <= len(taken) or not brief.allows(spider):
        return
    free = [node for node in nodes if node.name not in (*taken, *brief.passed_over)]
    for placement in dispatch.place(
        spider,
        wanted - len(taken),
        free,
        fleet.last_jobs(connection, spider, free),
        load=Counter(job.node for job in live),
        now=None if brief.once else now,
    ):
        job = Job(
            id=brief.id_prefix + secrets.token_hex(6),
            node=placement.node.name,
            spider=spider,
            build=placement.node.build,
            scheduled_at=now,
            follow=spider in dispatch.STREAM_SPIDERS and not brief.once,
            strikes=placement.strikes,
        )
        fleet.reserve(connection, job)
        orders.start.append(job)


def _greet_new_builds(
    connection: Connection, brief: Brief, orders: Orders, spiders: Sequence[str], now: datetime
) -> None:
    """A new spider has no sources until its build starts up, so that build needs some job.

    The new spider itself is not run: it may be a plain Scrapy spider, which is not ours to start.
    """
    take_sources = (
        {*spiders, *brief.own_source_spiders} - dispatch.STREAM_SPIDERS - {ARTICLES_SPIDER}
    )
    for node in brief.nodes:
        if node.build and node.spiders.difference(spiders, brief.own_spiders):
            for spider in sorted(node.spiders & take_sources):
                if fleet.build_has_run(connection, node.build):
                    break
                running = sum(job.spider == spider for job in orders.open + orders.start)
                _start(connection, brief, orders, spider, running + 1, [node], now)
