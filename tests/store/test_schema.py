"""schema.sql says what the migrations make."""

from difflib import unified_diff

import psycopg
import pytest

from tests.support.project import ROOT

SCHEMA = (ROOT / "crawler/store/schema.sql").read_text()

# One line for each thing that a user has made. 16384 is the first oid that is not PostgreSQL's own.
CATALOG = r"""
    WITH relations AS (
        SELECT *, oid::regclass AS name FROM pg_class
        WHERE oid >= 16384 AND relnamespace <> 'pg_toast'::regnamespace)
    SELECT concat_ws(' ', 'relation', name, relkind, relpersistence, reloptions,
                     (SELECT 'toast ' || reloptions::text FROM pg_class
                      WHERE oid = r.reltoastrelid),
                     pg_get_partkeydef(oid), pg_get_expr(relpartbound, oid), pg_get_viewdef(oid))
    FROM relations AS r
    UNION ALL
    SELECT concat_ws(' ', 'column', name, rank() OVER (PARTITION BY name ORDER BY attnum), attname,
                     format_type(atttypid, atttypmod), nullif(attcollation, 0)::regcollation,
                     CASE WHEN attnotnull THEN 'NOT NULL' END, pg_get_expr(adbin, adrelid),
                     'identity=' || attidentity::text, 'generated=' || attgenerated::text,
                     'storage=' || attstorage::text, 'compression=' || attcompression::text,
                     'statistics=' || attstattarget, attoptions)
    FROM relations JOIN pg_attribute ON attrelid = relations.oid
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE attnum > 0 AND NOT attisdropped AND relkind NOT IN ('i', 'S')
    UNION ALL
    SELECT pg_get_indexdef(oid) FROM relations WHERE relkind IN ('i', 'I')
    UNION ALL
    SELECT concat_ws(' ', 'sequence', name, seqtypid::regtype, seqstart, seqincrement, seqmin,
                     seqmax, seqcache, seqcycle)
    FROM relations JOIN pg_sequence ON seqrelid = oid
    UNION ALL
    SELECT concat_ws(' ', 'constraint', conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE oid >= 16384
    UNION ALL
    SELECT pg_get_functiondef(oid) FROM pg_proc WHERE oid >= 16384 AND prokind <> 'a'
    UNION ALL
    SELECT concat_ws(' ', pg_get_triggerdef(oid), tgenabled) FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL
    SELECT concat_ws(' ', 'type', typname, format_type(typbasetype, typtypmod),
                     ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = pg_type.oid
                           ORDER BY enumsortorder))
    FROM pg_type WHERE oid >= 16384 AND typtype IN ('d', 'e')
    UNION ALL
    SELECT pg_get_statisticsobjdef(oid) FROM pg_statistic_ext
    UNION ALL
    SELECT 'extension ' || extname FROM pg_extension"""


def catalog(connection):
    return sorted(" ".join(line.split()) for (line,) in connection.execute(CATALOG))


@pytest.fixture(scope="module")
def difference(new_database):
    """Gives the lines by which a schema differs from a migrated database's."""
    with psycopg.connect(new_database()) as migrated:
        expected = catalog(migrated)

    def from_migrations(schema):
        with empty.transaction(force_rollback=True):
            empty.execute(schema)
            lines = unified_diff(expected, catalog(empty), n=0)
        return [line for line in lines if not line.startswith(("@@", "---", "+++"))]

    with psycopg.connect(new_database(""), autocommit=True) as empty:
        yield from_migrations


def test_schema_sql_equals_the_migrations(difference):
    lines = difference(SCHEMA)
    heading = "crawler/store/schema.sql lacks each line with a -, and alone has each with a +:"
    assert not lines, "\n".join([heading, *lines])


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ("ALTER TABLE seeds ADD stray text", "stray text"),
        ("ALTER TABLE gaps ALTER last_id TYPE numeric(31)", "numeric(31,0)"),
        ("ALTER TABLE jobs ALTER strikes SET DEFAULT 77", "strikes integer NOT NULL 77"),
        ("ALTER TABLE jobs ALTER build SET NOT NULL", 'build text "default" NOT NULL'),
        ("ALTER TABLE jobs ADD CHECK (strikes < 77)", "strikes < 77"),
        ("DROP INDEX jobs_open", "-CREATE INDEX jobs_open"),
        ("ALTER FUNCTION next_change STABLE", "STABLE"),
        ("CREATE VIEW stray AS SELECT 77 AS n", "SELECT 77"),
        ("DROP TRIGGER forget_old_url ON sources", "-CREATE TRIGGER forget_old_url"),
        ("ALTER SEQUENCE changes CACHE 77", " 77 "),
        ("ALTER TABLE sources SET (fillfactor = 77)", "fillfactor=77"),
        ("ALTER TABLE pages ALTER text SET COMPRESSION pglz", "compression=p"),
    ],
)
def test_each_kind_of_difference_is_shown(difference, change, shown):
    assert shown in "\n".join(difference(f"{SCHEMA};{change}"))
