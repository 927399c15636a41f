from contextlib import closing

import pytest

from tests.compat.release import restore
from tests.compat.sites import Sites
from tests.support.project import Project


@pytest.fixture
def sites():
    with closing(Sites(edition=2)) as sites:
        yield sites


@pytest.fixture
def upgraded(tmp_path, new_database, sites):
    """Today's code on the first release's database, which its first command will migrate."""
    with closing(Project(tmp_path, new_database(""))) as project:
        restore(project.database_url)
        sites.introduce(project)
        yield project
