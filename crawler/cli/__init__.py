"""What the commands share, and the `revisit` program."""

import sys


def main() -> None:
    from crawler.cli.launch import launch

    launch(sys.argv)
