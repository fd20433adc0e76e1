"""`run --watch`, in a process of its own and with real OCR."""

import os
import random
import re
import shlex
import signal
import sys
import time
from configparser import ConfigParser
from pathlib import Path

import pytest
import yaml
from support.containers import scanned_pdf
from support.servers import wait_until
from support.small_pdfs import locked_pdf, text_pdf

import ocrtriage
from ocrtriage.archive.scan.run import ScanRequest
from ocrtriage.archive.unattended.watching import Watcher
from ocrtriage.catalog.database import Catalog
from ocrtriage.settings import DEFAULTS
from ocrtriage.sources.source import Source

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setenv("OCRTRIAGE_WATCH_SECONDS", "0.2")


def is_replaced(path, original):
    return path.exists() and len(now := path.read_bytes()) > len(original) and now.startswith(original)


def catalog_has(archive, query):
    return (archive.catalog / "watch.lock").exists() and archive.sql(query)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells that a file is open for writing")
def test_under_kills_every_scan_ends_searchable_in_place_and_each_fault_is_named_once(archive, damaged):
    words = ("lighthouse", "boathouse", "warehouse", "farmhouse", "guesthouse")
    scans = {word: scanned_pdf(word) for word in words}
    backup, chance, processes = archive.root / "backup", random.Random(int(os.getenv("WATCH_SEED", "1"))), []
    faulty = {"damaged.pdf": damaged, "locked.pdf": locked_pdf("secret")}

    def start():
        processes.append(archive.start("run", archive.folder, "--watch", "--replace", "--backup", backup))

    def kill_during(query):
        wait_until(lambda: catalog_has(archive, query))
        time.sleep(chance.random() / 5)
        processes[-1].kill()
        processes[-1].wait()
        start()

    for name, content in (*faulty.items(), ("lighthouse.pdf", scans["lighthouse"])):
        archive.add(name, content)
    with (archive.folder / "boathouse.pdf").open("wb", buffering=0) as half_written:
        half_written.write(scans["boathouse"][:5000])
        start()
        wait_until(lambda: catalog_has(archive, "SELECT 1 FROM file_faults WHERE told"))
        half_written.write(scans["boathouse"][5000:])
    archive.add("old name.pdf", scans["warehouse"])
    archive.add("deleted.pdf", scans["farmhouse"])
    kill_during("SELECT 1 FROM ocr_results")
    (archive.folder / "old name.pdf").rename(archive.folder / "warehouse.pdf")
    (archive.folder / "deleted.pdf").unlink()
    kill_during("SELECT 1 FROM replacements")
    archive.add("guesthouse.pdf", scans["guesthouse"])
    del scans["farmhouse"]
    wait_until(lambda: all(is_replaced(archive.folder / f"{w}.pdf", scan) for w, scan in scans.items()), 120)
    processes[-1].terminate()
    assert processes[-1].wait() == 0

    assert sorted(os.listdir(archive.folder)) == sorted([*faulty, *(f"{word}.pdf" for word in scans)])
    assert {name: (archive.folder / name).read_bytes() for name in faulty} == faulty
    assert {path.read_bytes() for path in backup.rglob("*.pdf")} >= set(scans.values())
    for word in scans:
        assert word in ocrtriage.extract(archive.folder / f"{word}.pdf", ocr=False).text
    assert sorted(re.findall(r"\w+\.pdf", "".join(process.output for process in processes))) == list(faulty)


def test_the_docs_unit_survives_a_share_that_goes_away_and_follows_its_settings(archive):
    unit = ConfigParser(interpolation=None)
    unit.read(ROOT / "docs/ocrtriage.service")
    program, *words = shlex.split(unit["Service"]["ExecStart"].replace("/srv/archive", str(archive.folder)))
    assert Path(program).name == "ocrtriage"
    in_compose = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["watch"]["command"]
    assert [word.replace("/archive", str(archive.folder)) for word in in_compose] == words
    archive.add("first.pdf", text_pdf())
    process = archive.cli.start(*words, "--catalog", archive.catalog, cwd=archive.root)

    def wait_for_index(pages):
        wait_until(lambda: len(catalog_has(archive, "SELECT rowid FROM search_index") or ()) == pages)

    wait_for_index(1)
    assert "Stop that first" in archive.run("run", code=1).stderr
    archive.folder.rename(archive.root / "away")
    process.wait_for("cannot be listed")
    (archive.root / "ocrtriage.toml").write_text('exclud = ["hold"]')
    process.wait_for("Nothing is done until")
    (archive.root / "ocrtriage.toml").write_text('exclude = ["hold"]')
    wait_until(lambda: archive.sql("SELECT 1 FROM applied_globs"))
    (archive.root / "away/second.pdf").write_bytes(text_pdf(1))
    (archive.root / "away/hold").write_bytes(text_pdf(2))
    (archive.root / "away").rename(archive.folder)
    wait_for_index(2)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 0
    assert sorted(archive.cli.rows("--catalog", archive.catalog)) == [
        "archive/first.pdf",
        "archive/second.pdf",
    ]


def test_a_watcher_has_news_only_of_what_has_stopped_changing(archive):
    with Catalog(archive.catalog, create=True) as catalog:
        watcher, source = Watcher(catalog, 0), Source(bytes(archive.folder))

        def look():
            watcher.look([ScanRequest([source], DEFAULTS)], lambda: None)
            return watcher.has_news

        def scan(again=False):
            items = source.list(watcher._own, None, lambda path: False)
            admitted = [item.uri[-1:] for item in items if watcher.admits(item, again=again)]
            watcher.note_scan(finished=True)
            return admitted

        path = archive.add("a", b"1")
        assert not look()
        path.write_bytes(b"12")
        assert (look(), scan()) == (False, [])
        assert (look(), scan(), look(), scan(), scan(again=True)) == (True, [b"a"], False, [], [b"a"])
        path.rename(archive.folder / "b")
        assert (look(), look(), scan()) == (False, True, [b"b"])
        (archive.folder / "b").unlink()
        assert (look(), look(), scan(), look()) == (False, True, [], False)
