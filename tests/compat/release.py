"""The first release: its code, and what was recorded from it."""

import compileall
import os
import subprocess
from pathlib import Path

import psycopg

from tests.support.project import ROOT, Project

COMMIT = "d9344be"
RECORDED = Path(__file__).with_name("v1")

# Each has a recorded export, a cursor file, and what was still to come after that.
EXPORTS = {
    "entries": ["entries"],
    "tagged": ["entries", "--tag", "news", "--site", "news.test"],
    "urls": ["urls"],
    "pages": ["pages"],
    "comments": ["comments"],
    "releases": ["releases"],
}

# Scrapy loads the settings first. A forked command keeps the libraries, and forgets today's code.
_SETTINGS = """
import sys

for name in list(sys.modules):
    if name.partition(".")[0] in ("crawler", "middlewares", "pipelines", "spiders", "tests"):
        del sys.modules[name]

from tests.support.settings import *
"""


class NoHistory(Exception):
    pass


def unpack(folder):
    try:
        archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    except FileNotFoundError:
        raise NoHistory(f"git is not installed, so commit {COMMIT} cannot be had") from None
    if archive.returncode:
        cause = archive.stderr.decode(errors="replace").strip()
        raise NoHistory(f"this copy's git history lacks commit {COMMIT} ({cause})")
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    compileall.compile_dir(folder / "crawler", quiet=1)
    return folder


def restore(database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute((RECORDED / "database.sql").read_text("utf-8").encode())


class OldProject(Project):
    """Runs the commands of the release that is unpacked in `code`."""

    def __init__(self, folder, database_url, code, *, fresh=False):
        folder.mkdir()
        super().__init__(folder, database_url)
        self._fresh = fresh
        (folder / "old_settings.py").write_text(_SETTINGS)
        self.environment["SCRAPY_SETTINGS_MODULE"] = "old_settings"
        self.environment["PYTHONPATH"] = f"{code}{os.pathsep}{folder}"

    def start(self, *arguments, **options):
        return super().start(*arguments, fresh=self._fresh, **options)
