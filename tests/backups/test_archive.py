"""The file of a backup: read back whole, or refused with the cause."""

import gzip
import io

import pytest

from crawler.store.backups import archive
from crawler.store.backups.archive import BadArchive, Manifest, RowBlock, zstd

MANIFEST = Manifest("2026-01-02T03:04:05Z", [1], {"seeds": {"key": "text"}}, {"changes": 7}, [])
BLOCKS = [RowBlock("seeds", b"end\n"), RowBlock("seeds", "é\\t\n".encode() * 99)]
# What this format's first version writes. Every later release must read it.
PLAIN = b"""revisit backup 1
{"made_at": "2026-01-02T03:04:05Z", "migrations": [1], "tables": {"seeds": {"key": "text"}}, \
"sequences": {"changes": 7}, "indexed": []}
{"table": "seeds", "size": 4}
end
end
"""


def written():
    archive.write_archive(file := io.BytesIO(), MANIFEST, BLOCKS)
    return file.getvalue()


def read(data):
    with archive.reading_archive(io.BufferedReader(io.BytesIO(data))) as (manifest, blocks):
        return manifest, list(blocks)


def test_it_reads_back():
    assert read(written()) == (MANIFEST, BLOCKS)
    assert read(zstd.compress(PLAIN)) == (MANIFEST, BLOCKS[:1])


def test_a_cut_at_any_byte_is_named():
    whole = written()
    for length in range(1, len(whole)):
        with pytest.raises(BadArchive, match="is cut off"):
            read(whole[:length])


def test_no_changed_byte_is_taken_for_data():
    whole, refused = written(), 0
    for place, byte in enumerate(whole):
        try:
            found = read(whole[:place] + bytes([byte ^ 1]) + whole[place + 1 :])
        except BadArchive:
            refused += 1
        else:
            assert found == (MANIFEST, BLOCKS)  # such as the size of the window
    assert refused > len(whole) - 10


OTHERS = {
    "is empty": b"",
    "pg_restore loads": b"PGDMP\x01\x0e",
    "psql loads": b"--\n-- PostgreSQL database dump\n--\n",
    "not a file that `backup` wrote": gzip.compress(written()),
    "not a file that": zstd.compress(b"https://a.test/\n"),
    "needs a later release": zstd.compress(PLAIN.replace(b"backup 1", b"backup 2")),
    "a second backup appended": written() * 2,
    "is damaged": zstd.compress(PLAIN.replace(b'"size": 4', b'"size": 4000000000')),
    "is damaged:": zstd.compress(PLAIN.replace(b'"table": "seeds"', b'"table": "pg_authid"')),
    "damaged": zstd.compress(PLAIN.replace(b"[1]", b"[[1]]")),
}


@pytest.mark.parametrize("cause", OTHERS)
def test_any_other_file_is_named(cause):
    with pytest.raises(BadArchive, match=cause):
        read(OTHERS[cause])
