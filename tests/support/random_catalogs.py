"""Random writes to every table that a count reads, of any kind that some command might make."""

from random import Random

from ocrtriage.catalog.analyses import store_result
from ocrtriage.model.results import PageResult, Problem, Reason, Result, Verdict
from ocrtriage.model.verdicts import verdict_for

HASHES = ["a", "b", "c"]
URIS = [b"/in/one.pdf", b"/in/two.pdf", b"/out/one.pdf"]
CONTENTS = {sha256: 10 + index for index, sha256 in enumerate(HASHES)}
LOCATIONS = [
    *((number, uri, 0, b"") for number, uri in enumerate(URIS, 1)),
    (4, URIS[0], 1, b"inner.zip"),
    (5, URIS[0], 4, b"inner.zip\0inner.pdf"),
]
COPIES = [b"/out/one.pdf", b"/out/two.pdf", b"/out/one.pdf!/inner.zip"]
_RARELY = [0, 0, 0, 1]
_PAGE = {"sha256": HASHES, "page": [1, 2]}
# For each table, the values of its keys, and those of its other columns.
_TABLES = {
    "ocr_results": (
        _PAGE | {"engine": ["x"], "language": ["auto"], "dpi": [1], "tier": ["local"], "confidence": [1]},
        {"outcome": ["verified", "verified", "low_confidence", "failed"], "assessed": [0, 1]}
        | {"doubt": [None, "missing_language"], "page_language": [None, "deu"]}
        | {"seconds": [1], "recognised_at": [1], "text": [""], "lines": [b""]},
    ),
    "labels": (_PAGE, {"answer": ["complex", "no_ocr"]}),
    "page_texts": (_PAGE, {"error": [None, "broken"]}),
    "extracted": ({"sha256": HASHES}, {}),
    "copies": (
        {"path": COPIES},
        {"source": URIS, "member": [b"", b"", b"inner.zip"], "folder": [b"/out"], "recipe": [""]}
        | {
            "sha256": HASHES,
            "digest": HASHES,
            "marker": ["m"],
            "orphaned": _RARELY,
            "source_marker": ["m", "n"],
        },
    ),
    "replacements": (
        {"id": [1, 2]},
        {"path": URIS, "source": URIS, "sha256": HASHES, "digest": HASHES, "backup": [None, b"/backup"]}
        | {"changed_pages": ["[1]", "[2]"], "last_result": [0, 99], "replaced_at": [None, 1]},
    ),
}
_CHANGES = {
    "locations": {"missing": _RARELY, "locked": _RARELY, "with_members": [None, "SKIP", "PARTIAL"]}
    | {"marker": ["m", "n"], "seen_run": [1, 2], "excluded": _RARELY},
    "analyses": {"member_count": [0, 1], "inherits_encryption": _RARELY, "needed_password": [0, 1]}
    | {"fingerprint": ["now", "outdated:"], "run": [1, 2]},
    "outputs": {"mirror": [0, 1]},
}


class RandomWriter:
    def __init__(self, catalog, seed):
        self._catalog, self._db, self._pick = catalog, catalog.db, Random(seed).choice
        self._db.execute("INSERT INTO outputs (folder, base) VALUES (?, ?)", (b"/out", b"/in/"))
        for sha256, key in CONTENTS.items():
            self._db.execute(
                f"INSERT INTO analyses VALUES (?, ?{', 0' * 20})",
                (key, sha256),
            )
            self._classify(sha256)
        for location in LOCATIONS:
            self._record(*location)

    def write(self):
        with self._catalog.transaction():
            self._write()

    def _write(self):
        pick, db = self._pick, self._db
        match pick([*_TABLES, "copies", *_CHANGES, "locations", "record", "record", "classify"]):
            case "record":
                self._record(*pick(LOCATIONS))
            case "classify":
                self._classify(pick(HASHES))
            case table if table in _CHANGES:
                column, key = pick(list(_CHANGES[table])), "folder" if table == "outputs" else "id"
                row = pick(db.execute(f"SELECT {key} FROM {table} ORDER BY 1").fetchall())
                db.execute(
                    f"UPDATE {table} SET {column} = ? WHERE {key} = ?", (pick(_CHANGES[table][column]), *row)
                )
            case table:
                self._write_row(table, *_TABLES[table])

    def _write_row(self, table, keys, others):
        row = {column: self._pick(values) for column, values in (keys | others).items()}
        is_it = " AND ".join(f"{column} = :{column}" for column in keys)
        replace = f"REPLACE INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"
        update = f"UPDATE {table} SET ({', '.join(row)}) = (:{', :'.join(row)}) WHERE {is_it}"
        # No command puts a page's text in place with REPLACE.
        writes = [replace.replace("REPLACE", "INSERT OR IGNORE") if table == "page_texts" else replace] * 2
        self._db.execute(self._pick([*writes, update, f"DELETE FROM {table} WHERE {is_it}"]), row)

    def _classify(self, sha256):
        pick = self._pick
        reasons = [
            pick([Reason.TEXT, Reason.SCANNED, Reason.SCANNED, Reason.UNREADABLE])
            for _ in range(pick([0, 1, 2, 2, 2]))
        ]
        damaged = bool(pick(_RARELY))
        result = Result(
            verdict=verdict_for(reasons, damaged=damaged) if reasons else Verdict.CORRUPT,
            sha256=sha256,
            size=1,
            page_count=len(reasons),
            pages=tuple(PageResult(*page) for page in enumerate(reasons, 1)),
            damaged=damaged,
            error=None if reasons else Problem("truncated", "it is cut short"),
            media_type=pick(["application/pdf", "application/pdf", "image/png"]),
        )
        store_result(self._catalog, result, "now", 1)

    def _record(self, key, *place):
        pick, db = self._pick, self._db
        if key != LOCATIONS[0][0] and pick(range(8)) == 0 and not place[1]:
            db.execute("DELETE FROM feed_files WHERE location = ?", (key,))
            db.execute("DELETE FROM locations WHERE id = ?", (key,))
            return
        sha256 = pick(HASHES)
        state = pick(
            [
                *[(CONTENTS[sha256], None, None, "new")] * 6,
                (None, None, None, pick(["new", "deleted"])),
                (None, *pick([("FAILED", "archived"), ("UNSUPPORTED", "not_pdf")]), "new"),
            ]
        )
        db.execute(
            "INSERT OR IGNORE INTO locations (id, uri, parent, member, seen_run, change, change_run)"
            " VALUES (?, ?, ?, ?, 1, 'new', 1)",
            (key, *place),
        )
        db.execute(
            "UPDATE locations SET (analysis, verdict, error_code, change, sha256, last_sha256,"
            " error_message) = (?, ?, ?, ?, ?, ?, '') WHERE id = ?",
            (*state, sha256, sha256, key),
        )
