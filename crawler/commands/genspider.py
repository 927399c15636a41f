import argparse
import shlex
from pathlib import Path

from scrapy.commands import genspider

from crawler.cli import command
from crawler.errors import RevisitError
from crawler.util.program import program


class Command(command.Command, genspider.Command):
    """Write a new spider.

    Write a SourceSpider whose first source is the URL. It goes into the project's package of
    spiders or, outside a project, into the working folder.
    """

    usage = "[options] NAME URL"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        is_writing = not (opts.list or opts.dump)
        if is_writing and not (len(args) == 2 and args[0]):
            self.misused("give a name and a URL")
        if is_writing and not self.settings["NEWSPIDER_MODULE"]:
            self._write_here(args, opts)
        else:
            genspider.Command.run(self, args, opts)

    def _write_here(self, args: list[str], opts: argparse.Namespace) -> None:
        module = genspider.sanitize_module_name(args[0])
        file = Path(f"{module}.py")
        if file.exists() and not opts.force:
            raise RevisitError(f"{file} is there already; --force replaces it")
        genspider.Command.run(self, args, opts)
        if file.exists():
            print(f"It is in {file}. To run it:")
            print(
                f"  export PYTHONPATH={shlex.quote(str(Path.cwd()))} CRAWL_SPIDER_MODULES={module}"
            )
            print(f"  {program()} crawl {shlex.quote(args[0])}")
