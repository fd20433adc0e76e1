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
"""Holds for one whose path has such a copy."""


class Replacement(NamedTuple):
    """The migration that makes its table explains the fields."""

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
        """The original is an image, which stays where it is."""
        return self.backup is None


def store(catalog: Catalog, replacement: Replacement) -> Replacement:
    row = replacement._asdict() | {"changed_pages": msgspec.json.encode(replacement.changed_pages).decode()}
    with catalog.transaction():
        stored = catalog.db.execute(
            f"REPLACE INTO replacements VALUES ({', '.join('?' * len(row))})", tuple(row.values())
        )
    return replacement._replace(id=stored.lastrowid)


def mark_in_place(catalog: Catalog, replacement: Replacement) -> None:
    """Within a transaction. It supersedes any earlier copy of the same original at its path."""
    drop(catalog, replacement)
    store(catalog, replacement._replace(replaced_at=replacement.replaced_at or time.time(), part=None))


def drop(catalog: Catalog, replacement: Replacement) -> None:
    with catalog.transaction():
        query = "DELETE FROM replacements WHERE path = ? AND sha256 = ?"
        catalog.db.execute(query, (replacement.path, replacement.sha256))


def every(catalog: Catalog) -> list[Replacement]:
    return _where(catalog, "TRUE")


def under_way(catalog: Catalog) -> list[Replacement]:
    return _where(catalog, "part NOT NULL")


def at_path(catalog: Catalog, path: bytes) -> list[Replacement]:
    return _where(catalog, "path = ?", path)


def of_source(catalog: Catalog, uri: bytes) -> list[Replacement]:
    return _where(catalog, "source = ?", uri)


def with_copy_elsewhere(catalog: Catalog) -> list[Replacement]:
    """Those whose path has lost the copy, other than to a later replacement or to `restore`."""
    superseded = "SELECT 1 FROM replacements WHERE path = r.path AND sha256 = r.digest"
    return _where(catalog, f"{_has_left('path', 'digest')} AND NOT EXISTS ({superseded})")


def with_image_elsewhere(catalog: Catalog) -> list[Replacement]:
    return _where(catalog, f"backup IS NULL AND {_has_left('source', 'sha256')}")


def _has_left(uri: str, content: str) -> str:
    return f"""replaced_at AND part IS NULL AND EXISTS (
        SELECT 1 FROM locations WHERE uri = r.{uri} AND parent = 0
        AND (change = 'deleted' OR last_sha256 != r.{content} OR missing AND moved_to))"""


def first_behind(catalog: Catalog, uri: bytes, content: str) -> Replacement | None:
    """If this content is a copy, the replacement of its first original: at this path, or at another."""
    if not (here := back_to_the_original(at_path(catalog, uri), content)):
        query = "SELECT path FROM replacements WHERE digest = ? LIMIT 1"
        for (path,) in catalog.db.execute(query, (content,)):
            here = back_to_the_original(at_path(catalog, path), content)
    return here[-1] if here else None


def is_in_place(catalog: Catalog, replacement: Replacement) -> bool:
    query = f"SELECT 1 FROM replacements r WHERE id = ? AND {IN_PLACE}"
    return catalog.db.execute(query, (replacement.id,)).fetchone() is not None


def back_to_the_original(at_one_path: list[Replacement], content: str | None) -> list[Replacement]:
    """The steps by which a path came to have this content, the latest first. A copy may have a copy."""
    steps = []
    for replacement in reversed(at_one_path):
        if replacement.digest == content:
            steps.append(replacement)
            content = replacement.sha256
    return steps


def last_result_in(catalog: Catalog, digest: str) -> int | None:
    """None unless this content has replaced another."""
    query = "SELECT max(last_result) FROM replacements WHERE digest = ?"
    last: int | None = catalog.db.execute(query, (digest,)).fetchone()[0]
    return last


def any_within(
    catalog: Catalog, uri: bytes, prefix: bytes, column: Literal["path", "backup"] = "path"
) -> bool:
    query = f"SELECT 1 FROM (SELECT {column} AS uri FROM replacements) WHERE {WITHIN}"
    return catalog.db.execute(query, bounds(uri, prefix)).fetchone() is not None


def _where(catalog: Catalog, condition: str, *values: object) -> list[Replacement]:
    rows = catalog.db.execute(f"SELECT * FROM replacements r WHERE {condition} ORDER BY path, id", values)
    return list(map(_replacement, rows))


def _replacement(row: Any) -> Replacement:
    stored = Replacement._make(row)
    return stored._replace(changed_pages=msgspec.json.decode(row[6], type=tuple[int, ...]))
