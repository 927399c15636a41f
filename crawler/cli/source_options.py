"""The flags by which `add` sets a source's options, and `probe` tries them."""

import argparse
from collections.abc import Callable
from typing import NoReturn

from crawler.cli.command import argument
from crawler.model.new_source import NewSource
from crawler.parsers.options import OPTIONS, unsetting


def add_source_options(parser: argparse.ArgumentParser) -> None:
    for name, option in OPTIONS.items():
        flag, help_ = f"--{option.flag}", option.help + "; may be repeated" * option.repeats
        if option.metavar:
            action = "append" if option.repeats else "store"
            parser.add_argument(flag, dest=name, action=action, metavar=option.metavar, help=help_)
        else:
            parser.add_argument(flag, dest=name, action=argparse.BooleanOptionalAction, help=help_)
    parser.add_argument(
        "--unset",
        metavar="NAME",
        action="append",
        default=[],
        type=argument(unsetting),
        help="remove an option, as in proxy, header or header:Cookie; may be repeated",
    )


def change_of(opts: argparse.Namespace, misused: Callable[[str], NoReturn]) -> NewSource:
    """What is unset goes first, so that `--unset header --header ...` replaces them all."""
    change = NewSource("")
    for removal in opts.unset:
        change = removal.over(change)
    for name, option in OPTIONS.items():
        if (given := getattr(opts, name)) is not None:
            try:
                change = NewSource("", edits=option.edits(given)).over(change)
            except ValueError as error:
                misused(f"--{option.flag} {error}")
    return change
