"""`a!/b` names a member of the file `a`, or a file in the folder `a!`. Naming `a` never takes that folder."""

import pytest
from support.containers import scanned_pdf, zipped
from support.small_pdfs import text_pdf

pytestmark = pytest.mark.usefixtures("recorded_readings")


def test_replace_and_restore_leave_a_folder_with_the_same_start(archive):
    original = scanned_pdf()
    named, other = (archive.add(f"{folder}/a.pdf", original) for folder in ("Urgent", "Urgent!"))
    backup = "--backup", archive.root / "backup", "--yes"
    archive.scan().run("ocr")
    archive.run("replace", named.parent, *backup)
    assert (named.read_bytes() == original, other.read_bytes() == original) == (False, True)
    archive.run("replace", other.parent, *backup)
    archive.run("restore", named.parent, "--yes")
    assert (named.read_bytes() == original, other.read_bytes() == original) == (True, False)


def test_search_tells_a_folder_from_a_container(archive):
    archive.add("Urgent/a.pdf", text_pdf())
    archive.add("Urgent!/a.pdf", text_pdf())
    archive.add("b.zip", zipped(("x/a.pdf", text_pdf()), ("y.zip", zipped(("a.pdf", text_pdf())))))
    archive.add("b.zip!/c.pdf", text_pdf())
    archive.scan()
    for place, found in {
        "Urgent": ["Urgent/a.pdf"],
        "b.zip": ["b.zip!/x/a.pdf", "b.zip!/y.zip!/a.pdf"],
        "b.zip!/x": ["b.zip!/x/a.pdf"],
        "b.zip!/y.zip": ["b.zip!/y.zip!/a.pdf"],
    }.items():
        assert [name for name, _ in archive.find("lease", "--in", archive.folder / place)] == found


def test_forget_leaves_the_names_in_a_folder_with_the_same_start(archive):
    named = archive.add("Urgent/a.pdf", text_pdf()).parent, archive.add("b", text_pdf(1))
    others = [archive.add(f"{folder}/._c", b"x") for folder in ("Urgent!", "b!")]
    archive.add("b!/d.pdf", text_pdf(2))
    archive.scan().run("forget", *named, "--yes")
    assert sorted(archive.sql("SELECT uri FROM notices")) == [(bytes(path),) for path in others]
