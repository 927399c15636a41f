"""Adding sources, and changing their options."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import islice

from crawler.model.new_source import CarriedState, NewSource
from crawler.policy.interval import SHORTEST
from crawler.policy.schedule import Rules
from crawler.store.database import Connection, scalar
from crawler.util.times import iso_time
from crawler.util.urls import site_of

DEFAULT_RECHECK = Rules().recheck

_ADD_BATCH = 5000
_STATE_FIELDS = [field.name for field in fields(CarriedState)]

# Two imports that share URLs in a different order would deadlock.
_LOCK_ADDING = "SELECT pg_advisory_xact_lock(hashtext('revisit add'))"

# An exempt source never rests. A dead one rests as long as this database's settings say.
_INSERT = """
    INSERT INTO sources (
        url, spider, site, tags, exempt, render, pinned, interval_seconds, timeout_seconds,
        enabled, title, status, last_error, last_detail, error_count,
        last_fetched_at, last_success_at, next_fetch_at)
    SELECT url, spider, site, tags, coalesce(exempt, false), coalesce(render, false),
           coalesce(every > 0, false),
           coalesce(nullif(coalesce(every, interval_seconds), 0), %(shortest)s),
           nullif(timeout, 0), coalesce(enabled, true), title,
           CASE WHEN woken THEN 'retrying' ELSE coalesce(status, 'new') END,
           last_error, last_detail, coalesce(error_count, 0), last_fetched_at, last_success_at,
           CASE WHEN woken THEN now()
                WHEN status = 'dead' AND last_fetched_at IS NOT NULL
                THEN least(last_fetched_at, now()) + make_interval(secs => %(recheck)s)
                ELSE coalesce(next_fetch_at, now()) END
    FROM json_to_recordset(%(batch)s) AS given (
             url text, spider text, site text, every integer, timeout float8, exempt boolean,
             render boolean, tags text[], enabled boolean, title text, status text, last_error text,
             last_detail text, error_count integer, interval_seconds integer,
             last_fetched_at timestamptz, last_success_at timestamptz, next_fetch_at timestamptz),
         LATERAL (SELECT exempt AND status IN ('parked', 'dead') AS woken) AS rest
    ON CONFLICT DO NOTHING"""

# Changed options deserve a fresh start, except that a new tag leaves a healthy source alone.
# Ending the lease discards a fetch that is still running under the old options.
_CHANGE = """
    WITH wanted AS (
        SELECT old.id,
               old.tags || ARRAY(SELECT tag FROM unnest(given.tags) AS tag
                                 WHERE tag <> ALL (old.tags)) AS tags,
               coalesce(given.exempt, old.exempt) AS exempt,
               coalesce(given.render, old.render) AS render,
               coalesce(given.every > 0, old.pinned) AS pinned,
               CASE WHEN given.every > 0 THEN given.every
                    WHEN given.every = 0 AND old.pinned THEN %(shortest)s
                    ELSE old.interval_seconds END AS interval_seconds,
               nullif(coalesce(given.timeout, old.timeout_seconds), 0) AS timeout_seconds
        FROM json_to_recordset(%(batch)s) AS given (url text, spider text, every integer,
             timeout float8, exempt boolean, render boolean, tags text[])
        JOIN sources AS old ON md5(old.url) = md5(given.url) AND old.spider = given.spider
    ), changed AS (
        SELECT wanted.*, old.status IN ('retrying', 'parked', 'dead') OR differs AS restart
        FROM wanted JOIN sources AS old USING (id),
             LATERAL (SELECT (wanted.exempt, wanted.render, wanted.pinned, wanted.interval_seconds,
                              wanted.timeout_seconds) IS DISTINCT FROM
                             (old.exempt, old.render, old.pinned, old.interval_seconds,
                              old.timeout_seconds) AS differs) AS options
        WHERE differs OR wanted.tags <> old.tags
        ORDER BY id FOR NO KEY UPDATE OF old
    ), tagged AS (
        UPDATE sources SET tags = changed.tags FROM changed
        WHERE sources.id = changed.id AND NOT restart
    ), restarted AS (
        UPDATE sources
        SET tags = changed.tags, exempt = changed.exempt, pinned = changed.pinned,
            interval_seconds = changed.interval_seconds, timeout_seconds = changed.timeout_seconds,
            render = changed.render, render_error = NULL,
            -- An unchanged file may give another text when it is loaded the other way.
            etag = CASE WHEN sources.render = changed.render THEN etag END,
            last_modified = CASE WHEN sources.render = changed.render THEN last_modified END,
            body_hash = CASE WHEN sources.render = changed.render THEN body_hash END,
            status = CASE WHEN last_success_at IS NULL THEN 'new' ELSE 'active' END,
            last_error = NULL, last_detail = NULL,
            error_count = 0, broken_count = 0, trouble_count = 0, lost_leases = 0,
            next_fetch_at = least(next_fetch_at, now()), lease_owner = NULL, lease_until = NULL
        FROM changed WHERE sources.id = changed.id AND restart
    )
    SELECT count(*) FROM changed"""


@dataclass
class Added:
    new: int = 0
    changed: int = 0
    unchanged: int = 0


def add_sources(
    connection: Connection, sources: Iterable[NewSource], recheck: float = DEFAULT_RECHECK
) -> Added:
    """Each batch commits by itself. Adding is idempotent, so a cut-off import is simply rerun."""
    added = Added()
    remaining = iter(sources)
    while batch := list(islice(remaining, _ADD_BATCH)):
        merged: dict[tuple[str, str | None], NewSource] = {}
        for source in batch:
            key = source.url, source.spider
            merged[key] = source.over(merged[key]) if key in merged else source
        rows = json.dumps([_as_row(source) for source in merged.values()], default=iso_time)
        given = {"batch": rows, "recheck": recheck, "shortest": SHORTEST}
        with connection.transaction():
            connection.execute(_LOCK_ADDING)
            new = connection.execute(_INSERT, given).rowcount
            changed = 0 if new == len(merged) else scalar(connection, _CHANGE, given)
        added.new += new
        added.changed += changed
        added.unchanged += len(batch) - new - changed
    return added


def _as_row(source: NewSource) -> dict[str, object]:
    state = {name: getattr(source.state, name) for name in _STATE_FIELDS} if source.state else {}
    return {
        **state,
        "url": source.url,
        "spider": source.spider,
        "site": site_of(source.url),
        "every": source.every,
        "timeout": source.timeout,
        "exempt": source.exempt,
        "render": source.render,
        "tags": list(dict.fromkeys(source.tags)),
    }
