"""Reading the versions of a page."""

from crawler.model.page_version import PageVersion
from crawler.store.database import Connection, Row, rows

_LIST = """
    SELECT version, seen_at, title, octet_length(text) AS bytes, is_baseline AS baseline
    FROM page_versions WHERE source_id = %(id)s
    UNION ALL
    SELECT version, coalesce(baseline_at, changed_at), title, octet_length(text),
           baseline_at IS NOT NULL
    FROM pages WHERE source_id = %(id)s
    ORDER BY version"""

_ONE = """
    SELECT version AS number, seen_at, title, text, masked, reading, is_baseline
    FROM page_versions WHERE source_id = %(id)s AND version = %(number)s
    UNION ALL
    SELECT version, coalesce(baseline_at, changed_at), title, text, masked, reading_of(pages),
           baseline_at IS NOT NULL
    FROM pages WHERE source_id = %(id)s AND version = %(number)s"""


def list_versions(connection: Connection, source_id: int) -> list[Row]:
    """The oldest first, without their texts."""
    return rows(connection, _LIST, id=source_id)


def load_version(connection: Connection, source_id: int, number: int) -> PageVersion | None:
    found = rows(connection, _ONE, id=source_id, number=number)
    return PageVersion(**found[0]) if found else None
