"""The searchable copies that were written or refused."""

import os
from typing import NamedTuple

import msgspec

from ocrtriage.catalog.database import Catalog


class CopyRecord(NamedTuple):
    source: bytes
    recipe: str | None = None
    marker: str | None = None
    refusal: str | None = None
    flagged: tuple[int, ...] = ()


def copy_at(catalog: Catalog, path: bytes) -> CopyRecord | None:
    query = "SELECT source, recipe, marker, refusal, flagged FROM copies WHERE path = ?"
    if (row := catalog.db.execute(query, (path,)).fetchone()) is None:
        return None
    return CopyRecord(*row[:-1])._replace(flagged=msgspec.json.decode(row[-1], type=tuple[int, ...]))


def store_copy(catalog: Catalog, path: bytes, record: CopyRecord) -> None:
    row = (path, *record[:-1], msgspec.json.encode(record.flagged).decode())
    with catalog.transaction():
        catalog.db.execute("REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?)", row)


def mirrored_base(catalog: Catalog, folder: bytes) -> bytes | None:
    row = catalog.db.execute("SELECT base FROM outputs WHERE folder = ?", (folder,)).fetchone()
    return row[0] if row else None


def store_base(catalog: Catalog, folder: bytes, base: bytes) -> None:
    with catalog.transaction():
        catalog.db.execute("INSERT OR IGNORE INTO outputs VALUES (?, ?)", (folder, base))


def shared_start_of_originals(catalog: Catalog) -> bytes:
    """What the path of every file begins with, copies aside."""
    query = "SELECT min(uri), max(uri) FROM files WHERE uri NOT IN (SELECT path FROM copies)"
    first_and_last = [uri or b"" for uri in catalog.db.execute(query).fetchone()]
    return os.path.commonprefix(first_and_last) or b""  # noqa: RUF071 - commonpath would mangle s3://


def scanned_sources(catalog: Catalog) -> set[str]:
    return {source for (source,) in catalog.db.execute("SELECT value FROM runs, json_each(sources)")}
