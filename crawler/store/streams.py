"""Comment streams: one reader's lease, and committing comments together with the position."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from psycopg.rows import dict_row

from crawler.model.comment import Comment
from crawler.model.outcomes import UNCOUNTED, Failed
from crawler.model.streams import Changes, Debt, Position
from crawler.sources import Source
from crawler.store import records
from crawler.store.database import Connection
from crawler.store.records import Row, Table, digest_of, key_of
from crawler.util.urls import site_of

COMMENTS = Table(
    "comments", ("id", "author", "body", "created", "url", "parent", "community", "deleted")
)

_POSITION = tuple(each.name for each in fields(Position))
_TIMES = ("moved_at", "read_until", "listed_at")
_IDS = ("cursor", "head", "read_to")

# Neither `status`, `next_fetch_at` nor the site has a say: a stream is always due.
_CLAIM = """
    UPDATE sources
    SET lease_owner = %(worker)s, lease_until = now() + %(lease)s,
        next_fetch_at = least(next_fetch_at, now())
    WHERE id IN (SELECT id FROM sources
                 WHERE spider = %(spider)s AND enabled AND id <> ALL (%(held)s::bigint[])
                   AND url <> ALL (%(done)s::text[])
                   AND (lease_until IS NULL OR lease_until <= now() OR lease_owner = %(worker)s)
                 ORDER BY last_fetched_at NULLS FIRST, id LIMIT %(room)s
                 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING id, url, tags, timeout_seconds"""

_HOLDERS = """
    SELECT sources.id, lease_owner, host, pid, extract(epoch FROM lease_until - now())::float8
    FROM sources JOIN workers ON workers.id = lease_owner
    WHERE sources.spider = %s AND enabled AND lease_until > now() ORDER BY sources.id"""

# A row that is locked is being committed or edited, and the next round renews it.
_RENEW = """
    UPDATE sources SET lease_until = now() + %(lease)s
    WHERE id IN (SELECT id FROM sources WHERE id = ANY (%(held)s) AND lease_owner = %(worker)s
                 FOR NO KEY UPDATE SKIP LOCKED)"""

_RELEASE = """
    UPDATE sources SET lease_owner = NULL, lease_until = NULL WHERE id = %s AND lease_owner = %s"""

# The lease is the fence: a reader that lost it finds no row, and so writes nothing.
_LOCK = """
    SELECT now(), last_fetched_at FROM sources WHERE id = %s AND lease_owner = %s AND enabled
    FOR NO KEY UPDATE"""

# Steps are many, so a stream's history holds only those at which its error changed.
_OUTCOME = """
    WITH before AS (SELECT last_error, last_fetched_at FROM sources WHERE id = %(source)s),
    after AS (
        UPDATE sources
        SET status = CASE WHEN %(error)s::text IS NULL THEN 'active'
                          WHEN %(counted)s THEN 'retrying'
                          WHEN status IN ('parked', 'dead') THEN 'retrying' ELSE status END,
            error_count = CASE WHEN %(error)s::text IS NULL THEN 0
                               ELSE error_count + %(counted)s::integer END,
            last_error = %(error)s, last_detail = %(detail)s, last_fetched_at = now(),
            last_success_at = CASE WHEN %(error)s::text IS NULL THEN now() ELSE last_success_at END,
            next_fetch_at = now() + %(rest)s, next_rule = %(rule)s
        WHERE id = %(source)s RETURNING status
    )
    INSERT INTO attempts (source_id, attempted_at, error, detail, status, new_records)
    SELECT %(source)s, now(), %(error)s, %(detail)s, status, %(new)s FROM before, after
    WHERE last_fetched_at IS NULL OR last_error IS DISTINCT FROM %(error)s"""

_SAVE_POSITION = f"""
    INSERT INTO streams (source_id, name, {", ".join(_POSITION)})
    VALUES (%(source)s, %(name)s, {", ".join(f"%({name})s" for name in _POSITION)})
    ON CONFLICT (source_id) DO UPDATE
        SET {", ".join(f"{name} = excluded.{name}" for name in _POSITION)}"""

_OWE = """
    INSERT INTO owed_ids (source_id, id, due_at, failures)
    SELECT %s, id, to_timestamp(due_at), failures
    FROM unnest(%s::numeric[], %s::float8[], %s::integer[]) AS given (id, due_at, failures)
    ON CONFLICT (source_id, id) DO UPDATE
        SET due_at = excluded.due_at, failures = excluded.failures"""

_NOTE_GAP = """
    INSERT INTO gaps (source_id, reason, first_id, last_id, since, until)
    VALUES (%(source)s, %(reason)s, %(first_id)s, %(last_id)s,
            to_timestamp(%(since)s), to_timestamp(%(until)s))"""


class Holder(NamedTuple):
    source_id: int
    worker: int
    host: str
    pid: int
    seconds_left: float


class Written(NamedTuple):
    at: datetime
    # The rows that proved new or changed.
    rows: list[Row]


@dataclass(slots=True, kw_only=True)
class Step:
    """What one poll or read commits."""

    source_id: int
    name: str = ""
    position: Position | None = None
    changes: Changes = field(default_factory=Changes)
    comments: Sequence[Comment] = ()
    # A listing may come from a cache, and so cannot bring a deleted comment back.
    listed: bool = False
    failure: Failed | None = None
    # Only what is no stream at all ever rests.
    rest: timedelta = timedelta(0)
    last_attempt: Written | None = None


@dataclass(frozen=True, slots=True)
class StreamLeases:
    worker: int
    spider: str
    lease: timedelta

    def claim(
        self, connection: Connection, held: list[int], done: list[str], room: int | None
    ) -> list[Source]:
        """Leaves out the ids in `held` and the URLs in `done`."""
        asked = asdict(self) | {"held": held, "done": done, "room": room}
        return [
            Source(id=id_, url=url, site=site_of(url), tags=tuple(tags), timeout=timeout)
            for id_, url, tags, timeout in connection.execute(_CLAIM, asked)
        ]

    def renew(self, connection: Connection, held: list[int]) -> None:
        connection.execute(_RENEW, asdict(self) | {"held": held})

    def commit(self, connection: Connection, step: Step) -> Written | None:
        """None if the stream is no longer ours. Safe to call again after an error."""
        rows = [_row(step.source_id, comment) for comment in step.comments]
        with connection.transaction():
            locked = connection.execute(_LOCK, [step.source_id, self.worker]).fetchone()
            if not locked:
                return None
            now, last_fetched_at = locked
            if step.last_attempt and step.last_attempt.at == last_fetched_at:
                # It did commit, and the connection broke before we were told.
                return step.last_attempt
            if step.listed and rows:
                gone = _deleted(connection, step.source_id, rows)
                rows = [row for row in rows if row.key not in gone]
            records.write(connection, rows, now)
            if step.position:
                _save_position(connection, step, step.position)
            _save_changes(connection, step.source_id, step.changes)
            _save_outcome(connection, step, new=sum(row.is_new for row in rows))
            step.last_attempt = Written(now, [row for row in rows if row.first_seen])
        return step.last_attempt


def holders(connection: Connection, spider: str) -> list[Holder]:
    return [Holder(*row) for row in connection.execute(_HOLDERS, [spider])]


def release(connection: Connection, source_id: int, worker: int) -> None:
    connection.execute(_RELEASE, [source_id, worker])


def load(connection: Connection, source_id: int, name: str) -> tuple[Position, dict[int, Debt]]:
    """Where the last reader left off. If the URL now names another stream, nowhere."""
    connection.execute(
        """WITH other AS (DELETE FROM streams WHERE source_id = %s AND name <> %s
                          RETURNING source_id)
           DELETE FROM owed_ids WHERE source_id IN (SELECT source_id FROM other)""",
        [source_id, name],
    )
    columns = (
        f"extract(epoch FROM {each})::float8 AS {each}" if each in _TIMES else each
        for each in _POSITION
    )
    with connection.cursor(row_factory=dict_row) as cursor:
        query = f"SELECT {', '.join(columns)} FROM streams WHERE source_id = %s"
        row = cursor.execute(query, [source_id]).fetchone()
    if row is None:
        return Position(), {}
    row |= {each: int(row[each]) for each in _IDS if row[each] is not None}
    row["fallbacks"] = [int(each) for each in row["fallbacks"] if each is not None]
    owed = connection.execute(
        """SELECT id, extract(epoch FROM due_at)::float8, failures FROM owed_ids
           WHERE source_id = %s ORDER BY due_at, id""",
        [source_id],
    )
    return Position(**row), {int(id_): Debt(due_at, failures) for id_, due_at, failures in owed}


def stored_ids(connection: Connection, source_id: int, ids: Collection[str]) -> set[str]:
    found = connection.execute(
        "SELECT id FROM comments WHERE source_id = %s AND key = ANY (%b::bytea[])",
        [source_id, [key_of(id_) for id_ in ids]],
    )
    return {id_ for (id_,) in found}


def _deleted(connection: Connection, source_id: int, rows: Sequence[Row]) -> set[bytes]:
    found = connection.execute(
        "SELECT key FROM comments WHERE source_id = %s AND key = ANY (%b::bytea[]) AND deleted",
        [source_id, [row.key for row in rows]],
    )
    return {key for (key,) in found}


def _save_position(connection: Connection, step: Step, position: Position) -> None:
    values: dict[str, Any] = asdict(position)
    values |= {name: datetime.fromtimestamp(values[name], UTC) for name in _TIMES if values[name]}
    values |= {"source": step.source_id, "name": step.name, "mode": str(position.mode)}
    connection.execute(_SAVE_POSITION, values)


def _save_changes(connection: Connection, source_id: int, changes: Changes) -> None:
    if owed := [
        (id_, float(debt.due_at), debt.failures) for id_, debt in changes.debts.items() if debt
    ]:
        connection.execute(_OWE, [source_id, *map(list, zip(*owed, strict=True))])
    if paid := [id_ for id_, debt in changes.debts.items() if not debt]:
        connection.execute(
            "DELETE FROM owed_ids WHERE source_id = %s AND id = ANY (%s::numeric[])",
            [source_id, paid],
        )
    for gap in changes.gaps:
        connection.execute(
            _NOTE_GAP, asdict(gap) | {"source": source_id, "reason": str(gap.reason)}
        )


def _save_outcome(connection: Connection, step: Step, new: int) -> None:
    error = str(step.failure.error) if step.failure else None
    connection.execute(
        _OUTCOME,
        {
            "source": step.source_id,
            "error": error,
            "detail": step.failure.detail if step.failure else None,
            "counted": error is not None and error not in UNCOUNTED,
            "rest": step.rest,
            "rule": "its URL names no stream" if step.rest else "a stream is always due",
            "new": new,
        },
    )


def _row(source_id: int, comment: Comment) -> Row:
    values = tuple(getattr(comment, column) for column in COMMENTS.columns)
    return Row(COMMENTS, source_id, key_of(comment.id), digest_of(values), values, comment)
