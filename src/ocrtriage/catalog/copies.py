"""The searchable copies that were written or refused, and the folders that were made for them."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.locations import WITHIN, bounds
from ocrtriage.model.locations import Location

_COLUMNS = (
    "c.path, c.folder, c.source, c.member, c.sha256, c.recipe, c.digest, c.marker, c.refusal, c.flagged"
)


class CopyRecord(NamedTuple):
    path: bytes
    folder: bytes
    source: Location
    sha256: str | None
    """The content that it was made from; None if that is not proved."""
    recipe: str
    digest: str | None = None
    """The hash of what was written. Format 5 kept only a marker."""
    marker: str | None = None
    refusal: str | None = None
    flagged: tuple[int, ...] = ()


class Original(NamedTuple):
    """What the last scan found of a copy's original."""

    listed: bool
    """Its path is still there."""
    sha256: str | None
    """What that last held."""
    unread: bool
    """It, or the file that it lies in, could not be read, or lies in a place that has gone."""
    locked: bool
    """A password that the copy lacks now guards that path, or every place where the content is."""
    elsewhere: bool
    """Some file that is there has the content."""


def copy_at(catalog: Catalog, path: bytes) -> CopyRecord | None:
    row = catalog.db.execute(f"SELECT {_COLUMNS} FROM copies c WHERE path = ?", (path,)).fetchone()
    return row and _record(row)


def copies_with_originals(catalog: Catalog, folder: bytes) -> Iterator[tuple[CopyRecord, Original]]:
    """Finish with it before writing."""
    rows = catalog.db.execute(
        f"""SELECT {_COLUMNS},
               l.change != 'deleted' AND NOT l.missing,
               iif(l.verdict != 'FAILED' AND l.error_code != 'archived', NULL, l.last_sha256),
               top.missing OR top.change != 'deleted' AND top.analysis IS NULL
                   AND (coalesce(top.verdict, 'FAILED') = 'FAILED' OR top.error_code = 'archived'),
               a.inherits_encryption OR l.change != 'deleted' AND l.locked AND NOT a.needed_password
                   OR l.change = 'deleted' AND EXISTS (
                       SELECT 1 FROM files WHERE uri = c.source AND (verdict = 'ENCRYPTED' OR needed_password)
                       AND instr(c.member, member) = 1 AND NOT coalesce(a.needed_password, 0)),
               EXISTS (SELECT 1 FROM locations WHERE analysis = a.id AND NOT missing)
            FROM copies c LEFT JOIN analyses a USING (sha256)
            LEFT JOIN locations l ON l.uri = c.source AND l.member = c.member
            LEFT JOIN locations top ON top.uri = c.source AND top.parent = 0
            WHERE c.folder = ? ORDER BY c.path""",
        (folder,),
    )
    for *record, listed, sha256, unread, locked, elsewhere in rows:
        yield _record(record), Original(bool(listed), sha256, bool(unread), bool(locked), bool(elsewhere))


def copies_made_within(catalog: Catalog, uri: bytes, prefix: bytes) -> list[CopyRecord]:
    """Of the originals at or below this URI."""
    query = f"SELECT {_COLUMNS} FROM (SELECT *, source AS uri FROM copies) c WHERE {WITHIN}"
    return [_record(row) for row in catalog.db.execute(query, bounds(uri, prefix))]


def store_copy(catalog: Catalog, record: CopyRecord) -> None:
    path, folder, source, *rest, flagged = record
    row = (path, folder, source.uri, source.chain, *rest, msgspec.json.encode(flagged).decode())
    with catalog.transaction():
        catalog.db.execute(f"REPLACE INTO copies ({_COLUMNS.replace('c.', '')}) VALUES ({'?, ' * 9}?)", row)


def drop_copy(catalog: Catalog, path: bytes) -> None:
    with catalog.transaction():
        catalog.db.execute("DELETE FROM copies WHERE path = ?", (path,))


def output_folders(catalog: Catalog) -> dict[bytes, bytes]:
    """Each with the source folder that it mirrors."""
    return dict(catalog.db.execute("SELECT folder, base FROM outputs"))


def store_base(catalog: Catalog, folder: bytes, base: bytes) -> None:
    with catalog.transaction():
        catalog.db.execute("REPLACE INTO outputs VALUES (?, ?)", (folder, base))


def has_originals_below(catalog: Catalog, base: bytes) -> bool:
    query = f"SELECT 1 FROM files WHERE {WITHIN} AND uri NOT IN (SELECT path FROM copies)"
    return not base or catalog.db.execute(query, bounds(base, base)).fetchone() is not None


def shared_start_of_originals(catalog: Catalog) -> bytes | None:
    """What the path of every file begins with, copies aside. None if there is no file."""
    query = "SELECT min(uri), max(uri) FROM files WHERE uri NOT IN (SELECT path FROM copies)"
    first, last = catalog.db.execute(query).fetchone()
    return None if first is None else bytes(os.path.commonprefix([first, last]))  # noqa: RUF071


def was_made(catalog: Catalog, folder: bytes) -> bool:
    return catalog.db.execute("SELECT 1 FROM made_folders WHERE path = ?", (folder,)).fetchone() is not None


def temporary_folders(catalog: Catalog) -> list[bytes]:
    return [path for (path,) in catalog.db.execute("SELECT path FROM made_folders WHERE temporary")]


def store_folder(catalog: Catalog, folder: bytes, *, temporary: bool = False) -> None:
    with catalog.transaction():
        catalog.db.execute("REPLACE INTO made_folders VALUES (?, ?)", (folder, temporary))


def drop_folder(catalog: Catalog, folder: bytes) -> None:
    with catalog.transaction():
        catalog.db.execute("DELETE FROM made_folders WHERE path = ?", (folder,))


def _record(row: Any) -> CopyRecord:
    path, folder, uri, member, sha256, recipe, digest, marker, refusal, flagged = row
    pages = msgspec.json.decode(flagged, type=tuple[int, ...])
    return CopyRecord(
        path, folder, Location.stored(uri, member), sha256, recipe, digest, marker, refusal, pages
    )
