import argparse

from crawler.cli import command


class Command(command.Command):
    def short_desc(self) -> str:
        return "Take an offline tour, in a scratch database"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.cli.demo.tour import run_tour
        from crawler.model.config import Config

        if args:
            self.misused("demo takes no arguments")
        run_tour(Config.from_settings(self.settings).postgres_bin)
