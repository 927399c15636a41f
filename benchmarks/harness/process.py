"""What a command costs, from its start to its exit, with every process that it starts."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil  # type: ignore[import-untyped, unused-ignore]

SAMPLE_SECONDS = 0.5
Watcher = Callable[[psutil.Process], object]


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    postgres_cpu: float = 0

    @property
    def total_cpu(self) -> float:
        return self.cpu + self.postgres_cpu


def median_usage(usages: Sequence[Usage]) -> Usage:
    return Usage(*map(median, zip(*usages, strict=True)))


def measure(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    watcher: Watcher | None = None,
) -> Usage:
    """Exits with the command's output if it fails. `watcher` is called at each sample."""
    with TemporaryFile() as output:
        started = time.monotonic()
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        tree = _Tree(child.pid, watcher)
        tree.start()
        try:
            _, status, used = os.wait4(child.pid, 0)
            wall = time.monotonic() - started
            child.returncode = os.waitstatus_to_exitcode(status)
        finally:
            child.kill()
            tree.stop()
        if child.returncode:
            output.seek(0)
            said = output.read()[-4000:].decode(errors="replace")
            sys.exit(f"{said}\n`{' '.join(command)}` exited with {child.returncode}")
    # The kernel's figures are exact, but leave out a child that was never waited for, and give the
    # memory of the largest process alone. The samples make up for both.
    cpu = max(used.ru_utime + used.ru_stime, sum(tree.cpu.values()))
    return Usage(wall, cpu, max(used.ru_maxrss * 1024, tree.most_bytes) / 1e6)


def cpu_seconds(pid: int) -> float:
    """Of its living threads, and finer than the 10 ms of psutil."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


class _Tree(threading.Thread):
    def __init__(self, pid: int, watcher: Watcher | None) -> None:
        super().__init__(daemon=True)
        self._root = psutil.Process(pid)
        self._watcher = watcher
        self._ended = threading.Event()
        self.cpu: dict[int, float] = {}
        self.most_bytes = 0

    def run(self) -> None:
        while not self._ended.wait(SAMPLE_SECONDS):
            with suppress(psutil.Error):
                members = family(self._root)
                self.cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in members}
                self.most_bytes = max(self.most_bytes, sum(m.memory_info().rss for m in members))
                if self._watcher:
                    self._watcher(self._root)

    def stop(self) -> None:
        self._ended.set()
        self.join()
