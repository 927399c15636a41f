"""Subscribers as a table, for `notify list` and `status`."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from crawler.cli.tables import Figure, table
from crawler.model.notifications import DEFAULT_TYPES
from crawler.store.database import Row
from crawler.util.times import relative_time


def subscriber_table(subscribed: Sequence[Row], now: datetime) -> Iterator[str]:
    return table(
        ["SUBSCRIBER", "RECEIVER", "WANTS", "BACKLOG", "REJECTED", "DELIVERED", "LAST ERROR"],
        (
            [
                row["name"],
                row["url"],
                _wants(row),
                Figure(f"{row['backlog']:,}{'' if row['backlog_is_exact'] else '+'}"),
                row["set_aside"],
                row["delivered_at"] and relative_time(row["delivered_at"], now),
                row["last_error"]
                and f"{row['last_error']}, {relative_time(row['last_error_at'], now)}",
            ]
            for row in subscribed
        ),
    )


def _wants(row: Row) -> str:
    parts = ["news" if row["types"] == DEFAULT_TYPES else " ".join(row["types"])]
    parts += [f"{name} {' '.join(values)}" for name, values in row["filters"].items()]
    return ", ".join([*parts, f"matching {row['match']}"] if row["match"] else parts)
