"""A kill or a full disk leaves each path with a whole file, and the command goes on from there."""

import errno
import os

import pytest
from support.containers import scanned_image, scanned_pdf

import ocrtriage
from ocrtriage import system

pytestmark = pytest.mark.usefixtures("recorded_readings")

# It ends itself, with no cleaning up, just before the Nth step that changes a name on the disk.
KILLED = """
import os, sys
from ocrtriage.archive.replacing import journal
from ocrtriage.cli.main import main

left = int(sys.argv.pop(1))

def step(*_):
    global left
    left -= 1
    if not left:
        os._exit(9)

sys.addaudithook(lambda event, _: event in ("os.link", "os.rename") and step())
settle = journal.settle
journal.settle = lambda *given: (step(), settle(*given))[1]
main()
"""


@pytest.fixture
def ready(archive):
    archive.add("a.pdf", scanned_pdf())
    archive.before = contents(archive)
    archive.replace = "replace", "--backup", archive.root / "backup", "--yes"
    archive.scan().run("ocr", "--output", archive.root / "out")
    return archive


def contents(archive):
    return {path.name: path.read_bytes() for path in archive.folder.iterdir()}


def killed(archive, step, *words):
    process = archive.cli.python("-c", KILLED, step, *words, "--catalog", archive.catalog)
    assert process.wait() == 9, process.output


@pytest.mark.parametrize("step", [1, 2, 3, 4])
def test_a_kill_at_each_step_of_replace_and_of_restore(ready, step):
    path = ready.folder / "a.pdf"
    original, copy = path.read_bytes(), (ready.root / "out/a.pdf").read_bytes()
    killed(ready, step, *ready.replace)
    assert path.read_bytes() == (copy if step == 4 else original)
    assert ready.scan().find("lighthouse") == [("a.pdf", 1)]
    ready.run(*ready.replace)
    assert contents(ready) == {"a.pdf": copy}
    assert os.listdir(ready.root / "backup") == ["a.pdf"]
    if step < 4:
        killed(ready, step, "restore", "--yes")
        assert path.read_bytes() == (original if step == 3 else copy)
    ready.run("restore", "--yes")
    assert contents(ready) == ready.before
    assert ready.sql("SELECT count(*) FROM replacements") == [(0,)]


def test_a_pdf_that_landed_beside_its_image_just_before_a_kill_is_known(archive):
    archive.add("fax.png", scanned_image())
    archive.scan().run("ocr")
    killed(archive, 3, "replace", "--backup", archive.root / "backup", "--yes")
    assert ocrtriage.inspect(archive.folder / "fax.png.pdf").verdict == "SKIP"
    archive.run("restore", "--yes")
    assert list(contents(archive)) == ["fax.png"]


@pytest.mark.parametrize("writes_that_succeed", [0, 2])
def test_a_full_disk_under_the_backup_or_the_archive(ready, monkeypatch, writes_that_succeed):
    flush, calls = system.flush_to_disk, []

    def flush_or_fail(descriptor):
        calls.append(flush(descriptor))
        if len(calls) > writes_that_succeed:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(system, "flush_to_disk", flush_or_fail)
        assert "A disk is full" in ready.run(*ready.replace, code=1).stderr
    assert contents(ready) == ready.before
    assert "Replaced 1" in ready.run(*ready.replace).stdout
