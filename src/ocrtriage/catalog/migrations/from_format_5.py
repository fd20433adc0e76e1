"""Work out what format 5 left unsaid: its sources' exact names, and what each copy was made from."""

import hashlib
import os
import re
import sqlite3

_BEST_RESULT = """
    SELECT id FROM ocr_results WHERE sha256 = a.sha256 AND page = number
    ORDER BY instr('verified low_confidence empty failed', outcome), tier = 'cloud' DESC, confidence DESC,
             id DESC
"""


def upgrade(db: sqlite3.Connection) -> None:
    """Fill in the columns that format 11 added to a catalog of format 5."""
    _list_sources(db)
    _place_copies(db)


def start_feed(db: sqlite3.Connection) -> None:
    """Save each file's present state as its first, so that the upgrade counts as no change."""
    db.execute(
        "INSERT INTO feed_files (location, sha256, page_count, most_pages, state, added, changed)"
        " SELECT id, sha256, page_count, page_count, state, 0, 0 FROM file_states"
    )


def _list_sources(db: sqlite3.Connection) -> None:
    """Fill `sources` from the escaped names in past runs.

    An escape may stand for a byte or for itself, so both readings are stored. The wrong one names nothing.
    """
    for (name,) in db.execute("SELECT DISTINCT value FROM runs, json_each(sources)").fetchall():
        unescaped = re.sub(rb"\\x([89a-f][0-9a-f])", lambda match: bytes([int(match[1], 16)]), name.encode())
        db.execute("INSERT OR IGNORE INTO sources (uri) VALUES (?), (?)", (name.encode(), unescaped))


def _place_copies(db: sqlite3.Connection) -> None:
    """Record each copy's output folder, original and recipe."""
    # These were written without a look at who had put the file there, and so prove nothing.
    db.execute("DELETE FROM copies WHERE recipe IS NULL OR recipe = 'failed'")
    for (folder,) in db.execute("SELECT folder FROM outputs ORDER BY length(folder)").fetchall():
        prefix = folder.rstrip(os.sep.encode()) + os.sep.encode()
        db.execute("UPDATE copies SET folder = ?1 WHERE substr(path, 1, length(?2)) = ?2", (folder, prefix))
    for path, source, digest in db.execute("SELECT path, source, recipe FROM copies").fetchall():
        uri, member, sha256 = _location(db, source)
        recipe = _recipe(db, sha256, digest)
        db.execute(
            "UPDATE copies SET source = ?, member = ?, sha256 = ?, recipe = ? WHERE path = ?",
            (uri, member, sha256 if recipe else None, recipe or "", path),
        )


def _location(db: sqlite3.Connection, source: bytes) -> tuple[bytes, bytes, str | None]:
    """Split a path of the form `a.zip!/b.pdf` into a known file's URI and member, and give its hash."""
    names = source.split(b"!/")
    query = "SELECT uri, member, last_sha256 FROM locations WHERE uri = ? AND member = ?"
    for count in range(len(names), 0, -1):
        if row := db.execute(query, (b"!/".join(names[:count]), b"\0".join(names[count:]))).fetchone():
            return row[0], row[1], row[2]
    return source, b"", None


def _recipe(db: sqlite3.Connection, sha256: str | None, digest: str) -> str | None:
    """Rebuild a copy's recipe, or return None if the catalog's present state is not what it was made from.

    Format 5 kept only a digest of the content's hash and the OCR results.
    """
    pages = db.execute(
        f"SELECT number, reason, ({_BEST_RESULT}) FROM analyses a JOIN pages ON analysis = a.id"
        " WHERE a.sha256 = ? AND needs_ocr ORDER BY number",
        (sha256,),
    ).fetchall()
    spelt = [(f"(<Reason.{why.upper()}: {why!r}>, {result or page})", result) for page, why, result in pages]
    read, unread = [text for text, result in spelt if result], [text for text, result in spelt if not result]
    reader = None
    if unread:
        query = "SELECT json_extract(settings, '$.language') FROM runs ORDER BY id DESC"
        language = db.execute(query).fetchone()[0]
        reader = f"Reader(engine='tesseract', {language=}, dpi=300, min_confidence=0.6, processor=None)"
    ingredients = (
        f"({sha256!r}, [{', '.join(read)}], ({', '.join(unread)}{',' * (len(unread) == 1)}), {reader})"
    )
    if hashlib.sha256(ingredients.encode()).hexdigest() != digest:
        return None
    return " ".join(f"{page}:{why}:{result or 'unstored'}" for page, why, result in pages)
