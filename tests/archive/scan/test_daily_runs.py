import os
import shutil
import time
from pathlib import Path

import pytest
from support.command import verdicts
from support.small_pdfs import SCAN, locked_pdf, put, text_pdf

from ocrtriage.detect import identity

pytestmark = pytest.mark.usefixtures("recorded_readings")

DAY = 86_400


@pytest.fixture
def archive(cli):
    for number, name in enumerate("abcd"):
        put(f"in/{name}.pdf", text_pdf(number))
    return cli.scan("in")


def test_an_unchanged_archive_is_not_read(cli, archive):
    assert cli.scan("in") == archive
    assert cli.counts() == {"listed": 4, "unchanged": 4}


def test_new_changed_moved_and_deleted(cli, archive):
    os.utime(put("in/old-date.pdf", text_pdf(9)), (0, 0))
    put("in/a.pdf", SCAN)
    Path("in/b.pdf").rename("in/renamed.pdf")
    Path("in/c.pdf").unlink()
    Path("in/d.pdf").touch()
    rows = cli.scan("in")
    assert rows == cli.rows()
    assert set(rows) == {"in/a.pdf", "in/renamed.pdf", "in/d.pdf", "in/old-date.pdf"}
    assert rows["in/a.pdf"]["verdict"] == "OCR_REQUIRED"
    changes = {"new": 1, "changed": 1, "moved": 1, "deleted": 1, "unchanged": 1}
    assert cli.counts() == {"listed": 4, "read": 4, "judged": 2} | changes
    assert cli("status", "--changes").stdout.splitlines() == [
        "changed\tin/a.pdf",
        "moved\tin/b.pdf\tin/renamed.pdf",
        "deleted\tin/c.pdf",
        "new\tin/old-date.pdf",
    ]
    put("in/c.pdf", text_pdf(2))
    cli.scan("in")
    assert cli.counts() == {"listed": 5, "new": 1, "unchanged": 4, "read": 1}


def test_a_replacement_of_the_same_size_and_date_is_noticed(cli, archive):
    for name, written in (("in/a.pdf", "in/a.pdf"), ("in/b.pdf", "swap")):
        before = Path(name).stat()
        os.utime(put(written, text_pdf(7)), ns=(before.st_atime_ns, before.st_mtime_ns))
        assert Path(written).replace(name).stat().st_size == before.st_size
    cli.scan("in")
    assert cli.counts()["changed"] == 2


def test_a_scan_deletes_only_within_its_sources(cli, archive):
    put("in-too/a.pdf", text_pdf(0))
    put("i/a.pdf", text_pdf(0))
    cli.scan("in-too", "i")
    cli.scan("in/a.pdf")
    assert len(cli.rows()) == 6


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unmounted_share_deletes_nothing(cli, archive, leaves_mount_point):
    shutil.rmtree("in")
    if leaves_mount_point:
        Path("in").mkdir()
    assert "in cannot be listed" in cli("scan", "in", code=1).stderr
    assert cli.rows() == archive
    cli.scan("in", "--accept-missing")
    assert (cli.rows(), cli.counts()) == ({}, {"deleted": 4})


def test_a_share_below_the_source_is_missed_too(cli, monkeypatch):
    put("in/a.pdf", text_pdf(1))
    put("in/mounted/b.pdf", text_pdf(2))
    put("share/c.pdf", text_pdf(3))
    Path("in/linked").symlink_to("../share")
    real_stat = os.stat

    def stat_with_a_mount(path, **options):
        status = real_stat(path, **options)
        is_mounted = isinstance(path, bytes) and path.endswith(b"/mounted")
        return os.stat_result((*status[:2], status.st_dev + 1, *status[3:])) if is_mounted else status

    with monkeypatch.context() as mounting:
        mounting.setattr(os, "stat", stat_with_a_mount)
        rows = cli.scan("in")
    Path("in/mounted/b.pdf").unlink()
    shutil.rmtree("share")
    said = cli("scan", "in", "--depth", 2, code=1).stderr
    assert "in/mounted cannot be listed: it is no longer a mount point" in said
    assert "in/linked cannot be listed: it is a link that now leads nowhere" in said
    assert cli.rows() == rows


def test_a_mistyped_source_is_a_wrong_call(cli):
    assert "nowhere does not exist" in cli("scan", "nowhere", code=2).stderr
    assert not Path("ocrtriage-catalog").exists()


def test_results_are_made_again_when_they_may_no_longer_hold(cli, archive, monkeypatch):
    def judged():
        cli.scan("in")
        return cli.counts().get("judged", 0)

    monkeypatch.setenv("OCRTRIAGE_PRICE_PER_1000_PAGES", "9")
    assert judged() == 0
    monkeypatch.setenv("OCRTRIAGE_TEXT_CHARS", "81")
    assert (judged(), judged()) == (4, 0)
    monkeypatch.setattr(identity, "REVISION", identity.REVISION + 1)
    assert judged() == 4
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 89 * DAY)
    assert judged() == 0
    monkeypatch.setattr(time, "time", lambda: now + 91 * DAY)
    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", "100")
    assert judged() == 0
    monkeypatch.delenv("OCRTRIAGE_CACHE_DAYS")
    assert judged() == 4
    assert cli.counts()["unchanged"] == 4


def test_locked_files_are_tried_again_when_passwords_are_given(cli, monkeypatch):
    put("in/a.pdf", locked_pdf("pass wörd "))
    put("in/b.pdf", locked_pdf("unknown"))
    put("in/c.pdf", text_pdf())
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("scratch").absolute()))
    assert verdicts(cli.scan("in"))["in/a.pdf"] == "ENCRYPTED"
    put("passwords.txt", "\ufeffwrong\r\n\r\npass wörd \r\n".encode())
    rows = cli.scan("in", "--password-file", "passwords.txt")
    assert verdicts(rows) == {"in/a.pdf": "SKIP", "in/b.pdf": "ENCRYPTED", "in/c.pdf": "SKIP"}
    assert rows["in/a.pdf"]["needed_password"]
    assert cli.counts()["read"] == 2
    assert cli.scan("in") == rows
    stored = b"".join(file.read_bytes() for file in Path("ocrtriage-catalog").iterdir())
    assert not [secret for secret in ("wörd".encode(), b"tenant") if secret in stored]
    assert not list(Path("scratch").iterdir())
