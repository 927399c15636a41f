"""The long-healthy sources that a single failure has parked, and how to bring them back."""

import shlex
from typing import Any

from crawler.store import reports
from crawler.store.database import Connection
from crawler.util.program import program
from crawler.util.times import iso_time
from crawler.util.urls import hide_password

SHOWN = 10


def parked_by_one_failure(connection: Connection) -> dict[str, Any]:
    """`command` takes them all, together with any other source that was parked since the first."""
    latest = reports.parked_by_one_failure(connection, SHOWN)
    count, since, retry = 0, None, f"{program()} retry"
    for row in latest:
        count, since, row["url"] = row.pop("total"), row.pop("since"), hide_password(row["url"])
        row["command"] = f"{retry} {shlex.quote(row['url'])} --spider {shlex.quote(row['spider'])}"
    when = f" --since {iso_time(since.replace(microsecond=0))}" if since else ""
    command = f"{retry} --status parked{when}" if count else None
    return {"count": count, "command": command, "latest": latest}
