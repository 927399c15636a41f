"""The paths that users copied from the first release's settings into their own."""

import json
import re
import subprocess
import sys
from importlib import import_module

import pytest
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from tests.compat.release import RECORDED
from tests.compat.sites import FEED
from tests.support.project import ROOT, json_lines

OLD = json.loads((RECORDED / "surface.json").read_text())["settings"]
# SourceSpider sets this one.
SCHEDULER = "crawler.scheduler.SiteScheduler"
PATHS = sorted({SCHEDULER, *re.findall(r'"([a-z][\w.]+\.[A-Z]\w+)"', json.dumps(OLD))})
LISTS = ("EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES")
# The first release built these whatever EXTENSIONS said.
ESSENTIAL = (".Politeness", ".Worker", ".Outages", ".Frontier", ".LoopLag", ".Tally")


@pytest.fixture
def settings():
    settings = Settings()
    settings.setmodule("crawler.settings")
    return settings


@pytest.mark.parametrize("path", PATHS)
def test_it_loads(path):
    assert isinstance(load_object(path), type)


def test_it_names_the_class_that_does_its_job_today(settings):
    for name in ("SPIDER_LOADER_CLASS", "LOG_FORMATTER", "DOWNLOADER"):
        assert load_object(OLD[name]) is load_object(settings[name])
    for name in ("FEED_EXPORTERS", "DOWNLOAD_HANDLERS_BASE"):
        for key, path in OLD[name].items():
            assert load_object(path) is load_object(settings[name][key])
    load_object("crawler.SourceSpider").update_settings(settings)
    assert load_object(SCHEDULER) is load_object(settings["SCHEDULER"])


@pytest.mark.parametrize(
    ("name", "path"),
    [
        (name, path)
        for name in LISTS
        for path in OLD[f"{name}_BASE"]
        if not path.endswith(ESSENTIAL)
    ],
)
def test_none_switches_it_off(settings, name, path):
    def enabled():
        return set(map(load_object, settings.get_component_priority_dict_with_base(name)))

    before = enabled()
    settings.set(name, {path: None})
    assert before - enabled() == {load_object(path)}


def test_a_crawl_runs_with_the_old_paths_in_its_settings(project, sites):
    sites.introduce(project)
    names = ("SPIDER_LOADER_CLASS", "LOG_FORMATTER", "DOWNLOADER")
    given = {name: OLD[name] for name in names} | {
        "SCHEDULER": SCHEDULER,
        "FEED_EXPORTERS": json.dumps(OLD["FEED_EXPORTERS"]),
        "DOWNLOAD_HANDLERS": json.dumps(OLD["DOWNLOAD_HANDLERS_BASE"]),
    }
    done = project.crawl("-a", f"add={FEED}", *(f"-s{name}={given[name]}" for name in given))
    stored = json_lines((RECORDED / "entries.jsonl").read_text("utf-8"))
    assert {each["id"] for each in done.records} == {
        each["id"] for each in stored if each["source"] == FEED
    }


def test_a_module_that_never_was_is_still_missing():
    with pytest.raises(ModuleNotFoundError, match=r"crawler\.nothing"):
        import_module("crawler.nothing")


def test_an_old_path_costs_no_import_until_it_is_used():
    script = "import sys, crawler; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert "crawler.util.old_paths" in loaded
    assert not {"scrapy", "crawler.engine", "crawler.extensions", "crawler.net"} & set(loaded)
