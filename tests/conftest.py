import itertools
import shutil
import ssl
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
import pytest
import trustme
from hypothesis import HealthCheck, settings
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from crawler.store.embedded import EmbeddedServer
from crawler.store.migrate import migrate
from tests.support.project import Project
from tests.support.web import Web

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@contextmanager
def reachable_folder(parent=None):
    """pytest's own folders are closed to the user that a server started by root runs as."""
    folder = Path(tempfile.mkdtemp(prefix="revisit-test-", dir=parent))
    folder.chmod(0o711)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def memory_folder():
    """Copying a database for each test costs less there. Containers often give it little room."""
    folder = Path("/dev/shm")
    return folder if folder.is_dir() and shutil.disk_usage(folder).free > 4 * 2**30 else None


@pytest.fixture
def data_dir():
    with reachable_folder() as folder:
        yield folder / "data"


@pytest.fixture(scope="session")
def new_database():
    """Makes a database on a real server, and gives its connection string."""
    numbers = itertools.count()

    def create(options="TEMPLATE migrated", name=None):
        name = name or f"test_{next(numbers)}"
        with psycopg.connect(server.attach(), autocommit=True) as connection:
            # From PostgreSQL 15 the default copies the template through the WAL, which is slower.
            strategy = "STRATEGY file_copy" if connection.info.server_version >= 150000 else ""
            connection.execute(f"CREATE DATABASE {name} {options} {strategy}")
        return make_conninfo(server.attach(), dbname=name)

    with reachable_folder(memory_folder()) as folder:
        server = EmbeddedServer(folder / "data")
        try:
            with psycopg.connect(create("", name="migrated"), autocommit=True) as connection:
                migrate(connection)
                # This server is never crashed, and makes a database for each test.
                connection.execute("ALTER SYSTEM SET fsync = off")
                connection.execute("SELECT pg_reload_conf()")
            yield create
        finally:
            server.detach()


@pytest.fixture
def project(tmp_path, new_database):
    url = new_database()
    with closing(Project(tmp_path, url)) as project:
        yield project
    # Kept to the end, these would come to gigabytes.
    with psycopg.connect(url, dbname="postgres", autocommit=True) as connection:
        name = conninfo_to_dict(url)["dbname"]
        connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@pytest.fixture
def connection(project):
    with psycopg.connect(project.database_url, autocommit=True) as connection:
        yield connection


@pytest.fixture
def web():
    with closing(Web()) as web:
        yield web


@pytest.fixture
def certify(project):
    """Makes a server's TLS context. The project trusts it unless `authority` is another."""
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(project.folder / "ca.pem")
    project.environment["SSL_CERT_FILE"] = str(project.folder / "ca.pem")

    def context_for(name, authority=trusted, **options):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name, **options).configure_cert(context)
        return context

    return context_for
