import shutil
from contextlib import contextmanager
from hashlib import sha256

import psycopg
import pytest

from crawler.errors import RevisitError
from crawler.store.migrate import bundled, migrate
from tests.support.project import ROOT, eventually

RELEASED = {
    1: "190773e33bd99b3448e34ef4efd584f540bb54ebc5b437dd38f52ddc980b9938",
    2: "4b004f3875d313e09ae2081ba13834819a001976894b33fb88e7a756b7b1d941",
    3: "f40389533b1b36891917afde1dc132804d27e848617ce6bd77d86bc5e1f12884",
    4: "81ea85f4b50986eece24b9373ac14d0abae63e1e74029e9839431630e6672432",
}


def tables(connection):
    found = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return {name for (name,) in found}


def test_processes_that_start_together_migrate_once(project, new_database):
    project.database_url = new_database("")
    with project.connect() as holder:
        # Holds them all at the door, so that they really do race.
        holder.execute("SELECT pg_advisory_lock(%s)", [int.from_bytes(b"revisit")])
        commands = [
            project.start("add", f"http://{n}.test/", CRAWL_DATABASE_URL=project.database_url)
            for n in range(4)
        ]
        waiting = """pg_locks WHERE NOT granted
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""
        eventually(lambda: project.count(waiting) == 4)
    assert [command.wait() for command in commands] == [0] * 4
    assert project.count("revisit_migrations") == len(bundled())
    assert project.count("sources") == 4


def test_a_failing_migration_leaves_nothing_behind(new_database):
    with psycopg.connect(new_database(""), autocommit=True) as connection:
        with pytest.raises(RevisitError, match="changed nothing"):
            migrate(connection, bundled() | {999: "CREATE TABLE half (); SELECT nonsense"})
        assert tables(connection) == set()


def test_an_older_build_runs_beside_a_newer_schema(project, connection):
    migrate(connection, bundled() | {999: "ALTER TABLE sources ADD COLUMN later text"})
    project.run("add", "http://a.test/")
    assert project.source("http://a.test/").later is None


def test_somebody_else_s_table_is_left_alone(project, new_database):
    project.database_url = new_database("")
    project.sql("CREATE TABLE entries (theirs text)")
    line = project.refuses("status", CRAWL_DATABASE_URL=project.database_url)
    assert 'changed nothing: relation "entries" already exists' in line


def test_a_database_that_is_not_utf8_is_refused(project, new_database):
    url = new_database("TEMPLATE template0 ENCODING 'LATIN1'")
    assert "encoding is LATIN1" in project.refuses("status", CRAWL_DATABASE_URL=url)


def checksums(connection):
    return dict(connection.execute("SELECT version, checksum FROM revisit_migrations").fetchall())


def digests(migrations):
    return {version: sha256(sql.encode()).hexdigest() for version, sql in migrations.items()}


@contextmanager
def statements(connection):
    sent = []

    class Noting(psycopg.Cursor):
        def execute(self, query, *arguments, **options):
            sent.append(query)
            return super().execute(query, *arguments, **options)

    connection.cursor_factory = Noting
    yield sent
    connection.cursor_factory = psycopg.Cursor


def test_each_migration_has_its_checksum_and_the_released_ones_never_change(connection):
    assert checksums(connection) == digests(bundled())
    assert {version: checksums(connection)[version] for version in RELEASED} == RELEASED


def test_no_two_migrations_share_a_number():
    assert len(list(ROOT.glob("crawler/store/migrations/*.sql"))) == len(bundled())


def test_a_checksum_that_an_older_build_left_out_is_filled_in(connection):
    connection.execute("INSERT INTO revisit_migrations VALUES (998), (999)")
    known = bundled() | {998: "SELECT it_is_not_applied_again"}
    migrate(connection, known)
    assert checksums(connection) == digests(known) | {999: None}


def test_a_changed_migration_is_named_and_nothing_is_applied(project, connection):
    changed = bundled() | {2: bundled()[2] + "-- edited", 999: "CREATE TABLE later ()"}
    with pytest.raises(RevisitError, match="migration 0002 in this build is not the one"):
        migrate(connection, changed)
    assert "later" not in tables(connection)

    connection.execute("UPDATE revisit_migrations SET checksum = 'other' WHERE version = 3")
    assert "migration 0003 in this build is not the one" in project.refuses("status")
    connection.execute("UPDATE revisit_migrations SET checksum = NULL WHERE version = 3")
    project.run("status")
    assert checksums(connection) == digests(bundled())


def test_crlf_line_ends_are_no_change(connection, tmp_path, monkeypatch):
    folder = shutil.copytree(ROOT / "crawler/store/migrations", tmp_path / "migrations")
    for file in folder.glob("*.sql"):
        file.write_text(file.read_text(), newline="\r\n")
    monkeypatch.setattr("importlib.resources.files", lambda package: folder)
    assert digests(bundled()) == checksums(connection)


def test_an_up_to_date_database_costs_two_queries(connection):
    with statements(connection) as sent:
        migrate(connection)
    assert len(sent) == 2


@pytest.mark.parametrize(
    "restriction", ["SET ROLE pg_read_all_data", "SET default_transaction_read_only = on"]
)
def test_a_reader_needs_the_migrations_but_not_their_checksums(connection, restriction):
    connection.execute("UPDATE revisit_migrations SET checksum = NULL WHERE version = 1")
    connection.execute(restriction)
    with statements(connection) as sent:
        migrate(connection)
    assert len(sent) == 2
    with pytest.raises(RevisitError, match="migration 0002"):
        migrate(connection, bundled() | {2: "-- edited"})
    with pytest.raises(RevisitError, match=r"changed nothing: .*(must be owner|read-only)"):
        migrate(connection, bundled() | {999: "ALTER TABLE sources ADD later text"})
