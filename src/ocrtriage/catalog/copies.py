"""The copies that were written or refused, the output folders, and the subfolders that were made."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.locations import WITHIN, bounds
from ocrtriage.formats.registry import OOXML, OPEN_DOCUMENT
from ocrtriage.model.locations import Location

_COLUMNS = (
    "c.path, c.folder, c.source, c.member, c.sha256, c.recipe, c.digest, c.marker, c.source_marker,"
    " c.granted, c.orphaned, c.change_unproved, c.flagged"
)
_AS_CLONED = "c.source_marker = l.marker"
_MEMBER = """(SELECT max(id) FROM locations INDEXED BY members_by_name
    WHERE uri = c.source AND member = c.member AND parent)"""
# Damage leaves a file's length as it was, or leaves a file whose offsets or checksums no longer fit. So only
# a program makes a sound file of a new length, of a kind that has them. `a` is the copy's content, and `held`
# is what its original's location `l` holds now.
_REWRITTEN = f"""held.id IS NOT a.id
    AND held.size != coalesce(a.size, (SELECT size FROM forgotten WHERE sha256 = c.sha256))
    AND CASE
        WHEN held.verdict = 'ENCRYPTED' THEN a.verdict IS NOT 'ENCRYPTED' AND a.needed_password IS NOT 1
        WHEN held.error_code NOT NULL THEN FALSE
        WHEN held.media_type = 'application/pdf' THEN held.well_formed
        ELSE held.media_type IN ('application/zip', 'application/epub+zip')
            OR held.media_type LIKE '{OOXML}%' OR held.media_type LIKE '{OPEN_DOCUMENT}%' END
    AND NOT EXISTS (
        WITH RECURSIVE inside (id) AS (
            SELECT l.id UNION ALL SELECT m.id FROM inside CROSS JOIN locations m
            ON m.uri = l.uri AND m.parent = inside.id WHERE m.change != 'deleted')
        SELECT 1 FROM inside CROSS JOIN locations m USING (id) LEFT JOIN analyses part ON part.id = m.analysis
        WHERE part.damaged OR coalesce(part.verdict, m.verdict, 'FAILED') IN ('CORRUPT', 'FAILED'))
    AND (NOT held.member_count OR l.with_members NOT NULL)"""
IS_ORIGINAL = "NOT missing AND uri NOT IN (SELECT path FROM copies)"


class CopyRecord(NamedTuple):
    """What the catalog knows about one file that ocrtriage wrote into an output folder."""

    path: bytes
    folder: bytes
    source: Location
    sha256: str | None
    """The content that it was made from; None if that is not proved."""
    recipe: str
    digest: str | None = None
    """The hash of what was written. Format 5 kept only a marker."""
    marker: str | None = None
    """None if it was not at its path, as written, when that was last looked at."""
    source_marker: str | None = None
    """Of a clone's original, when it was read."""
    granted: str | None = None
    """The permissions that it was last given. Any others are the user's."""
    orphaned: bool = False
    """Its original was deleted or ruined, so whatever has that name now is another file."""
    change_unproved: bool = False
    """A scan saw its original change in a way that may be damage, which no later save would undo."""
    flagged: tuple[int, ...] = ()

    @property
    def identity(self) -> tuple[object, ...]:
        """The fields that are known before it is written. Two records that share them mean the same copy."""
        return self.path, self.folder, self.source, self.sha256, self.recipe

    @property
    def is_clone(self) -> bool:
        """Whether it is a mirror's byte-for-byte duplicate of the original, rather than a searchable copy."""
        return self.digest is not None and self.digest == self.sha256


class Original(NamedTuple):
    """What the last scan found of a copy's original."""

    known: bool
    """It has not been forgotten."""
    listed: bool
    """Its path is still there."""
    missing: bool
    """It lies in a place that has gone."""
    moved: bool
    """Its content has turned up in a new place."""
    unread: bool
    """It, or the file that it lies in, could not be read."""
    ruined: bool
    """Its path holds something empty, broken or newly damaged."""
    rewritten: bool
    """Its path last held a new version that a program provably wrote, rather than one that may be damaged."""
    locked: bool
    """A password that the copy lacks now guards that path, or every place where the content is."""
    elsewhere: bool
    """Some file that is there has the content."""
    is_image: bool
    sha256: str | None
    """What its path last held."""


def copy_at(catalog: Catalog, path: bytes) -> CopyRecord | None:
    row = catalog.db.execute(f"SELECT {_COLUMNS} FROM copies c WHERE path = ?", (path,)).fetchone()
    return row and _record(row)


def copies_with_originals(catalog: Catalog, folder: bytes) -> Iterator[tuple[CopyRecord, Original]]:
    """Each copy in an output folder, with the state of its original. Exhaust it before writing."""
    return _with_originals(catalog, "c.folder = ? ORDER BY c.path", folder)


def copy_with_original(catalog: Catalog, path: bytes) -> tuple[CopyRecord, Original] | None:
    found = list(_with_originals(catalog, "c.path = ?", path))
    return found[0] if found else None


def strays(catalog: Catalog) -> list[tuple[CopyRecord, Original]]:
    """The copies whose original was deleted, changed or moved, or is missing, with that original's state."""
    astray = (
        "c.orphaned OR c.change_unproved OR l.missing"
        f" OR NOT coalesce(l.analysis = a.id, {_AS_CLONED} AND l.verdict NOT NULL, 0)"
    )
    return list(_with_originals(catalog, f"{astray} ORDER BY c.source, c.member"))


def _with_originals(
    catalog: Catalog, condition: str, *values: bytes
) -> Iterator[tuple[CopyRecord, Original]]:
    """Select the copies that meet an SQL condition, and work out the state of each one's original."""
    rows = catalog.db.execute(
        f"""SELECT {_COLUMNS},
               l.id NOT NULL,
               l.change != 'deleted' AND NOT l.missing,
               l.missing,
               l.moved_to NOT NULL,
               top.change != 'deleted' AND top.analysis IS NULL
                   AND (coalesce(top.verdict, 'FAILED') = 'FAILED' OR top.error_code = 'archived'),
               coalesce(held.verdict, l.verdict) IN ('CORRUPT', 'UNSUPPORTED')
                   AND l.error_code IS NOT 'archived'
                   AND (c.digest IS NOT c.sha256 OR l.size = 0 OR a.verdict NOT IN ('CORRUPT', 'UNSUPPORTED'))
                   OR held.damaged AND NOT a.damaged,
               CASE WHEN {_REWRITTEN} THEN TRUE END,  -- which stops at the first term that fails
               a.inherits_encryption AND NOT coalesce(l.excluded AND NOT l.locked, 0) OR NOT c.orphaned AND (
                   l.change != 'deleted' AND l.locked AND NOT a.needed_password
                   OR l.change = 'deleted' AND EXISTS (
                       SELECT 1 FROM files WHERE uri = c.source AND (verdict = 'ENCRYPTED' OR needed_password)
                       AND instr(c.member, member) = 1 AND NOT coalesce(a.needed_password, 0))),
               EXISTS (SELECT 1 FROM locations WHERE analysis = a.id AND NOT missing),
               a.media_type LIKE 'image/%',
               CASE WHEN {_AS_CLONED} THEN c.sha256
                    WHEN l.verdict != 'FAILED' AND l.error_code != 'archived' THEN l.sha256
                    ELSE l.last_sha256 END
            FROM copies c LEFT JOIN analyses a USING (sha256)
            LEFT JOIN locations top ON top.uri = c.source AND top.parent = 0
            LEFT JOIN locations l ON l.id = iif(c.member = x'', top.id, {_MEMBER})
            LEFT JOIN analyses held ON held.id = l.analysis
            WHERE {condition}""",
        values,
    )
    for row in rows:
        record, (*facts, sha256) = row[: -len(Original._fields)], row[-len(Original._fields) :]
        yield _record(record), Original._make([*map(bool, facts), sha256])


def copies_made_within(catalog: Catalog, uri: bytes, prefix: bytes) -> list[CopyRecord]:
    """The copies whose originals lie at or below this URI."""
    query = f"SELECT {_COLUMNS} FROM (SELECT *, source AS uri FROM copies) c WHERE {WITHIN}"
    return [_record(row) for row in catalog.db.execute(query, bounds(uri, prefix))]


def copies_of(catalog: Catalog, source: Location) -> list[CopyRecord]:
    """The copies of the file at `source`, in every output folder."""
    query = f"SELECT {_COLUMNS} FROM copies c WHERE source = ? AND member = ?"
    return [_record(row) for row in catalog.db.execute(query, (source.uri, source.chain))]


def copies_with(catalog: Catalog, sha256: str) -> list[CopyRecord]:
    """The copies that were made from this content."""
    query = f"SELECT {_COLUMNS} FROM copies c WHERE sha256 = ?"
    return [_record(row) for row in catalog.db.execute(query, (sha256,))]


def orphaned_clones(catalog: Catalog, folder: bytes) -> list[CopyRecord]:
    """A mirror's byte-for-byte duplicates whose originals were deleted or ruined."""
    query = f"SELECT {_COLUMNS} FROM copies c WHERE folder = ? AND orphaned AND digest = sha256"
    return [_record(row) for row in catalog.db.execute(query, (folder,))]


def copies_below(catalog: Catalog, folder: bytes) -> list[CopyRecord]:
    """The copies whose own paths lie below this folder."""
    query = f"SELECT {_COLUMNS} FROM copies c WHERE path >= :prefix AND path < :end"
    return [_record(row) for row in catalog.db.execute(query, bounds(folder, folder + os.fsencode(os.sep)))]


def follow_replacement(catalog: Catalog, uri: bytes, digest: str, sha256: str) -> None:
    """Tie the searchable copy `digest` to `sha256`, the content that `replace` or `restore` put at `uri`."""
    catalog.db.execute(
        "UPDATE copies SET sha256 = ? WHERE source = ? AND member = x'' AND digest = ? AND recipe != ''",
        (sha256, uri, digest),
    )


def count_copies(catalog: Catalog, folder: bytes) -> int:
    query = "SELECT count(*) FROM copies WHERE folder = ?"
    return catalog.count(query, (folder,))


def store_copy(catalog: Catalog, record: CopyRecord) -> None:
    path, folder, source, *rest, flagged = record
    row = (path, folder, source.uri, source.chain, *rest, msgspec.json.encode(flagged).decode())
    marks = ", ".join("?" * len(row))
    with catalog.transaction():
        catalog.db.execute(f"REPLACE INTO copies ({_COLUMNS.replace('c.', '')}) VALUES ({marks})", row)


def drop_copy(catalog: Catalog, path: bytes) -> None:
    with catalog.transaction():
        catalog.db.execute("DELETE FROM copies WHERE path = ?", (path,))


def output_folders(catalog: Catalog) -> dict[bytes, bytes]:
    """Map each output folder to its base: the source folder whose tree it repeats."""
    return dict(catalog.db.execute("SELECT folder, base FROM outputs"))


def store_base(catalog: Catalog, folder: bytes, base: bytes) -> None:
    """Record which source folder's tree an output folder repeats."""
    with catalog.transaction():
        catalog.db.execute(
            "INSERT INTO outputs (folder, base) VALUES (?, ?) ON CONFLICT DO UPDATE SET base = excluded.base",
            (folder, base),
        )


def drop_output_folder(catalog: Catalog, folder: bytes) -> None:
    """Delete the records of an output folder, its copies and its subfolders. No file is touched."""
    with catalog.transaction():
        catalog.db.executemany("DELETE FROM made_folders WHERE path = ?", zip(folders_below(catalog, folder)))
        for table in ("copies", "outputs"):
            catalog.db.execute(f"DELETE FROM {table} WHERE folder = ?", (folder,))


def has_originals_below(catalog: Catalog, base: bytes) -> bool:
    """Whether the catalog lists any file below `base` that is not a copy, excluded or not."""
    query = f"SELECT 1 FROM files WHERE {WITHIN} AND {IS_ORIGINAL}"
    query += f" UNION ALL SELECT 1 FROM locations WHERE excluded AND {WITHIN} AND {IS_ORIGINAL}"
    return not base or catalog.has_row(query, bounds(base, base))


def has_missing_below(catalog: Catalog, base: bytes) -> bool:
    """Whether any file below `base` lies in a place that has gone, such as an unmounted disk."""
    query = f"SELECT 1 FROM locations WHERE {WITHIN} AND missing"
    return catalog.has_row(query, bounds(base, base))


def shared_start_of_originals(catalog: Catalog) -> bytes | None:
    """The longest common prefix of the paths of all existing files but copies. None if there is no file."""
    query = f"SELECT min(uri), max(uri) FROM files WHERE {IS_ORIGINAL}"
    first, last = catalog.db.execute(query).fetchone()
    return None if first is None else bytes(os.path.commonprefix([first, last]))  # noqa: RUF071


def was_made(catalog: Catalog, folder: bytes) -> bool:
    """Whether ocrtriage created this folder."""
    return catalog.has_row("SELECT 1 FROM made_folders WHERE path = ?", (folder,))


def granted_to_folder(catalog: Catalog, folder: bytes) -> str | None:
    """The permissions that ocrtriage last gave a folder that it created."""
    row = catalog.db.execute("SELECT granted FROM made_folders WHERE path = ?", (folder,)).fetchone()
    return row[0] if row else None


def folders_below(catalog: Catalog, output: bytes) -> dict[bytes, tuple[bool, str | None]]:
    """Map each folder that ocrtriage created in `output` to whether it is temporary, and its permissions."""
    prefix = output + os.fsencode(os.sep)
    query = "SELECT path, temporary, granted FROM made_folders WHERE path >= :prefix AND path < :end"
    rows = catalog.db.execute(query, bounds(output, prefix))
    return {path: (bool(temporary), granted) for path, temporary, granted in rows}


def temporary_folders(catalog: Catalog) -> list[bytes]:
    return [path for (path,) in catalog.db.execute("SELECT path FROM made_folders WHERE temporary")]


def store_folder(
    catalog: Catalog, folder: bytes, *, temporary: bool = False, granted: str | None = None
) -> None:
    """Record that ocrtriage created this folder, and so may remove it."""
    with catalog.transaction():
        catalog.db.execute("REPLACE INTO made_folders VALUES (?, ?, ?)", (folder, temporary, granted))


def drop_folder(catalog: Catalog, folder: bytes) -> None:
    with catalog.transaction():
        catalog.db.execute("DELETE FROM made_folders WHERE path = ?", (folder,))


def _record(row: Any) -> CopyRecord:
    path, folder, uri, member, *rest, orphaned, unproved, flagged = row
    pages = msgspec.json.decode(flagged, type=tuple[int, ...])
    source = Location.stored(uri, member)
    return CopyRecord._make([path, folder, source, *rest, bool(orphaned), bool(unproved), pages])


class Mirror(NamedTuple):
    """The options of an output folder that also holds the files that need no OCR."""

    pdfa: bool


def mirror_folders(catalog: Catalog) -> dict[bytes, Mirror]:
    rows = catalog.db.execute("SELECT folder, pdfa FROM outputs WHERE mirror")
    return {folder: Mirror(bool(pdfa)) for folder, pdfa in rows}


def store_mirror(catalog: Catalog, folder: bytes, mirror: Mirror) -> None:
    with catalog.transaction():
        catalog.db.execute("UPDATE outputs SET mirror = 1, pdfa = ? WHERE folder = ?", (mirror.pdfa, folder))


def images_with_name_taken(catalog: Catalog) -> set[Location]:
    """The images, such as `a.tif`, whose copy's name, `a.tif.pdf`, another file of the archive has."""
    rows = catalog.db.execute(
        """SELECT l.uri FROM analyses a CROSS JOIN locations l ON l.analysis = a.id
           CROSS JOIN locations pdf ON pdf.uri = CAST(l.uri || '.pdf' AS BLOB) AND pdf.parent = 0
           WHERE a.media_type LIKE 'image/%' AND NOT l.parent AND pdf.change != 'deleted' AND NOT EXISTS (
               SELECT 1 FROM replacements WHERE path = pdf.uri AND digest = pdf.sha256 AND source = l.uri)"""
    )
    return {Location(uri) for (uri,) in rows}


def count_unmirrored(catalog: Catalog) -> int:
    """Count the files that some mirror has no record of."""
    query = f"""SELECT count(DISTINCT l.id) FROM outputs o CROSS JOIN locations l
        WHERE mirror AND parent = 0 AND change != 'deleted' AND {IS_ORIGINAL} AND NOT excluded
          AND NOT EXISTS (SELECT 1 FROM replacements WHERE path = l.uri AND backup IS NULL) AND NOT EXISTS (
            SELECT 1 FROM copies INDEXED BY copies_by_source
            WHERE source = l.uri AND member = x'' AND folder = o.folder AND NOT orphaned)"""
    return catalog.count(query)


def refusal_of(catalog: Catalog, sha256: str, recipe: str) -> str | None:
    """Why no searchable copy could be made of this content with this recipe, if that was tried."""
    query = "SELECT message FROM refusals WHERE sha256 = ? AND recipe = ?"
    row = catalog.db.execute(query, (sha256, recipe)).fetchone()
    return row[0] if row else None


def store_refusal(catalog: Catalog, sha256: str, recipe: str, message: str | None) -> None:
    """Record why no searchable copy could be made, in place of any recipe's refusal. None clears it."""
    with catalog.transaction():
        catalog.db.execute("DELETE FROM refusals WHERE sha256 = ?", (sha256,))
        if message:
            catalog.db.execute("INSERT INTO refusals VALUES (?, ?, ?)", (sha256, recipe, message))
