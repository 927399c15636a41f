"""Which database `status` reads."""

import json
import re
import subprocess
import sys

from psycopg.conninfo import conninfo_to_dict

from tests.support.project import PATIENCE, ROOT


def test_it_names_an_empty_database_without_its_password(project):
    given = conninfo_to_dict(project.database_url)
    host, name = given["host"], given["dbname"]
    # The port comes from the environment, as libpq allows.
    url = f"postgresql://postgres:s3cret@/{name}?host={host}"
    text, data = (
        project.run("status", *form, CRAWL_DATABASE_URL=url, PGPORT=5432).stdout
        for form in ([], ["--json"])
    )
    assert text.startswith("Healthy, but empty.\nNotice: this database has no sources")
    assert f"Database: {name} on {host}, port 5432.\n" in text
    found = json.loads(data)
    assert found["database"] == {"host": host, "port": 5432, "name": name, "folder": None}
    assert [notice["kind"] for notice in found["notices"]] == ["no-sources"]
    assert "s3cret" not in text + data


def test_the_documented_wrapper_reads_the_service_s_environment_file(project):
    project.add("https://example.org/feed")
    settings = project.folder / "revisit.env"
    settings.write_text(f'# the service\nCRAWL_DATABASE_URL="{project.database_url}"\n')
    script = re.search("#!/bin/sh[^`]+", (ROOT / "docs/howto/production.md").read_text())[0]
    for documented, here in {
        "/etc/revisit.env": str(settings),
        "/var/lib/revisit": str(project.folder / "data"),
        "runuser -u revisit -- /opt/revisit/bin/revisit": f"{sys.executable} -m scrapy",
    }.items():
        assert documented in script
        script = script.replace(documented, here)
    del project.environment["CRAWL_DATABASE_URL"]
    shown = subprocess.check_output(
        ["sh", "-c", script, "revisit", "status"],
        env=project.environment,
        cwd=project.folder,
        text=True,
        timeout=PATIENCE,
    )
    assert "To fetch what is due:  sudo revisit crawl feeds" in shown
