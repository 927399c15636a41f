"""The files of a source that has several, and committing them one at a time."""

from collections.abc import Iterable
from datetime import timedelta

from crawler.engine.visits import KnownPart, Part, Receipt, Step
from crawler.sources import Validators
from crawler.store import records
from crawler.store.database import Connection
from crawler.store.tables import rows_of
from crawler.util.text import storable

# After this long a part is read whatever its revision and validators say, since they may be stuck.
TRUSTED_FOR = timedelta(days=30)

_KEY = "substr(sha256(convert_to({}, 'UTF8')), 1, 16)"

_KNOWN = """
    SELECT parts.url, parts.read_at > now() - %s, revision,
           parts.etag, parts.last_modified, parts.body_hash,
           parts.last_error || ': ' || parts.last_detail, extract(epoch FROM fetched_at)::float8,
           fetched_at > greatest(last_fetched_at, now() - interval '1 day'), backfill
    FROM parts JOIN sources ON sources.id = source_id WHERE source_id = %s"""

_SAVE = f"""
    INSERT INTO parts AS old (source_id, key, url, revision, etag, last_modified, body_hash,
                              last_error, last_detail, backfill, fetched_at)
    VALUES (%(source)s, {_KEY.format("%(url)s")}, %(url)s, %(revision)s, %(etag)s,
            %(last_modified)s, %(body_hash)s, %(error)s, %(detail)s, %(backfill)s,
            CASE WHEN %(keeps_its_place)s THEN 'epoch' ELSE now() END)
    ON CONFLICT (source_id, key) DO UPDATE
        SET revision = excluded.revision, etag = excluded.etag,
            last_modified = excluded.last_modified, body_hash = excluded.body_hash,
            last_error = excluded.last_error, last_detail = excluded.last_detail,
            backfill = excluded.backfill,
            fetched_at = greatest(old.fetched_at, excluded.fetched_at),
            read_at = CASE WHEN %(unchanged)s THEN old.read_at ELSE now() END"""

_FORGET = """
    DELETE FROM parts
    WHERE source_id = ANY (%s) AND (last_error IS NOT NULL OR fetched_at < now() - 2 * %s)"""

_FENCE = "SELECT now() FROM sources WHERE id = %s AND lease_owner = %s FOR NO KEY UPDATE"


def known_parts(connection: Connection, source_id: int) -> dict[str, KnownPart]:
    known = {}
    for url, is_trusted, revision, *rest in connection.execute(_KNOWN, [TRUSTED_FOR, source_id]):
        version = (revision, Validators(*rest[:3])) if is_trusted else (None, Validators())
        known[url] = KnownPart(*version, *rest[3:])
    return known


def commit_step(connection: Connection, worker: int, step: Step) -> Receipt | None:
    """A part and its records, in one transaction. None if the source is no longer ours."""
    rows = rows_of(step.visit, step.records, backfill=step.part.is_backfill)
    source_id = step.visit.source.id
    with connection.transaction():
        if not (locked := connection.execute(_FENCE, [source_id, worker]).fetchone()):
            return None
        records.write(connection, rows, locked[0])
        save_parts(connection, source_id, [step.part])
    return Receipt.of(step.visit, rows, locked[0])


def save_parts(connection: Connection, source_id: int, parts: Iterable[Part]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(_SAVE, [_as_row(source_id, part) for part in parts])


def forget_parts(connection: Connection, source_ids: list[int]) -> None:
    """After a visit with no problem, a part that had failed or is long unseen is not listed."""
    connection.execute(_FORGET, [source_ids, TRUSTED_FOR])


def _as_row(source_id: int, part: Part) -> dict[str, object]:
    is_settled = not (part.failure or part.is_unfinished)
    validators = part.validators if is_settled else Validators()
    return {
        "source": source_id,
        "url": storable(part.url),
        "revision": storable(part.revision) if is_settled else None,
        "etag": validators.etag,
        "last_modified": validators.last_modified,
        "body_hash": validators.body_hash,
        "error": part.failure and part.failure.error,
        "detail": part.failure and part.failure.detail,
        "backfill": part.is_backfill and bool(part.failure),
        "keeps_its_place": part.keeps_its_place,
        "unchanged": part.unchanged,
    }
