"""File locks. The kernel releases them however their holder ends, so they never go stale."""

import fcntl
import io
import os
from pathlib import Path
from typing import IO


def open_lock(path: Path) -> io.FileIO:
    file = io.FileIO(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+")
    os.fchmod(file.fileno(), 0o600)  # Whatever the umask.
    return file


def try_exclusive(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_held(path: Path) -> bool:
    with open_lock(path) as file:
        return not try_exclusive(file)
