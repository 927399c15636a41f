"""The `revisit` program: Scrapy's command line, on this project whatever folder it is run in."""

import os
import sys
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from typing import NoReturn

from scrapy import commands as scrapy_commands
from scrapy.cmdline import execute
from scrapy.settings import Settings
from scrapy.utils.project import get_project_settings

from crawler.cli.help import EXAMPLES
from crawler.util.program import COMMANDS, program
from crawler.util.text import one_line

_HOME = Path(__file__).resolve().parents[2]
# Scrapy's layout gives them names that any other project may have too.
_PACKAGES = ("spiders", "middlewares", "pipelines")
_VARIABLE = "SCRAPY_SETTINGS_MODULE"


def launch(argv: list[str]) -> None:
    if argv[1:] == ["--version"]:
        print(f"revisit {version('revisit')}")
        return
    if argv[1:2] == ["help"]:
        argv = [argv[0], *argv[2:3], "--help"]
    if argv[1:] in ([], ["-h"], ["--help"]):
        print("\n".join(_overview()))
        return
    settings = _settings()
    _require_own_packages()
    if settings["COMMANDS_MODULE"] == COMMANDS:
        _require_command(argv[1])
    execute(argv, settings)


def _settings() -> Settings:
    module = os.environ[_VARIABLE] = os.environ.get(_VARIABLE) or "crawler.settings"
    advice = "unset it, or start that module with `from crawler.settings import *`"
    try:
        settings = get_project_settings()
    except ImportError as error:
        _stop(f"{_VARIABLE} names {module}, which cannot be imported ({error}): {advice}")
    if "CRAWL_FETCH_TIMEOUT" not in settings:
        _stop(f"{_VARIABLE} names {module}, which has another project's settings: {advice}")
    return settings


def _require_own_packages() -> None:
    for name in _PACKAGES:
        spec = find_spec(name)
        if not spec:
            _stop(f"its `{name}` package is missing: install revisit again")
        found = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
        if found.resolve() != _HOME / name:
            _stop(
                f"{found} hides revisit's own `{name}` package: rename it, or take its folder "
                "off PYTHONPATH and run from another"
            )


def _require_command(name: str) -> None:
    if name.startswith("-") or name in (*_own_commands(), *_names_in(scrapy_commands.__path__)):
        return
    guess = "".join(f"did you mean `{each}`? " for each in get_close_matches(name, EXAMPLES, 1))
    _stop(f"there is no command {name!r}; {guess}`{program()} --help` lists them", status=2)


def _overview() -> Iterator[str]:
    yield "revisit keeps other people's feeds, sitemaps, pages and comment streams fresh."
    yield f"\nUsage: {program()} COMMAND [options]\n"
    for name in _own_commands():
        yield f"  {name:<10} {import_module(f'{COMMANDS}.{name}').Command().short_desc()}"
    yield f"\n`{program()} COMMAND --help` has options and examples. Scrapy's commands work too."


def _own_commands() -> list[str]:
    found = _names_in(import_module(COMMANDS).__path__)
    return [name for name in dict.fromkeys([*EXAMPLES, *found]) if name in found]


def _names_in(package_path: Iterable[str]) -> list[str]:
    return [module.name for module in iter_modules(package_path)]


def _stop(cause: str, status: int = 1) -> NoReturn:
    print(f"revisit: {one_line(cause, 1000)}", file=sys.stderr)
    sys.exit(status)
