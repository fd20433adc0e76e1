import hashlib
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.small_pdfs import SCAN, put, text_pdf

from ocrtriage.catalog import schema
from ocrtriage.catalog.analyses import load_result, override_page
from ocrtriage.catalog.database import Catalog
from ocrtriage.results import Reason

DATABASE = Path("ocrtriage-catalog/catalog.sqlite")
FORMAT_1 = Path(__file__).with_name("catalog_format_1.sql")


def run_sql(script):
    DATABASE.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(DATABASE)) as db:
        db.executescript(script)


def test_a_catalog_of_the_first_format_opens_whole(cli):
    run_sql(schema.migrations()[0].read_text() + FORMAT_1.read_text())
    assert {path: (row["verdict"], row["pages_needing_ocr"]) for path, row in cli.rows().items()} == {
        "/archive/copy.pdf": ("OCR_REQUIRED", [1, 2]),
        "/archive/empty.pdf": ("CORRUPT", []),
        "/archive/lease.pdf": ("SKIP", []),
        "/archive/scan.pdf": ("OCR_REQUIRED", [1, 2]),
    }
    assert cli.counts() == {"listed": 4, "new": 4, "read": 4, "judged": 2}
    with Catalog(DATABASE.parent) as catalog:
        assert catalog.db.execute("PRAGMA user_version").fetchone() == (len(schema.migrations()),)
        assert load_result(catalog, hashlib.sha256(SCAN).hexdigest()).page(1).evidence.image_area == 1
    cli.scan(put("new.pdf", text_pdf(5)))
    assert cli.status()["totals"]["files"] == 5


def test_a_migration_runs_whole_or_not_at_all(tmp_path, monkeypatch):
    Catalog(tmp_path / "catalog", create=True).close()
    monkeypatch.setattr(schema, "MIGRATIONS", shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations"))
    script = schema.MIGRATIONS / f"{len(schema.migrations()) + 1:04}_next.sql"
    script.write_text("CREATE TABLE next (a);\nSELECT nonsense();\n")
    with pytest.raises(Exception, match="nonsense"):
        Catalog(tmp_path / "catalog")
    script.write_text("CREATE TABLE next (a);\nINSERT INTO next VALUES (';');\n")
    with Catalog(tmp_path / "catalog") as catalog:
        assert catalog.db.execute("SELECT a FROM next").fetchall() == [(";",)]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (f"PRAGMA application_id = {schema.APPLICATION_ID}; PRAGMA user_version = 999", "Upgrade"),
        ("CREATE TABLE recipes (name)", "another program's database"),
        (None, "not a database"),
    ],
)
def test_what_is_not_ours_to_write_is_left_alone(cli, script, message):
    run_sql(script) if script else put(DATABASE, b"shopping list\n" * 100)
    before = DATABASE.read_bytes()
    assert message in cli("scan", put("a.pdf", SCAN), code=1).stderr
    assert DATABASE.read_bytes() == before


def test_an_override_outlives_a_new_judgement_and_only_the_owner_can_read(cli, monkeypatch):
    [row] = cli.scan(put("a.pdf", SCAN)).values()
    with Catalog(DATABASE.parent) as catalog:
        override_page(catalog, row["sha256"], 1, Reason.TEXT)
    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", "0")
    assert cli.scan("a.pdf")["a.pdf"]["verdict"] == "PARTIAL"
    assert cli.counts()["judged"] == 1
    assert "overrides the detector's" in cli("explain", "a.pdf", "--depth", 2).stdout
    with Catalog(DATABASE.parent) as catalog:
        override_page(catalog, row["sha256"], 1, None)
    assert cli.status()["totals"]["reasons"]["scanned"] == 2
    assert [path.stat().st_mode & 0o077 for path in (DATABASE, DATABASE.parent)] == [0, 0]
