"""Saved counts are never out of date, and spare commands the files that have not changed."""

import json
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest
from support.large_catalogs import multiply, put_models
from support.random_catalogs import RandomWriter
from support.small_pdfs import put_many

from ocrtriage.archive.copies.fates import Fate
from ocrtriage.archive.copies.folder import CopyFolder
from ocrtriage.archive.counting import FIGURES
from ocrtriage.catalog import blocks, feed
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import WAITING_FILES
from ocrtriage.catalog.totals import count_totals


@pytest.fixture
def catalog(tmp_path):
    with Catalog(tmp_path / "catalog", create=True) as catalog:
        catalog.db.execute("PRAGMA synchronous = OFF")
        yield catalog


def figures(catalog):
    with catalog.snapshot():
        return {name: figure(catalog) for name, figure in enumerate(FIGURES)}


def from_scratch(catalog):
    with patch.object(blocks, "by_block", lambda _catalog, _question, count: {0: count(blocks.EVERY_BLOCK)}):
        return figures(catalog)


def test_counts_and_the_feed_follow_random_writes(catalog, seed=1, steps=400):
    writer, folder = RandomWriter(catalog, seed), CopyFolder(catalog, b"/out", b"/in/")
    noted = "SELECT location, sha256, state FROM feed_files WHERE state NOT NULL"
    noted += f" AND location NOT IN ({WAITING_FILES})"
    for _ in range(steps):
        writer.write()
        assert figures(catalog) == from_scratch(catalog)
        assert list(folder.unsettled()) == [pair for pair in folder.fates() if pair[0] is not Fate.KEEP]
        feed.note_changes(catalog)
        assert set(catalog.db.execute(noted)) == set(
            catalog.db.execute("SELECT id, sha256, state FROM file_states")
        )
    assert catalog.db.execute("SELECT 1 FROM block_counts").fetchone()


def test_counts_follow_new_files_answers_and_readings(catalog):
    RandomWriter(catalog, seed=1)
    catalog.db.execute("UPDATE pages SET needs_ocr = 0")
    for write in (
        "INSERT INTO locations (uri, verdict, seen_run, change, change_run)"
        " VALUES (x'61', 'FAILED', 1, '', 1)",
        "INSERT INTO labels SELECT sha256, 1, 'complex', 0 FROM analyses",
        "INSERT INTO ocr_results (sha256, page, engine, language, dpi, tier, outcome, confidence, seconds,"
        " recognised_at, text, lines)"
        " SELECT sha256, 1, '', '', 1, '', 'verified', 1, 1, 1, '', '' FROM labels",
        "UPDATE ocr_results SET outcome = 'low_confidence'",
    ):
        before = figures(catalog)
        catalog.db.execute(write)
        assert before != figures(catalog) == from_scratch(catalog)


def test_a_count_is_not_saved_over_another_process_s_write(catalog):
    RandomWriter(catalog, seed=1)
    with catalog.snapshot(), Catalog(catalog.folder) as other:
        assert count_totals(catalog).files
        other.db.execute("UPDATE locations SET missing = 1")
    assert count_totals(catalog).files == 0


def test_a_count_is_not_saved_from_writes_that_were_taken_back(catalog):
    RandomWriter(catalog, seed=1)
    files = from_scratch(catalog)[0].files
    with pytest.raises(KeyboardInterrupt), catalog.snapshot():
        catalog.db.execute("UPDATE locations SET missing = 1")
        assert count_totals(catalog).files == 0
        raise KeyboardInterrupt
    catalog.db.execute("UPDATE locations SET marker = 'another'")
    assert count_totals(catalog).files == count_totals(catalog).files == files > 0


@pytest.mark.parametrize("obstacle", ["read-only", "busy"])
def test_a_catalog_that_cannot_be_written_is_counted(catalog, obstacle):
    RandomWriter(catalog, seed=1)
    path = catalog.folder / "catalog.sqlite"
    with closing(catalog.db) as writer:
        catalog.db = sqlite3.connect(f"{path.as_uri()}?mode={'rw' if obstacle == 'busy' else 'ro'}", uri=True)
        if obstacle == "busy":
            writer.execute("BEGIN IMMEDIATE")
        assert figures(catalog) == from_scratch(catalog)
        assert not writer.execute("SELECT 1 FROM block_counts").fetchone()


def test_commands_do_not_read_the_files_that_have_not_changed(archive, monkeypatch):
    """SQLite takes several steps a row, so less than one step a file rules out any pass over them."""
    files, steps, connect = 5 * blocks.BLOCK_SIZE - 104, [], sqlite3.connect
    put_models(archive.folder)
    multiply(archive.scan().catalog, files)
    archive.scan().find("lease")
    token = json.loads(archive.run("status", "--json").stdout)["change_token"]
    put_many(archive.folder, 3, first=7)
    archive.scan()

    def counting(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_progress_handler(lambda: steps.append(100), 100)
        return db

    monkeypatch.setattr(sqlite3, "connect", counting)
    for command, expected in (
        (["status", "--json"], f'"files":{files + 7},'),
        (["export", "-", "--since", token], "000009.pdf"),
        (["export", "-", "--format=bulk", "--since", token], "Lease number 9"),
        (["search", "number", "9"], "Lease number 9"),
    ):
        if "Lease" in expected:
            archive.run(*command)  # the new text touches its block
        steps.clear()
        assert expected in archive.run(*command).stdout
        assert 0 < sum(steps) < files, command
