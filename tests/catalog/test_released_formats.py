"""What 0.1.0 wrote: a catalog of format 5, with its archive, its copies and an export of every kind."""

import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format_5.tar.xz"
WRITTEN_IN = "/srv/format5"
PATH_COLUMNS = {
    "locations": ["uri"],
    "notices": ["uri"],
    "audit_pages": ["uri"],
    "outputs": ["folder", "base"],
    "copies": ["path", "source"],
}


@pytest.fixture
def released(archive):
    with tarfile.open(FIXTURE) as tar:
        tar.extractall(archive.root, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    for table, columns in PATH_COLUMNS.items():
        for name in columns:
            moved = f"CAST(replace(CAST({name} AS TEXT), ?, ?) AS BLOB)"
            archive.sql(f"UPDATE {table} SET {name} = {moved}", WRITTEN_IN, str(archive.root))
    archive.sql("UPDATE runs SET sources = replace(sources, ?, ?)", WRITTEN_IN, str(archive.root))
    assert archive.sql("PRAGMA user_version") == [(5,)]
    return archive


def then(released, name):
    text = (released.root / "exports" / name).read_text().replace(WRITTEN_IN, str(released.root))
    return [json.loads(line) for line in text.splitlines()]


def holds(now, before):
    """Fields may have been added."""
    if isinstance(before, dict):
        return all(holds(now[key], value) for key, value in before.items())
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


def test_its_catalog_opens_whole(released):
    for name, flags in (
        ("files.jsonl", []),
        ("pages.jsonl", ["--pages"]),
        ("bulk.ndjson", ["--format=bulk"]),
    ):
        now = map(json.loads, released.run("export", "-", *flags).stdout.splitlines())
        assert holds(list(now), then(released, name))
    status, [before] = json.loads(released.run("status", "--json").stdout), then(released, "status.json")
    assert before["review"]["answers"] and before["audit"]["sample"] and before["ocr"]["verified"]
    assert holds(status, {part: before[part] for part in ("totals", "ocr", "review", "last_run")})
    assert status["audit"]["sample"] == before["audit"]["sample"]
    assert released.find("boathouse") == [("sub/second.pdf", 1)]


def test_its_copies_are_adopted_and_follow_their_originals(released):
    copies = released.root / "copies"
    kept = (copies / "minutes.pdf").read_bytes()
    (copies / "sub/second.pdf").write_bytes(b"mine")
    assert released.find("courthouse") == [("covered.pdf", 1)]  # it was read through a black form field

    passwords = "--password-file", released.root / "passwords"
    summary = released.scan(*passwords).run("ocr", "--output", copies, *passwords, code=1).stdout
    assert (copies / "minutes.pdf").read_bytes() == kept
    assert (copies / "sub/second.pdf").read_bytes() == b"mine"
    assert not (copies / "redacted.pdf").exists()
    assert f"--prune:\n  {copies}/deleted.pdf\n" in summary
    assert released.find("courthouse") == []
    released.run("scan", copies)
    assert released.find("courthouse") == []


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
