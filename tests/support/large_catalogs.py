"""A large catalog without the files: a small one's rows, repeated under other names and hashes."""

import sqlite3
from contextlib import closing

from support.small_pdfs import SCAN, locked_pdf, put, text_pdf

_KINDS = ["broken", "scan", "plain", "plain", "plain", "plain", "duplicate", "plain", "plain"]
_KINDS += ["locked", "scan", "plain", "plain", "plain", "plain", "duplicate", "plain", "plain"]


def put_models(folder):
    """The files to scan before `multiply`."""
    models = {"plain": text_pdf(), "scan": SCAN, "broken": text_pdf()[:200], "locked": locked_pdf("sesame")}
    for name, content in models.items():
        put(folder / f"{name}.pdf", content)


def multiply(catalog, count):
    """A third of the new files need OCR, cannot be read or are duplicates. All count as extracted."""
    with closing(sqlite3.connect(f"{catalog}/catalog.sqlite")) as db, db:
        db.execute("PRAGMA cache_size = -200000")
        models = {
            uri.rpartition(b"/")[2].decode().removesuffix(".pdf"): ids
            for uri, *ids in db.execute("SELECT uri, id, analysis FROM locations")
        }
        db.execute("CREATE TEMP TABLE plan (name, location, model, content, hash, is_first)")
        db.executemany("INSERT INTO plan VALUES (?, ?, ?, ?, ?, ?)", _plan(models, count))
        firsts = "plan WHERE is_first AND model ="
        _repeat(db, "analyses", f"{firsts} id", id="content", sha256="hash")
        for table in ("pages", "tallies"):
            _repeat(db, table, f"{firsts} analysis", analysis="content")
        db.execute("INSERT INTO extracted SELECT hash FROM plan WHERE is_first")
        db.execute("DELETE FROM summary")
        hashes = {"sha256": "hash", "last_sha256": "hash"}
        uri = "CAST(name AS BLOB)"
        _repeat(db, "locations", "plan WHERE location = id", id="NULL", uri=uri, analysis="content", **hashes)


def _plan(models, count):
    for number in range(count):
        kind = _KINDS[number % len(_KINDS)]
        is_first = kind != "duplicate"
        location, model = models[kind if is_first else "plain"]
        content = 100 + number - (not is_first)
        digest = f"{content * 0x9E3779B97F4A7C15 % 2**64:016x}" * 4  # spread out, as hashes are
        name = f"/archive/matter {number % 500:03}/document {number:07}.pdf"
        yield name, location, model, model and content, digest, is_first


def _repeat(db, table, plan, **changes):
    columns = [
        changes.get(name, name) for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))
    ]
    db.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM {table}, {plan} ORDER BY plan.rowid")
