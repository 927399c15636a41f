"""The base of the commands that change many sources at once."""

import argparse
from abc import abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from crawler.cli import command
from crawler.cli.selection import add_filters, resolve, selection_of
from crawler.store.database import Connection
from crawler.store.sources import Selection
from crawler.util.jsonable import to_json
from crawler.util.text import one_line


class Effect(NamedTuple):
    matched: int
    changed: int
    lines: Iterable[str]


class BulkCommand(command.Command):
    usage = "[options] [URL...]"

    @abstractmethod
    def change(
        self, connection: Connection, selection: Selection, opts: argparse.Namespace
    ) -> Effect: ...

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_filters(parser)
        parser.add_argument("--all", action="store_true", help="every source")
        parser.add_argument("--json", action="store_true", help="the counts, as one JSON object")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        selection = selection_of(args, opts)
        if selection.is_everything and not opts.all:
            self.misused("say which sources: URLs, a filter such as --error timeout, or --all")
        with self.connect() as connection:
            selection, complaints = resolve(connection, args, selection)
            result = self.change(connection, selection, opts)
        for complaint in complaints:
            self.fail(complaint)
        if opts.json:
            print(to_json({"matched": result.matched, "changed": result.changed}))
        elif result.matched:
            print(*map(one_line, result.lines), sep="\n")
        elif not complaints:
            print("No source matches.")
