import argparse
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from crawler.cli import command
from crawler.cli.selection import add_filters, resolve, selection_of
from crawler.cli.tables import table
from crawler.model.config import whole_number
from crawler.store import reports
from crawler.store.sources import list_sources
from crawler.util.jsonable import to_json
from crawler.util.logs import say
from crawler.util.times import relative_time


class Command(command.Command):
    def syntax(self) -> str:
        return "[options] [URL...]"

    def short_desc(self) -> str:
        return "List sources with their state"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_filters(parser)
        parser.add_argument("--json", action="store_true", help="a JSON array with every field")
        parser.add_argument(
            "--limit",
            metavar="N",
            type=command.argument(lambda text: whole_number("it", text)),
            help="list N at most",
        )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        selection = selection_of(args, opts)
        with (
            self.connect() as connection,
            closing(
                list_sources(connection, resolve(connection, args, selection)[0], opts.limit)
            ) as sources,
        ):
            if opts.json:
                _print_array(sources)
                return
            now = reports.now(connection)
            lines = table(
                ["URL", "SPIDER", "STATUS", "ERROR", "FAILURES", "FETCHED", "NEXT", "DETAIL"],
                (
                    [
                        source["url"],
                        source["spider"],
                        source["status"],
                        source["last_error"],
                        source["error_count"],
                        source["last_fetched_at"] and relative_time(source["last_fetched_at"], now),
                        relative_time(max(source["next_fetch_at"], now), now)
                        if source["enabled"]
                        else "paused",
                        source["last_detail"] or "",
                    ]
                    for source in sources
                ),
            )
            header, first = next(lines), next(lines, None)
            if first is None:
                say(
                    "There are no sources yet." if selection.is_everything else "No source matches."
                )
                return
            print(header, first, sep="\n")
            for line in lines:
                print(line)


def _print_array(rows: Iterable[dict[str, Any]]) -> None:
    print("[", end="")
    for number, row in enumerate(rows):
        print("," if number else "", to_json(row), sep="\n", end="")
    print("\n]")
