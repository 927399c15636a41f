import argparse
from dataclasses import replace

from crawler.cli import command
from crawler.cli.source_options import add_source_options, change_of
from crawler.engine.adding import read_targets
from crawler.model.config import Config
from crawler.model.new_source import NewSource
from crawler.parsers.source_list import clean_tags
from crawler.util.times import parse_duration


class Command(command.Command):
    """Add sources, or change their options.

    Add sources. A file may be a list of URLs, OPML, CSV or JSON Lines; - reads standard input.
    Adding a source again with changed options clears its park; options that are not given stay as
    they are.
    """

    usage = "[options] URL_OR_FILE..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--spider", metavar="NAME", help="who fetches it (default: feeds)")
        parser.add_argument(
            "--every",
            metavar="DURATION",
            type=command.argument(_every),
            help="pin the interval, as in 30m; auto lets it adapt again",
        )
        parser.add_argument(
            "--timeout",
            metavar="DURATION",
            type=command.argument(lambda text: 0 if text == "default" else parse_duration(text)),
            help="this source's own fetch budget; default removes it",
        )
        parser.add_argument(
            "--tag",
            action="extend",
            default=[],
            type=command.argument(lambda tag: clean_tags([tag])),
            help="may be repeated",
        )
        parser.add_argument(
            "--untag",
            metavar="TAG",
            action="extend",
            default=[],
            type=command.argument(lambda tag: (tag, *clean_tags([tag]))),
            help="remove a tag; may be repeated",
        )
        parser.add_argument("--exempt", action=argparse.BooleanOptionalAction, help="never park it")
        parser.add_argument(
            "--render",
            action=argparse.BooleanOptionalAction,
            help="load it in a browser; without --spider, either form means the pages spider",
        )
        add_source_options(parser)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args:
            self.misused("give a URL or a file of them")
        spiders = self.source_spiders()
        if opts.spider:
            self.require_spider(opts.spider)
        options = NewSource(
            "", opts.spider, opts.every, opts.timeout, opts.exempt, tuple(opts.tag), opts.render
        )
        options = replace(options, untags=tuple(opts.untag)).over(change_of(opts, self.misused))
        addition = read_targets(args, options, spiders, "feeds", render_spider="pages")
        with self.connect() as connection:
            print(addition.store(connection, Config.from_settings(self.settings).recheck))
        if addition.refusals:
            self.exitcode = command.FAILED


def _every(text: str) -> int:
    return 0 if text == "auto" else max(1, round(parse_duration(text)))
