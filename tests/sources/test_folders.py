import hashlib
import os
import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import pytest
from support.command import verdicts
from support.small_pdfs import SCAN, put, put_many, text_pdf

from ocrtriage.archive.scan.run import scan
from ocrtriage.formats import content
from ocrtriage.model.locations import Entry, Notice, NoticeKind
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import Settings
from ocrtriage.sources.folders import OwnFiles, list_path
from ocrtriage.sources.reading import read_content


def test_content_decides_what_is_a_pdf(cli):
    files = {
        "LOUD.PDF": (text_pdf(1), "SKIP"),
        "no-extension": (text_pdf(2), "SKIP"),
        "really-a-scan.doc": (SCAN, "OCR_REQUIRED"),
        "after-a-mail-header.bin": (b"X-Saved: yes\r\n\r\n" + text_pdf(3), "SKIP"),
        ".hidden/._named-like-metadata.pdf": (text_pdf(4), "SKIP"),
        "folder.pdf/Übergabe 契約.pdf": (text_pdf(5), "SKIP"),
        "error-page.pdf": (b"<!DOCTYPE html><html>404</html>", "CORRUPT"),
        "error-page.html": (b"<!DOCTYPE html><html>404</html>", "SKIP"),
        "empty.pdf": (b"", "CORRUPT"),
        "empty.txt": (b"", "UNSUPPORTED"),
        "notes.txt": (b"A PDF starts with %PDF-1.7.", "SKIP"),
        "program.bin": (b"\x7fELF\0\0 %PDF-", "UNSUPPORTED"),
    }
    for name, (data, _) in files.items():
        put(Path("in", name), data)
    rows = cli.scan("in")
    assert verdicts(rows) == {f"in/{name}": verdict for name, (_, verdict) in files.items()}
    assert rows["in/LOUD.PDF"]["sha256"] == hashlib.sha256(text_pdf(1)).hexdigest()
    assert "text/html" in rows["in/error-page.pdf"]["error"]["message"]


def test_every_entry_lands_in_one_count(cli):
    put("a.pdf", text_pdf(1))
    put("sub/b.pdf", text_pdf(2))
    put("sub/._b.pdf", b"\x00\x05\x16\x07Mac OS X")
    put(".DS_Store", b"\0\0\0\1Bud1")
    os.mkfifo("pipe.pdf")
    Path("sub/up").symlink_to("..")
    Path("sub-again").symlink_to("sub")
    Path("self").symlink_to("self")
    Path("dangling.pdf").symlink_to("nowhere")
    Path("link.pdf").symlink_to("a.pdf")
    assert set(cli.scan(".", "a.pdf")) == {"a.pdf", "link.pdf", "sub/b.pdf"}
    notices = {"mac_metadata": 2, "special_file": 1, "folder_link": 2, "broken_link": 2, "catalog": 1}
    assert cli.counts() == {
        "listed": 3,
        "new": 3,
        "read": 3,
        "judged": 2,
        "notices": notices | {"repeated": 1},
    }
    assert "ignored\tpipe.pdf\tspecial_file" in cli("status", "--changes").stdout


def test_a_link_that_leaves_the_tree_is_followed_once(cli):
    put("elsewhere/a.pdf", text_pdf())
    Path("in").mkdir()
    for link, target in {
        "in/two": "../elsewhere",
        "in/one": "../elsewhere",
        "elsewhere/back": "../in",
    }.items():
        Path(link).symlink_to(target)
    assert set(cli.scan("in")) == {"in/one/a.pdf"}


def test_the_catalog_cannot_be_its_own_source(cli):
    put("in/a.pdf", text_pdf())
    assert "a folder of its own" in cli("scan", "in", "--catalog", "in/", code=2).stderr
    assert [path.name for path in Path("in").iterdir()] == ["a.pdf"]


def test_identical_content_is_judged_once(cli):
    for number in range(20):
        put(f"in/{number}.pdf", SCAN)
    assert set(verdicts(cli.scan("in", "--jobs", 2)).values()) == {"OCR_REQUIRED"}
    assert cli.counts()["judged"] == 1
    totals = cli.status()["totals"]
    assert (totals["duplicates"], totals["pages_needing_ocr"], totals["distinct_pages_needing_ocr"]) == (
        19,
        40,
        2,
    )


def test_what_cannot_be_read_is_named_and_tried_again(cli):
    put("in/open.pdf", text_pdf(1))
    closed = [put("in/closed.pdf", text_pdf(2)), put("in/vault/a.pdf", text_pdf(3)).parent]
    for path in closed:
        path.chmod(0)
    # Permissions bind root only once it gives up its capabilities.
    as_a_user = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    command = [*as_a_user, sys.executable, "-m", "ocrtriage", "scan", "in"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "in/vault cannot be listed: Permission denied" in done.stderr
    assert cli.rows()["in/closed.pdf"]["error"]["code"] == "permission"
    assert cli.status()["last_run"]["state"] == "incomplete"
    for path in closed:
        path.chmod(0o700)
    assert list(verdicts(cli.scan("in")).values()) == ["SKIP"] * 3


def test_a_file_that_goes_after_the_listing_fails_and_is_then_deleted(cli):
    put("in/stays.pdf", text_pdf(1))
    gone, piped = put("in/gone.pdf", text_pdf(2)), put("in/piped.pdf", text_pdf(3))

    def meddle(progress):
        if progress[:2] == ("Classifying", 0):
            gone.unlink()
            piped.unlink()
            os.mkfifo(piped)

    assert not scan(["in"], Settings(depth=2, jobs=1), Reporter(meddle)).finished
    errors = {path: row["error"] and row["error"]["code"] for path, row in cli.rows().items()}
    assert errors == {"in/stays.pdf": None, "in/gone.pdf": "not_found", "in/piped.pdf": "read_error"}
    assert set(cli.scan("in")) == {"in/stays.pdf"}
    assert cli.counts()["deleted"] == 2


def test_entries_that_go_during_the_listing_are_counted(tmp_path):
    put_many(tmp_path / "in", 5)
    listing = list_path(bytes(tmp_path / "in/000"), OwnFiles(bytes(tmp_path), lambda name: False))
    assert isinstance(next(listing), Entry)
    shutil.rmtree(tmp_path / "in")
    assert [isinstance(item, Notice) and item.kind for item in listing] == [NoticeKind.VANISHED] * 4


class Trickle:
    """Like a pipe: it cannot go back, and gives less than is asked for."""

    def __init__(self, data):
        self._data = BytesIO(data)

    def read(self, size):
        return self._data.read(min(size, 300_001))


def test_one_pass_gives_hash_and_copy_and_a_large_copy_leaves_memory(monkeypatch):
    monkeypatch.setattr(content, "IN_MEMORY_BYTES", 2 << 20)
    data = bytes(range(251)) * 20_000
    spooled = content.spool(Trickle(data))
    with spooled.file as copy:
        assert (spooled.sha256, spooled.size) == (hashlib.sha256(data).hexdigest(), len(data))
        assert copy.read() == data
        assert os.fstat(copy.fileno()).st_nlink == 0


def test_a_large_file_of_another_kind_is_not_read_to_its_end(cli):
    with Path("film.mov").open("wb") as film:
        film.truncate(1 << 40)
    row = cli.scan("film.mov")["film.mov"]
    assert (row["verdict"], row["size"], row["sha256"]) == ("UNSUPPORTED", 1 << 40, None)


def test_a_file_that_is_being_written_is_not_judged(tmp_path):
    path = put(tmp_path / "a.pdf", bytes(3 << 20))

    def shrink():
        os.truncate(path, path.stat().st_size - 1)

    with pytest.raises(content.ReadError, match="kept changing"):
        read_content(bytes(path), heartbeat=shrink)
