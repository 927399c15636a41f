"""Streams that are leased to another worker when a crawl starts."""

import logging
import os
import socket

from crawler.store import streams
from crawler.store.database import Connection
from crawler.util.text import one_line
from crawler.util.times import rough_duration

logger = logging.getLogger(__name__)


def free_abandoned(connection: Connection, spider: str) -> None:
    """Frees those whose reader died on this machine: a listing can overflow within one lease.

    Containers may share a host name and not their pids, so a live reader can be taken for dead.
    The lease fences it off, and since this is done only at start-up, it does not strike back.
    """
    for holder in streams.holders(connection, spider):
        name = f"the worker with pid {holder.pid} on {one_line(holder.host)}"
        if holder.host == socket.gethostname() and _has_ended(holder.pid):
            streams.release(connection, holder.source_id, holder.worker)
            logger.info("source %d: taking over from %s, which has died", holder.source_id, name)
        else:
            logger.info(
                "source %d: leased to %s; free in %s if that has died",
                holder.source_id,
                name,
                rough_duration(holder.seconds_left),
            )


def _has_ended(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        return False
    # A container that restarts gives the new process the old one's pid.
    return pid == os.getpid()
