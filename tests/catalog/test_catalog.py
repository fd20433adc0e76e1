import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.containers import scanned_pdf
from support.small_pdfs import SCAN, put

from ocrtriage.catalog import schema
from ocrtriage.catalog.analyses import override_page
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.results import Reason

pytestmark = pytest.mark.usefixtures("recorded_readings")

DATABASE = Path("ocrtriage-catalog/catalog.sqlite")


def run_sql(script):
    DATABASE.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(DATABASE)) as db:
        db.executescript(script)


def test_a_new_catalog_needs_a_folder_of_its_own(cli):
    put("data/scratch/a.pdf", SCAN)
    assert "holds other files" in cli("scan", "data/scratch", "--catalog", "data", code=2).stderr
    assert [path.name for path in Path("data").iterdir()] == ["scratch"]


def test_files_beside_a_catalog_are_scanned_and_kept(archive):
    archive.scan()
    kept = [put(archive.catalog / name, scanned_pdf()) for name in ("scratch/a.pdf", "b.pdf")]
    archive.run("scan", archive.catalog)
    archive.run("ocr", "--output", archive.root / "out")
    assert [path.read_bytes() for path in kept] == [scanned_pdf()] * 2
    assert len(archive.find("lighthouse")) == 2
    assert archive.sql("SELECT count(*) FROM files") == [(2,)]


def test_an_old_sqlite_is_named(cli, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert "needs SQLite 3.35 or later" in cli("scan", put("a.pdf", SCAN), code=1).stderr


def test_a_migration_runs_whole_or_not_at_all(tmp_path, monkeypatch):
    Catalog(tmp_path / "catalog", create=True).close()
    monkeypatch.setattr(schema, "MIGRATIONS", shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations"))
    script = schema.MIGRATIONS / f"{max(schema.migrations()) + 1:04}_next.sql"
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
        (f"PRAGMA application_id = {schema.APPLICATION_ID}; PRAGMA user_version = 8", "No release"),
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
    assert "overrides the detector" in cli("explain", "a.pdf", "--depth", 2).stdout
    with Catalog(DATABASE.parent) as catalog:
        override_page(catalog, row["sha256"], 1, None)
    assert cli.status()["totals"]["reasons"]["scanned"] == 2
    assert [path.stat().st_mode & 0o077 for path in (DATABASE, DATABASE.parent)] == [0, 0]
