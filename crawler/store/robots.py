"""The last good robots.txt of each origin."""

from crawler.store.database import Connection, scalar

_SAVE = """
    INSERT INTO robots (origin, rules) VALUES (%s, %s)
    ON CONFLICT (origin) DO UPDATE SET rules = excluded.rules, fetched_at = now()"""
_LOAD = "SELECT rules FROM robots WHERE origin = %s"


def save_copy(connection: Connection, origin: str, rules: str) -> None:
    connection.execute(_SAVE, [origin, rules])


def last_good_copy(connection: Connection, origin: str) -> str | None:
    rules: str | None = scalar(connection, _LOAD, [origin])
    return rules
