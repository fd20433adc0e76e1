"""The saved summary is never out of date, and spares commands a pass over the files."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.large_catalogs import multiply, put_models
from support.random_catalogs import RandomWriter
from support.small_pdfs import put_many

from ocrtriage.archive.summary import count_summary, saved_summary, summarised
from ocrtriage.catalog import feed
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import WAITING_FILES


@pytest.fixture
def catalog(tmp_path):
    with Catalog(tmp_path / "catalog", create=True) as catalog:
        catalog.db.execute("PRAGMA synchronous = OFF")
        yield catalog


def summary_of(catalog):
    with summarised(catalog) as summary:
        return summary


def test_the_summary_and_the_feed_follow_random_writes(catalog, seed=1, steps=300):
    writer = RandomWriter(catalog, seed)
    noted = "SELECT location, sha256, state FROM feed_files WHERE state NOT NULL"
    noted += f" AND location NOT IN ({WAITING_FILES})"
    for _ in range(steps):
        writer.write()
        assert summary_of(catalog) == count_summary(catalog)
        feed.note_changes(catalog)
        assert saved_summary(catalog) == count_summary(catalog)
        assert set(catalog.db.execute(noted)) == set(
            catalog.db.execute("SELECT id, sha256, state FROM file_states")
        )


def test_a_summary_is_not_saved_over_another_process_s_write(catalog):
    RandomWriter(catalog, seed=1)
    with summarised(catalog) as summary, Catalog(catalog.folder) as other, other.transaction():
        assert summary.totals.files
        other.db.execute("UPDATE locations SET missing = 1")
    assert saved_summary(catalog) is None and summary_of(catalog).totals.files == 0


@pytest.mark.parametrize("obstacle", ["read-only", "busy"])
def test_a_catalog_that_cannot_be_written_is_counted(catalog, obstacle):
    RandomWriter(catalog, seed=1)
    path = catalog.folder / "catalog.sqlite"
    with closing(catalog.db) as writer:
        catalog.db = sqlite3.connect(f"{path.as_uri()}?mode={'rw' if obstacle == 'busy' else 'ro'}", uri=True)
        if obstacle == "busy":
            writer.execute("BEGIN IMMEDIATE")
        assert summary_of(catalog).totals.files > 0 and saved_summary(catalog) is None


def test_the_work_of_counting_grows_no_faster_than_a_catalog_of_replaced_files(archive):
    def steps_for(files):
        with Catalog(shutil.copytree(archive.catalog, archive.root / str(files))) as catalog:
            multiply(catalog.folder, files)
            catalog.db.execute(
                "INSERT INTO replacements (path, source, sha256, digest, backup, changed_pages, last_result)"
                " SELECT uri, uri, id, sha256, iif(id % 5, uri, NULL), '[1]', 0"
                " FROM files WHERE verdict = 'SKIP'"
            )
            steps = []
            catalog.db.set_progress_handler(lambda: steps.append(1), 100)
            assert count_summary(catalog).homes.in_place > files / 2
        return len(steps)

    put_models(archive.folder)
    archive.scan()
    assert steps_for(2000) < 4.4 * steps_for(500)


def test_commands_that_follow_a_scan_make_no_pass_over_the_files(archive, monkeypatch):
    """A pass takes SQLite dozens of steps a file. The few checks that are not saved take under ten."""
    files, steps, connect = 5000, [], sqlite3.connect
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
            archive.run(*command)  # it stores the new text
        steps.clear()
        assert expected in archive.run(*command).stdout
        assert 0 < sum(steps) < 10 * files, command
