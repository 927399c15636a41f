import argparse
from typing import Any, ClassVar

from crawler.cli import command
from crawler.engine.spider_loader import load_spiders


class Command(command.Command):
    """List the spiders."""

    default_settings: ClassVar[dict[str, Any]] = {"LOG_ENABLED": False}

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        for name in load_spiders(self.settings):
            print(name)
