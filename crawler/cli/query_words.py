"""Letting a query on the command line start with `-word`."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

# Any other argument with one dash would be read as an option and its value: -spam as -s pam.
_SHORT_OPTION = re.compile(r"-[hsL]|-s[A-Z_]+=.*|-L(DEBUG|INFO|WARNING|ERROR|CRITICAL)", re.DOTALL)


def allow_minus_words(parser: argparse.ArgumentParser) -> None:
    """They are given a space in front, which makes them values. So is all that follows `--`."""
    parse = parser.parse_known_args

    def parse_shielded(args: Sequence[str], namespace: Any = None) -> Any:
        end = args.index("--") if "--" in args else len(args)
        shielded = [f" {arg}" if _is_minus_word(arg) else arg for arg in args[:end]]
        rest = [f" {arg}" if arg.startswith("-") else arg for arg in args[end + 1 :]]
        opts, others = parse([*shielded, *rest], namespace)
        # The value of another option, as in `--tag -x`, is as it was typed.
        for name, value in vars(opts).items():
            setattr(opts, name, _unshielded(value))
        return opts, others

    parser.parse_known_args = parse_shielded  # type: ignore[method-assign, assignment]


def _is_minus_word(arg: str) -> bool:
    return bool(re.match("-[^-]", arg)) and not _SHORT_OPTION.fullmatch(arg)


def _unshielded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_unshielded, value))
    return value[1:] if isinstance(value, str) and value.startswith(" -") else value
