"""What each released format wrote: a catalog, with its archive, its copies and an export of every kind.

`scripts/add_released_format.py` adds one.
"""

import json
import os
import re
import shutil
import tarfile
import zlib
from pathlib import Path

import pytest

from ocrtriage.catalog.database import Catalog

pytestmark = pytest.mark.usefixtures("recorded_readings")

FIXTURES = {
    int(path.name.removeprefix("format_").removesuffix(".tar.xz")): path
    for path in (Path(__file__).parents[1] / "fixtures").glob("format_*.tar.xz")
}


@pytest.fixture(params=sorted(FIXTURES))
def released(archive, request):
    with tarfile.open(FIXTURES[request.param]) as tar:
        tar.extractall(archive.root, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    [(copies,)] = archive.sql("SELECT folder FROM outputs")
    archive.written_in = copies.decode().removesuffix("/copies")
    places = archive.written_in, str(archive.root)
    for table, name in archive.sql(
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        " WHERE t.type = 'table' AND c.type = 'BLOB'"
    ):
        moved = f"CAST(replace(CAST({name} AS TEXT), ?1, ?2) AS BLOB)"
        archive.sql(f"UPDATE {table} SET {name} = {moved} WHERE instr({name}, CAST(?1 AS BLOB)) = 1", *places)
    archive.sql("UPDATE runs SET sources = replace(sources, ?, ?)", *places)
    assert archive.sql("PRAGMA user_version") == [(request.param,)]
    return archive


def then(released, name):
    text = (released.root / "exports" / name).read_text().replace(released.written_in, str(released.root))
    return [json.loads(line) for line in text.splitlines()]


def holds(now, before):
    """Fields may have been added. Ids and commands follow paths, and the fixture was written elsewhere."""
    if isinstance(before, dict):
        return all(holds(now[key], value) for key, value in before.items() if key not in ("id", "command"))
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


def in_order(lines):
    """Bulk lines come in no promised order."""
    return sorted(
        lines, key=lambda line: str([line.get(key) for key in ("index", "delete", "sha256", "page")])
    )


def test_its_catalog_opens_whole(released):
    for name, flags in (
        ("files.jsonl", []),
        ("pages.jsonl", ["--pages"]),
        ("bulk.ndjson", ["--format=bulk"]),
    ):
        now = map(json.loads, released.run("export", "-", *flags).stdout.splitlines())
        arranged = in_order if name.startswith("bulk") else list
        assert holds(arranged(now), arranged(then(released, name)))
    status, [before] = json.loads(released.run("status", "--json").stdout), then(released, "status.json")
    assert before["review"]["answers"] and before["audit"]["sample"] and before["ocr"]["verified"]
    assert holds(status, {part: before[part] for part in ("totals", "ocr", "review", "last_run")})
    assert status["audit"]["sample"] == before["audit"]["sample"]
    assert released.find("boathouse") == [("sub/second.pdf", 1)]


def test_what_it_indexed_is_found_by_other_spellings(released):
    for key, lines in released.sql("SELECT id, lines FROM ocr_results"):
        edited = re.sub(rb'("boathouse"[^"]*)""', rb'\1"coachhouse"', zlib.decompress(lines))
        released.sql("UPDATE ocr_results SET lines = ? WHERE id = ?", zlib.compress(edited), key)
    assert released.find("coachhouse") == released.find("--fuzzy", "baothouse") == [("sub/second.pdf", 1)]


@pytest.mark.parametrize("released", [max(number for number in FIXTURES if number < 12)], indirect=True)
def test_what_it_indexed_is_read_again_for_its_comments(released):
    released.run("status")
    assert released.sql("SELECT count(*) FROM unread_comments") != [(0,)]
    assert released.find("boathouse") == [("sub/second.pdf", 1)]
    query = "SELECT comments FROM page_texts WHERE sha256 = (SELECT sha256 FROM files WHERE uri = ?)"
    assert released.sql(query, bytes(released.folder / "sub/second.pdf")) == [("",)]


def test_its_copies_are_adopted_and_follow_their_originals(released):
    copies = released.root / "copies"
    (copies / "sub/second.pdf").write_bytes(b"mine")
    passwords = "--password-file", released.root / "passwords"
    summary = released.scan(*passwords).run("ocr", "--output", copies, *passwords, code=1).stdout
    assert (copies / "minutes.pdf").read_bytes().startswith((released.folder / "minutes.pdf").read_bytes())
    assert (copies / "sub/second.pdf").read_bytes() == b"mine"
    assert not (copies / "redacted.pdf").exists()
    assert f"--prune:\n  {copies}/deleted.pdf\n" in summary


@pytest.mark.parametrize("released", [5], indirect=True)
def test_what_was_read_through_a_black_form_field_is_taken_back(released):
    assert released.find("courthouse") == [("covered.pdf", 1)]
    copies, passwords = released.root / "copies", ("--password-file", released.root / "passwords")
    released.scan(*passwords).run("ocr", "--output", copies, *passwords)
    assert released.find("courthouse") == []
    released.run("scan", copies)
    assert released.find("courthouse") == []


@pytest.mark.parametrize("released", [5], indirect=True)
def test_a_source_that_was_stored_as_text_gets_its_exact_name_back(released):
    released.sql("UPDATE runs SET sources = json_array(?)", r"/srv/caf\xe9")
    released.run("status")
    assert (b"/srv/caf\xe9",) in released.sql("SELECT uri FROM sources")


@pytest.mark.parametrize("released", [number for number in sorted(FIXTURES) if number >= 8], indirect=True)
def test_what_it_replaced_can_be_restored(released):
    released.run("restore", "--yes")
    assert (released.folder / "replaced.pdf").read_bytes() == (
        released.root / "backup/replaced.pdf"
    ).read_bytes()
    assert released.find("clubhouse") == [("replaced.pdf", 1)]


def test_forgetting_reaches_the_space_that_it_left_behind(released):
    released.run("forget", released.folder / "deleted.pdf", released.folder / "redacted.pdf", "--yes")
    assert [released.catalog_holds(word) for word in ("warehouse", "gatehouse")] == [False, False]
    assert released.find("boathouse") == [("sub/second.pdf", 1)]


def test_its_exports_are_replaced_without_being_asked(released, monkeypatch):
    monkeypatch.chdir(released.root / "exports")
    for name in sorted(set(os.listdir()) - {"status.json"}):
        if Path(name).is_dir():
            released.run("export", "--format", name, name)
        else:
            shutil.copyfile(name, f"copy of {name}")
            released.run("export", "--format=csv", f"copy of {name}")


def test_its_schema_ends_up_as_a_new_catalog_s(released, tmp_path):
    def schema(folder):
        with Catalog(folder, create=True) as catalog:
            return catalog.db.execute(
                "SELECT m.type, m.name, c.cid, c.name FROM sqlite_master m"
                " LEFT JOIN pragma_table_info(m.name) c ORDER BY 1, 2, 3"
            ).fetchall()

    assert schema(released.catalog) == schema(tmp_path / "new")


def test_the_upgrade_is_no_change_to_the_feed(released):
    token = json.loads(released.run("status", "--json").stdout)["change_token"]
    changed = map(json.loads, released.run("export", "-", "--since", token).stdout.splitlines())
    # The fixture's paths were rewritten, so the records that name a copy have truly changed.
    assert [record["path"] for record in changed if not record["copy_path"]] == []


@pytest.mark.parametrize("released", [5], indirect=True)
def test_its_readings_are_checked_by_the_next_ocr_even_without_their_files(released):
    def backlog():
        return json.loads(released.run("status", "--json").stdout)["ocr"]

    assert backlog()["unchecked"] > 0
    released.folder.rename(released.root / "away")
    released.start("ocr", "--limit", "1").communicate()
    assert backlog()["unchecked"] == 0 and released.find("boathouse") == [("sub/second.pdf", 1)]
