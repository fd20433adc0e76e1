import hashlib
import json

import pikepdf
import pytest
from support import layouts, scans
from support.archive import Archive
from support.containers import locked_zip
from support.small_pdfs import text_pdf

from ocrtriage import process_pdf


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path)


def exported(archive, path):
    """The front matter and the Markdown."""
    text = (archive.root / "md" / f"{hashlib.sha256(path.read_bytes()).hexdigest()}.md").read_text()
    _, head, body = text.split("---\n", 2)
    fields = (line.split(": ", 1) for line in head.splitlines())
    return {name: json.loads(value) for name, value in fields if name != "checksum"}, body.removeprefix("\n")


def export(archive, *flags, code=0):
    return archive.run("export", "--format", "markdown", archive.root / "md", *flags, code=code)


def test_a_catalog_before_and_after_ocr(archive, report, mixed):
    copies = [archive.add(name, report.read_bytes()) for name in ("<b>a.pdf", "b.pdf")]
    archive.add("mixed.pdf", mixed.read_bytes())
    archive.add("empty.pdf", b"")
    assert "Wrote 2 Markdown files" in export(archive.scan()).stderr
    head = {"paths": list(map(str, copies)), "page_count": 3, "marked_pages": []}
    assert exported(archive, report) == (head, process_pdf(report).markdown)
    head, markdown = exported(archive, mixed)
    assert (head["marked_pages"], markdown) == ([1], process_pdf(mixed).markdown)
    for written in (archive.root / "md").iterdir():
        assert written.stat().st_mode & 0o077 == 0
        assert "<b>" not in written.read_text()

    archive.run("ocr")
    assert "Wrote 1 Markdown file " in export(archive, "--pages", "--verdict", "PARTIAL").stderr
    head, markdown = exported(archive, mixed)
    assert head["marked_pages"] == []
    assert markdown.startswith(f"<!-- Page 1 -->\n\n{' '.join(scans.LETTER)}\n\n<!-- Page 2 -->\n\n# Tenancy")


def test_a_file_that_has_gone_is_told_of_and_costs_no_earlier_export(archive, report):
    path, twin = (archive.add(name, report.read_bytes()) for name in ("report.pdf", "twin.pdf"))
    export(archive.scan())
    path.unlink()
    twin.unlink()
    export(archive)
    archive.sql("UPDATE markdown SET version = 'an earlier one'")
    assert "report.pdf: the file is not there" in export(archive, code=1).stderr
    assert "Harbour Report" in exported(archive, report)[1]
    archive.run("forget", twin, "--yes")
    export(archive, code=1)
    head, markdown = exported(archive, report)
    assert (head["paths"], head["marked_pages"], "Harbour Report" in markdown) == ([str(path)], [], True)
    record = json.loads(archive.run("export", "-", "--pages", "--markdown", code=1).stdout.splitlines()[0])
    assert record["markdown"] is None and record["warning"]
    next((archive.root / "md").iterdir()).unlink()
    export(archive, code=1)
    assert exported(archive, report)[0]["marked_pages"] == [1, 2, 3]


def test_only_what_changed_is_converted_and_written(archive):
    kept, moved = (archive.add(f"{number}.pdf", text_pdf(number)) for number in range(2))
    export(archive.scan())
    archive.run("export", "--format=sidecars", "--text", archive.root / "md")
    before = {path.name: path.stat().st_ino for path in (archive.root / "md").iterdir()}
    moved = moved.rename(archive.folder / "moved.pdf")
    archive.scan()
    kept.rename(archive.root / "out of reach")
    assert "Wrote 1 Markdown file " in export(archive).stderr
    assert (
        "Wrote 1 sidecar " in archive.run("export", "--format=sidecars", "--text", archive.root / "md").stderr
    )
    assert exported(archive, moved)[0]["paths"] == [str(moved)]
    assert sum(before[path.name] == path.stat().st_ino for path in (archive.root / "md").iterdir()) == 2


def test_protected_text_is_written_only_once_the_user_has_agreed_to_store_it(archive):
    path = archive.add(
        "locked.pdf",
        layouts.text_pages("Secretariat"),
        encryption=pikepdf.Encryption(user="tide", owner="other"),
    )
    (archive.root / "passwords").write_text("tide\n")
    unlock = ("--password-file", archive.root / "passwords")
    export(archive.scan(*unlock), *unlock)
    assert exported(archive, path)[1] == "> **[Page 1 is password-protected, so its text is not written]**\n"
    archive.run("search", "tenant", *unlock, "--store-protected-text")
    export(archive, *unlock)
    assert "# Secretariat" in exported(archive, path)[1]


def test_a_file_that_is_locked_away_is_rewritten_once(archive):
    path = archive.add("a.pdf", text_pdf())
    export(archive.scan())
    archive.add("box.zip", locked_zip("tide", ("a.pdf", text_pdf())))
    path = path.rename(archive.root / "a.pdf")
    (archive.root / "passwords").write_text("tide\n")
    archive.scan("--password-file", archive.root / "passwords")
    assert [export(archive).stderr[:7] for _ in range(2)] == ["Wrote 1", "Wrote 0"]
    assert "Lease" not in exported(archive, path)[1]


def test_it_needs_a_folder(archive):
    assert "folder" in archive.scan().run("export", "--format", "markdown", "-", code=2).stderr
