"""The condition that a record matches a query."""

from psycopg.sql import SQL, Composable, Literal

from crawler.store.records import Table

_MATCHES = SQL("to_tsvector('simple', to_jsonb(record)) @@ websearch_to_tsquery('simple', {query})")


def check_query(text: str) -> str:
    """Raises ValueError with the cause."""
    if not text.strip() or "\0" in text:
        raise ValueError("a query needs a word")
    return text


def matching(table: Table, query: str | None) -> Composable:
    """For a statement that calls the table `record`."""
    return _MATCHES.format(query=Literal(query.replace("%", " "))) if query else SQL("true")
