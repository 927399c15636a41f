"""What the commands share, and the `revisit` program."""

import sys

from crawler.util.program import collect_seldom


def main() -> None:
    collect_seldom()
    from crawler.cli.launch import launch

    launch(sys.argv)
