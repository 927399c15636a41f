"""The name of the program."""

import os
import sys
from pathlib import Path


def program() -> str:
    """How the user started us, for hints that can be pasted."""
    name = Path(sys.argv[0]).name
    return os.environ.get("REVISIT_COMMAND") or ("revisit" if name == "revisit" else "scrapy")
