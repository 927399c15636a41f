"""Keeps the dotted paths that a release offered working after their classes have moved."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "crawler.downloader.Downloader": "crawler.net.hooks.Downloader",
    "crawler.exporters.CsvExporter": "crawler.extensions.exporters.CsvExporter",
    "crawler.exporters.JsonLinesExporter": "crawler.extensions.exporters.JsonLinesExporter",
    "crawler.logs.VisitLogFormatter": "crawler.extensions.log_formatter.VisitLogFormatter",
    "crawler.net.dispatch.Dispatcher": "crawler.engine.handler.DownloadHandler",
    "crawler.scheduler.SiteScheduler": "crawler.engine.scheduler.SiteScheduler",
    "crawler.spider_loader.SpiderLoader": "crawler.engine.spider_loader.SpiderLoader",
    # These were extensions of their own. No crawl runs without them, whatever EXTENSIONS says.
    "crawler.extensions.loop_lag.LoopLag": "crawler.engine.wiring.Wiring",
    "crawler.extensions.tally.Tally": "crawler.engine.wiring.Wiring",
    "crawler.frontier.Frontier": "crawler.engine.wiring.Wiring",
    "crawler.outages.Outages": "crawler.engine.wiring.Wiring",
    "crawler.politeness.Politeness": "crawler.engine.wiring.Wiring",
    "crawler.worker.Worker": "crawler.engine.wiring.Wiring",
}


class OldPathFinder:
    """Makes up each module that is gone. Python asks it last, so a real module always wins."""

    def install(self) -> None:
        sys.meta_path.append(self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        # importlib.abc, which has the loader's base class, is slow to import.
        return ModuleSpec(name, self) if _moved_from(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """None asks for an ordinary module."""

    def exec_module(self, module: ModuleType) -> None:
        for old_name, new_path in _moved_from(module.__name__).items():
            home, _, name = new_path.rpartition(".")
            setattr(module, old_name, getattr(import_module(home), name))


def _moved_from(module: str) -> dict[str, str]:
    paths = ((old.rpartition("."), new) for old, new in MOVED.items())
    return {name: new for (home, _, name), new in paths if home == module}
