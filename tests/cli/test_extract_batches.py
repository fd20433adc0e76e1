import json
from xml.etree import ElementTree

import pytest
from support import layouts
from support.containers import zipped
from support.pages import Pages
from support.typeset import invoice


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in/old").mkdir(parents=True)
    (tmp_path / "in/bill.pdf").write_bytes(invoice().data)
    layouts.text_pages("One", "Two", "Three").save(tmp_path / "in/old/bill.pdf")
    return tmp_path / "in"


def test_a_folder_gives_a_line_of_json_for_each_file(cli, folder):
    first, second = map(
        json.loads, cli("extract", folder, "--format", "json", "--pages", "1,3").stdout.splitlines()
    )
    assert first["pages"][0]["words"][-1]["text"] == "$12,480.35"
    assert [page["blocks"][0]["text"] for page in second["pages"]] == ["One", "Three"]


def test_printed_files_each_follow_their_name(cli, folder):
    out = cli("extract", folder / "old/bill.pdf", folder / "bill.pdf", "--pages", "1").stdout
    assert out.index("old/bill.pdf <==\nOne") < out.index("in/bill.pdf <==\nInvoice")


@pytest.mark.parametrize(("name", "ending"), [("alto", "xml"), ("hocr", "hocr")])
def test_outputs_lie_as_their_originals_do_and_are_not_read_again(cli, folder, name, ending):
    for _ in range(2):
        assert "Wrote 2 files" in cli("extract", folder, "--format", name, "--output", folder / "out").stderr
    for written, word in (("bill", "Invoice"), ("old/bill", "Three")):
        tree = ElementTree.parse(folder / f"out/{written}.pdf.{ending}")
        assert word in {item.get("CONTENT") or item.text for item in tree.iter()}


def test_a_bad_file_and_a_file_of_the_users_stop_nothing_else(cli, folder, tmp_path):
    (folder / "a.pdf").write_bytes(b"%PDF-1.4 and no more")
    (tmp_path / "out").mkdir()
    (mine := tmp_path / "out/bill.pdf.txt").write_text("mine")
    said = cli("extract", folder, "--output", "out", code=1).stderr
    assert ("a.pdf: Not read" in said, "--overwrite" in said, "2 failed" in said) == (True, True, True)
    assert (mine.read_text(), (tmp_path / "out/old/bill.pdf.txt").read_text()[:3]) == ("mine", "One")


def test_excluded_files_in_a_folder_are_not_read(cli, folder, tmp_path):
    (tmp_path / "ocrtriage.toml").write_text('exclude = ["**/old/**"]')
    assert cli("extract", folder).stdout.count("==>") == 1


def test_a_folder_is_listed_as_a_scan_lists_it_and_what_is_not_read_is_counted(cli, folder, tmp_path):
    (folder / "old").rename(tmp_path / "elsewhere")
    (folder / "old").symlink_to(tmp_path / "elsewhere")
    (folder / "loop").symlink_to(folder)
    for name in ("._bill.pdf", "held.pdf", "out/mine.pdf", "catalog/catalog.sqlite"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(b"\0\5")
    (tmp_path / "ocrtriage.toml").write_text('exclude = ["held.pdf"]\ncatalog = "in/catalog"')
    said = cli("extract", folder, folder / "bill.pdf", "--output", folder / "out").stderr
    assert "Three" in (folder / "out/old/bill.pdf.txt").read_text() and "Wrote 2 files" in said
    for kind in ("macOS", "entry that a glob", "file in the output", "catalog", "looping"):
        assert f"1 {kind}" in said


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("in", "--format", "alto"), "Give --output"),
        (("in/bill.pdf", "in/old/bill.pdf", "--output", "out"), "have one name"),
        (("in", "--output", "in"), "another folder"),
        (("in", "--pages", "3-1"), "--pages takes pages from 1 up"),
    ],
)
def test_bad_usage(cli, folder, words, message):
    assert message in cli("extract", *words, code=2).stderr


def test_no_input_link_or_earlier_output_is_harmed(cli, tmp_path):
    (folder := tmp_path / "files").mkdir()
    (pdf := folder / "a.pdf").write_bytes(bytes(Pages().text()))
    (notes := folder / "a.pdf.txt").write_text("My own notes.")
    cli("extract", pdf, notes, "--output", folder, "--overwrite", code=1)
    assert notes.read_text() == "My own notes."
    (out := tmp_path / "out").mkdir()
    (out / "a.pdf.txt").symlink_to(notes)
    cli("extract", pdf, "--output", out, "--overwrite", code=1)
    assert notes.read_text() == "My own notes."
    (out / "a.pdf.txt").unlink()
    cli("extract", pdf, "--output", out)
    cli("extract", pdf, "--output", out, "--pages", "9", code=1)
    assert "tenant" in (out / "a.pdf.txt").read_text()


@pytest.mark.parametrize(("name", "ending"), [("text", "txt"), ("markdown", "md")])
def test_an_earlier_runs_output_is_not_replaced_by_a_namesakes(cli, folder, tmp_path, name, ending):
    flags, written = ("--format", name, "--output", "out"), tmp_path / f"out/bill.pdf.{ending}"
    cli("extract", folder / "bill.pdf", *flags)
    assert "another file of that name" in cli("extract", folder / "old/bill.pdf", *flags, code=2).stderr
    assert "Invoice" in written.read_text()
    layouts.text_pages("Edited").save(folder / "bill.pdf")
    cli("extract", folder / "bill.pdf", *flags)
    assert "Edited" in written.read_text()
    cli("extract", folder / "old/bill.pdf", *flags, "--overwrite")
    assert "Three" in written.read_text()


def test_the_pages_of_members_count_as_pages(cli, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped(("bill.pdf", invoice().data)))
    cli("extract", tmp_path / "a.zip", "--pages", "1", "--output", tmp_path / "out")
    assert "Invoice" in (tmp_path / "out/a.zip.txt").read_text()


def test_a_member_that_alto_cannot_hold_is_named(cli, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped(("bill.pdf", invoice().data), ("note.txt", b"Paid in May.")))
    said = cli("extract", tmp_path / "a.zip", "--format", "alto").stderr
    assert said == "note.txt: The text of page 1 has no positions, so it is left out\n"


def test_a_dash_for_the_output_prints(cli, folder, tmp_path):
    assert "Invoice" in cli("extract", folder / "bill.pdf", "--output", "-").stdout
    assert not (tmp_path / "-").exists()
