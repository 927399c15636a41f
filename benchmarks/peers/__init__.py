"""Other crawlers, run from a venv of their own. Each is a script: `add`, `crawl` or `entries`."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.blogs import Stored
from benchmarks.harness.lab import Store
from benchmarks.harness.process import Usage

_HERE = Path(__file__).parent
_VENV = _HERE.parent / ".venv"
_PYTHON = str(_VENV / "bin" / "python")
_PINS = _HERE / "requirements.txt"
_NAMED = ("Scrapy", "feedparser", "psycopg", "reader")


def install() -> str:
    """Make the venv if it is missing or stale. Returns the peers' versions."""
    pins, stamp = _PINS.read_text(), _VENV / "installed"
    wanted = f"{_VENV}\n{sys.version}\n{pins}"
    if not (stamp.exists() and stamp.read_text() == wanted):
        print(f"installing the peers into {_VENV} ...", file=sys.stderr)
        for command in (
            [sys.executable, "-m", "venv", "--clear", str(_VENV)],
            [_PYTHON, "-m", "pip", "install", "--quiet", "-r", str(_PINS)],
        ):
            if subprocess.call(command):
                sys.exit("could not install the peers; `--only ours` runs without them")
        stamp.write_text(wanted)
    pinned = (line.partition("==") for line in pins.splitlines())
    return ", ".join(f"{name} {version}" for name, _, version in pinned if name in _NAMED)


class Peer(NamedTuple):
    script: str
    store: Store
    settings: dict[str, str]

    def add(self, urls: list[str]) -> None:
        self._run("add", str(self.store.listing(urls)))

    def crawl(self) -> Usage:
        return self._run("crawl")

    def entries(self) -> Iterator[Stored]:
        file = self.store.lab.folder / "entries.jsonl"
        self._run("entries", str(file))
        with file.open() as lines:
            yield from map(json.loads, lines)

    def _run(self, *arguments: str) -> Usage:
        environment = {"DATABASE_URL": self.store.url, **self.settings}
        return self.store.lab.run([_PYTHON, str(_HERE / self.script), *arguments], environment)
