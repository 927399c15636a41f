"""How delivery to each subscriber stands. Nothing here holds a secret."""

import shlex
from collections.abc import Iterator, Sequence

from crawler.reports.health import Notice
from crawler.store import record_events, subscribers
from crawler.store.database import Connection, Row
from crawler.util.program import program
from crawler.util.text import counted

# For all subscribers together, so that a long backlog cannot hold up `status`.
COUNTING_PATIENCE = 2


def gather(connection: Connection) -> list[Row]:
    every = subscribers.every(connection) if subscribers.may_read(connection) else []
    progress = subscribers.progress(connection) if every else {}
    found = []
    for each in every:
        if row := progress.get(each.id):
            ahead = record_events.count_ahead(connection, each, COUNTING_PATIENCE / len(every))
            asked = {"types": each.types, "match": each.match, "batch": each.batch}
            backlog = {
                "backlog": row["backlog"] + (ahead or 0),
                "backlog_is_exact": ahead is not None,
            }
            named = {"name": each.name, "url": each.masked_url}
            found.append(named | asked | {"filters": each.filters} | row | backlog)
    return found


def notices(subscribed: Sequence[Row]) -> Iterator[Notice]:
    for each in subscribed:
        name, error = shlex.quote(each["name"]), each["last_error"]
        if each["failures"]:
            waiting = counted(each["backlog"], "event")
            text = f"delivery to {name} fails ({error}), with {waiting} waiting"
            yield Notice(
                "undelivered", None, text, {"To try it": f"{program()} notify test {name}"}
            )
        if each["set_aside"]:
            text = f"{name} kept refusing {counted(each['set_aside'], 'event')}, now set aside"
            commands = {
                "To see them": f"{program()} notify rejected {name}",
                "To send them again": f"{program()} notify retry {name}",
            }
            yield Notice("undelivered", None, text, commands)
