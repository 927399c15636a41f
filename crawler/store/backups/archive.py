"""The file of a backup. Later versions must go on reading it.

It is one Zstandard frame with a checksum. Inside are MAGIC, a line of JSON for the manifest, blocks
of rows, each after a line of JSON with its table and its size, and END.
"""

import io
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import IO, NamedTuple

import psycopg

from crawler.errors import RevisitError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAGIC = b"revisit backup 1\n"
END = b"end\n"
BLOCK_SIZE = 2 * 1024 * 1024
LONGEST_LINE = 1024 * 1024
# A block ends with a whole row, and PostgreSQL sends no row of over 1 GB.
LARGEST_BLOCK = 2**30 + BLOCK_SIZE
_ZSTD_START = b"\x28\xb5\x2f\xfd"
_DAMAGED = "is damaged: its contents are not those that were written"
_CUT_OFF = "is cut off: the backup, or the copying of it, did not finish"
_FOREIGN = "is not a file that `backup` wrote"


@dataclass(frozen=True, slots=True)
class Manifest:
    made_at: str
    migrations: list[int]
    # The type of each column of each table, in the order of its rows' fields.
    tables: dict[str, dict[str, str]]
    sequences: dict[str, int]
    # The tables that had a search index, which is built again and not copied.
    indexed: list[str]


class RowBlock(NamedTuple):
    table: str
    rows: bytes


class BadArchive(RevisitError):
    """The message goes after the file's name."""


def write_archive(file: IO[bytes], manifest: Manifest, blocks: Iterable[RowBlock]) -> None:
    with zstd.ZstdFile(file, "w", options={zstd.CompressionParameter.checksum_flag: 1}) as packed:
        packed.write(MAGIC + _line(asdict(manifest)))
        for table, rows in blocks:
            packed.write(_line({"table": table, "size": len(rows)}))
            packed.write(rows)
        packed.write(END)


@contextmanager
def reading_archive(file: io.BufferedReader) -> Iterator[tuple[Manifest, Iterator[RowBlock]]]:
    """Nothing in it is certain until the last block has been taken, with no BadArchive raised."""
    _require_zstd(file.peek(64))
    try:
        with zstd.ZstdFile(file) as packed:
            if (magic := packed.readline(64)) != MAGIC:
                is_ours = magic.startswith(MAGIC.rstrip(b"1\n"))
                raise BadArchive("needs a later release of revisit" if is_ours else _FOREIGN)
            try:
                manifest = _manifest(packed.readline(LONGEST_LINE))
                yield manifest, _blocks(packed, manifest)
            except psycopg.Error:
                # The checksum comes last, so damage can first show as a row that is refused.
                while packed.read(BLOCK_SIZE):
                    pass
                raise
    except EOFError:
        raise BadArchive(_CUT_OFF) from None
    except zstd.ZstdError:
        raise BadArchive(_DAMAGED) from None


def _require_zstd(start: bytes) -> None:
    if not start:
        raise BadArchive("is empty")
    if start.startswith(b"PGDMP"):
        raise BadArchive("is an archive of pg_dump, which pg_restore loads")
    if b"PostgreSQL database dump" in start[:64]:
        raise BadArchive("is a script of pg_dump, which psql loads")
    if not _ZSTD_START.startswith(start[:4]):
        raise BadArchive(_FOREIGN)


def _manifest(line: bytes) -> Manifest:
    try:
        manifest = Manifest(**json.loads(line))
    except (ValueError, TypeError, RecursionError):
        raise BadArchive(_DAMAGED) from None
    match manifest:
        case Manifest(str(), [*versions], dict(tables), dict(sequences), list()) if all(
            type(number) is int for number in (*versions, *sequences.values())
        ) and all(isinstance(columns, dict) for columns in tables.values()):
            return manifest
    raise BadArchive(_DAMAGED)


def _blocks(packed: zstd.ZstdFile, manifest: Manifest) -> Iterator[RowBlock]:
    while (line := packed.readline(LONGEST_LINE)) != END:
        if not line:
            raise BadArchive(_CUT_OFF)
        try:
            head = json.loads(line)
        except (ValueError, RecursionError):
            head = None
        match head:
            case {"table": str(table), "size": int(size)} if (
                table in manifest.tables and 0 < size <= LARGEST_BLOCK
            ):
                yield RowBlock(table, packed.read(size))
            case _:
                raise BadArchive(_DAMAGED)
    if packed.read(1):
        raise BadArchive("has more after its end; was a second backup appended to it?")


def _line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"
