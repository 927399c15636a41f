"""Lays out the wheel and the egg that `scrapyd-deploy` uploads. All else is in pyproject.toml."""

import shutil
import tempfile
from configparser import ConfigParser
from pathlib import Path

from setuptools import setup
from setuptools.command.bdist_egg import bdist_egg
from setuptools.command.build_py import build_py

# crawler/util/own_packages.py finds them in either place.
NESTED = ("spiders", "middlewares", "pipelines")

# scrapyd puts the egg last on sys.path, where a copy of revisit that is installed on the node
# would hide it. Only an egg has this module, and Scrapy imports it before any other of ours.
SETTINGS_MODULE = "revisit_egg_settings"
SETTINGS_CODE = """\
import os
import sys

sys.path.insert(0, os.path.dirname(__file__))

from {settings} import *
"""


class ScrapydEgg(bdist_egg):
    def finalize_options(self) -> None:
        # Nothing is written to the checkout, and nothing stale is picked up from it.
        self._scratch = tempfile.TemporaryDirectory(prefix="revisit-egg-")
        self.distribution.get_command_obj("build").build_base = self._scratch.name
        self.distribution.get_command_obj("egg_info").egg_base = self._scratch.name
        self.distribution.entry_points = {"scrapy": [f"settings = {SETTINGS_MODULE}"]}
        self.distribution.include_package_data = False
        super().finalize_options()

    def run(self) -> None:
        config = ConfigParser()
        config.read("scrapy.cfg")
        with self._scratch:
            Path(self.bdist_dir).mkdir(parents=True)
            code = SETTINGS_CODE.format(settings=config["settings"]["default"])
            Path(self.bdist_dir, f"{SETTINGS_MODULE}.py").write_text(code)
            super().run()

    def copy_metadata_to(self, target_dir: str) -> None:
        # setuptools' own finds nothing outside the checkout.
        shutil.copytree(self.egg_info, target_dir, dirs_exist_ok=True)


class NestingBuild(build_py):
    """Installed at the top level, NESTED would hide a project's own packages of those names."""

    def run(self) -> None:
        built = Path(self.build_lib)
        # Whatever an earlier build left there would be packed too.
        for name in ("crawler", *NESTED):
            shutil.rmtree(built / name, ignore_errors=True)
        super().run()
        if not self.editable_mode and "bdist_egg" not in self.distribution.commands:
            for name in NESTED:
                (built / name).rename(built / "crawler" / name)


setup(cmdclass={"bdist_egg": ScrapydEgg, "build_py": NestingBuild})
