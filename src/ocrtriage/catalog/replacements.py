"""The copies that have taken their originals' places."""

import time
from typing import Any, Literal, NamedTuple

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.locations import WITHIN, bounds

STANDS = """r.path IN (SELECT path FROM replacements made WHERE EXISTS (
        SELECT 1 FROM analyses copy CROSS JOIN locations ON analysis = copy.id
        WHERE copy.sha256 = made.digest AND NOT parent)
    OR digest IN (
        SELECT last_sha256 FROM locations WHERE analysis IS NULL AND change != 'deleted' AND NOT parent))"""
"""Holds for a replacement `r` whose copy, or a later copy of that, is still in the archive."""
IN_PLACE = """EXISTS (SELECT 1 FROM locations here CROSS JOIN replacements last ON last.path = here.uri
    WHERE here.uri = r.path AND here.parent = 0 AND here.analysis AND here.sha256 = last.digest)"""
"""Holds for a replacement `r` whose path still has its copy, or a later one."""


class Replacement(NamedTuple):
    """One original and the searchable copy that took its place. Migration 11 explains the fields."""

    id: int | None
    path: bytes
    source: bytes
    sha256: str
    digest: str
    backup: bytes | None
    changed_pages: tuple[int, ...]
    last_result: int
    replaced_at: float | None = None
    part: bytes | None = None

    @property
    def is_beside(self) -> bool:
        """Whether the original is an image, which stays where it is, with the copy beside it."""
        return self.backup is None


def store(catalog: Catalog, replacement: Replacement) -> Replacement:
    """Insert or overwrite a replacement's row, and return the replacement with its id."""
    row = replacement._asdict() | {"changed_pages": msgspec.json.encode(replacement.changed_pages).decode()}
    with catalog.transaction():
        stored = catalog.db.execute(
            f"REPLACE INTO replacements VALUES ({', '.join('?' * len(row))})", tuple(row.values())
        )
    return replacement._replace(id=stored.lastrowid)


def mark_in_place(catalog: Catalog, replacement: Replacement) -> None:
    """Record that the swap is complete, in place of any earlier copy of the same original at that path.

    Call it in a transaction.
    """
    drop(catalog, replacement)
    store(catalog, replacement._replace(replaced_at=replacement.replaced_at or time.time(), part=None))


def drop(catalog: Catalog, replacement: Replacement) -> None:
    with catalog.transaction():
        query = "DELETE FROM replacements WHERE path = ? AND sha256 = ?"
        catalog.db.execute(query, (replacement.path, replacement.sha256))


def every(catalog: Catalog) -> list[Replacement]:
    """All replacements, in order of path."""
    return _where(catalog, "TRUE")


def under_way(catalog: Catalog) -> list[Replacement]:
    """The replacements whose swap was begun and not recorded as complete."""
    return _where(catalog, "part NOT NULL")


def at_path(catalog: Catalog, path: bytes) -> list[Replacement]:
    return _where(catalog, "path = ?", path)


def of_source(catalog: Catalog, uri: bytes) -> list[Replacement]:
    """The replacements whose original was at this URI."""
    return _where(catalog, "source = ?", uri)


def with_copy_elsewhere(catalog: Catalog) -> list[Replacement]:
    """The replacements whose copy has left its path, other than by a later replacement or by `restore`."""
    superseded = "SELECT 1 FROM replacements WHERE path = r.path AND sha256 = r.digest"
    return _where(catalog, f"{_has_left('path', 'digest')} AND NOT EXISTS ({superseded})")


def with_image_elsewhere(catalog: Catalog) -> list[Replacement]:
    """The PDFs written beside an image, where that image has since left its path."""
    return _where(catalog, f"backup IS NULL AND {_has_left('source', 'sha256')}")


def _has_left(uri: str, content: str) -> str:
    """Build the SQL condition that the path in the column `uri` no longer has the hash in `content`."""
    return f"""replaced_at AND part IS NULL AND EXISTS (
        SELECT 1 FROM locations WHERE uri = r.{uri} AND parent = 0
        AND (change = 'deleted' OR last_sha256 != r.{content} OR missing AND moved_to))"""


def first_replacement_of(catalog: Catalog, uri: bytes, content: str) -> Replacement | None:
    """If this content is a copy, find the replacement of its first original, at this path or another."""
    if not (here := steps_to_original(at_path(catalog, uri), content)):
        query = "SELECT path FROM replacements WHERE digest = ? LIMIT 1"
        for (path,) in catalog.db.execute(query, (content,)):
            here = steps_to_original(at_path(catalog, path), content)
    return here[-1] if here else None


def is_in_place(catalog: Catalog, replacement: Replacement) -> bool:
    """Whether the replacement's path held a copy when it was last scanned."""
    query = f"SELECT 1 FROM replacements r WHERE id = ? AND {IN_PLACE}"
    return catalog.has_row(query, (replacement.id,))


def steps_to_original(at_one_path: list[Replacement], content: str | None) -> list[Replacement]:
    """The replacements by which a path came to have this content, latest first. A copy may have a copy."""
    steps = []
    for replacement in reversed(at_one_path):
        if replacement.digest == content:
            steps.append(replacement)
            content = replacement.sha256
    return steps


def last_result_in(catalog: Catalog, digest: str) -> int | None:
    """The id of the latest OCR result that this copy embeds. None unless it has replaced an original."""
    query = "SELECT max(last_result) FROM replacements WHERE digest = ?"
    last: int | None = catalog.db.execute(query, (digest,)).fetchone()[0]
    return last


def any_within(
    catalog: Catalog, uri: bytes, prefix: bytes, column: Literal["path", "backup"] = "path"
) -> bool:
    """Whether any replacement has its path, or its backup, at or below this URI."""
    query = f"SELECT 1 FROM (SELECT {column} AS uri FROM replacements) WHERE {WITHIN}"
    return catalog.has_row(query, bounds(uri, prefix))


def _where(catalog: Catalog, condition: str, *values: object) -> list[Replacement]:
    rows = catalog.db.execute(f"SELECT * FROM replacements r WHERE {condition} ORDER BY path, id", values)
    return list(map(_replacement, rows))


def _replacement(row: Any) -> Replacement:
    stored = Replacement._make(row)
    return stored._replace(changed_pages=msgspec.json.decode(row[6], type=tuple[int, ...]))
