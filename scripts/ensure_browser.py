"""Installs a Chromium for the tests, unless a crawl could start one already."""

import asyncio
import logging
import os
import shutil
import subprocess
import sys

from crawler.errors import FetchError
from crawler.net.render.browser import Chromium

PLAYWRIGHT = [[sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]]
APT_INSTALL = ["apt-get", "install", "--yes", "--no-install-recommends"]
# The shell is the smaller download and starts faster, but not every system has it.
APT_SHELL = [["apt-get", "update"], [*APT_INSTALL, "chromium-headless-shell"]]
APT_WHOLE = [[*APT_INSTALL, "chromium"]]
QUIETLY = {"DEBIAN_FRONTEND": "noninteractive", "PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT": "10000"}


async def trouble() -> str | None:
    """Why no browser starts, if none does."""
    try:
        await (await Chromium.start(None)).stop()
    except FetchError as error:
        return error.detail
    return None


def install(commands: list[list[str]]) -> str:
    """What the commands printed. Whether they worked is judged by starting the browser."""
    print(f"revisit: installing a browser: {' '.join(commands[-1])} ...", file=sys.stderr)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return "".join(
        subprocess.run(command, env=os.environ | QUIETLY, **options).stdout for command in commands
    )


def main() -> None:
    logging.disable(logging.WARNING)
    # The system's package brings its libraries, and comes where Playwright's download cannot.
    may_use_apt = os.geteuid() == 0 and shutil.which("apt-get")
    ways = [APT_SHELL, APT_WHOLE, PLAYWRIGHT] if may_use_apt else [PLAYWRIGHT]
    output = ""
    while cause := asyncio.run(trouble()):
        if not ways:
            sys.exit(f"{output}\nrevisit: {cause}")
        output += install(ways.pop(0))


if __name__ == "__main__":
    main()
