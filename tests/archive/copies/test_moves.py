"""Copies outlive renames, lost originals and unmounted shares, and never the content's replacement."""

import json
import shutil

import pytest
from support.containers import scanned_pdf
from support.small_pdfs import put, text_pdf

pytestmark = pytest.mark.usefixtures("recorded_readings")

A, B = scanned_pdf("lighthouse"), scanned_pdf("boathouse")


@pytest.fixture
def out(archive):
    """With the copies of a.pdf and b.pdf."""
    archive.add("a.pdf", A)
    archive.add("b.pdf", B)
    archive.scan().run("ocr", "--output", archive.root / "out")
    return archive.root / "out"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def status(archive):
    return json.loads(archive.run("status", "--json").stdout)["copies"]


@pytest.mark.parametrize("lose", [lambda path: path.unlink(), lambda path: path.write_bytes(b"")])
def test_an_orphan_gives_way_to_a_namesake_and_returns_with_its_original(archive, out, lose):
    before = contents(out)
    lose(archive.folder / "a.pdf")
    archive.scan().add("a.pdf", B)
    summary = archive.scan().run("ocr", "--output", out).stdout
    [aside] = out.glob("a~*.pdf")
    assert aside.read_bytes() == before["a.pdf"] != (out / "a.pdf").read_bytes()
    assert str(aside) in summary and status(archive)["of_deleted_originals"] == [str(aside)]

    archive.add("a.pdf", A)
    archive.scan().run("ocr")
    assert contents(out) == before
    archive.add("a.pdf", text_pdf())
    archive.scan().run("ocr")
    assert list(contents(out)) == ["b.pdf"]


@pytest.mark.parametrize("ruin", [b"", b"%PDF-1.7 and no more", A[: len(A) // 2], bytes(len(A))], ids=len)
def test_the_copy_of_a_ruined_original_is_kept(archive, out, ruin):
    before = (out / "a.pdf").read_bytes()
    archive.add("a.pdf", ruin)
    assert f"--prune:\n  {out}/a" in archive.scan().run("ocr").stdout
    assert before in contents(out).values()


@pytest.mark.parametrize(
    ("renames", "expected"),
    [
        (["bc", "ab"], {"b": "a", "c": "b"}),
        (["bc", "ab", "ca"], {"a": "b", "b": "a"}),
        (["ac", "scan", "cd", "scan", "ba"], {"d": "a", "a": "b"}),
    ],
)
def test_copies_move_through_chains_and_swaps(archive, out, renames, expected):
    before = contents(out)
    for step in renames:
        if step == "scan":
            archive.scan()
        else:
            (archive.folder / f"{step[0]}.pdf").rename(archive.folder / f"{step[1]}.pdf")
    assert "Moved 2 " in archive.scan().run("ocr").stdout
    assert contents(out) == {f"{new}.pdf": before[f"{old}.pdf"] for new, old in expected.items()}


def test_a_copy_is_withdrawn_when_its_original_is_renamed_and_then_redacted(archive, out):
    renamed = (archive.folder / "a.pdf").rename(archive.folder / "c.pdf")
    archive.scan()
    renamed.write_bytes(text_pdf())
    archive.scan().run("ocr")
    assert list(contents(out)) == ["b.pdf"]


@pytest.mark.parametrize("scanned_between", [True, False])
def test_a_moved_source_keeps_its_layout_and_no_old_copy_goes_unnamed(archive, out, scanned_between):
    new = archive.folder.rename(archive.root / "new")
    if scanned_between:
        archive.run("scan", new)
    (new / "a.pdf").write_bytes(text_pdf())
    archive.run("scan", new)
    summary = archive.run("ocr", "--output", out).stdout
    left = [] if scanned_between else [f"{out}/a.pdf"]
    assert "1 already up to date" in summary and all(path in summary for path in left)
    assert status(archive)["of_missing_originals"] == left
    assert sorted(map(str, out.iterdir())) == [*left, f"{out}/b.pdf"]


def test_a_source_that_moves_and_comes_back_keeps_its_copies(archive, out):
    before, new = contents(out), archive.folder.rename(archive.root / "new")
    archive.run("scan", new)
    new.rename(archive.folder)
    assert "2 already up to date" in archive.scan().run("ocr", "--output", out).stdout
    assert contents(out) == before


def test_copies_move_when_the_mirrored_folder_changes(archive, out):
    other = put(archive.root / "other/c.pdf", A).parent
    archive.run("scan", other)
    archive.run("ocr", "--output", out)
    shutil.rmtree(archive.folder)
    archive.scan("--accept-missing").run("ocr", "--output", out, "--prune")
    assert list(contents(out)) == ["c.pdf"]


@pytest.mark.parametrize("duplicate_has_copy", [True, False])
def test_an_unmounted_share_keeps_the_copy_of_a_duplicate(archive, out, duplicate_has_copy):
    other = put(archive.root / "other/c.pdf", A).parent
    archive.run("scan", other)
    if duplicate_has_copy:
        archive.run("ocr", "--output", out)
    before = contents(out)
    archive.folder.rename(archive.root / "away")
    archive.run("scan", other)
    archive.run("ocr", "--prune")
    assert contents(out) == before


def test_a_renamed_output_folder_is_named_and_then_adopted(archive, out):
    new = out.rename(archive.root / "renamed")
    assert f"output folder {out} is missing" in archive.run("status").stdout
    (new / "b.pdf").write_bytes(b"mine")
    assert "1 already up to date" in archive.run("ocr", "--output", new, code=1).stdout
    assert status(archive)["gone_folders"] == []
    for name in ("a.pdf", "b.pdf"):
        archive.add(name, text_pdf())
    archive.scan().run("ocr")
    assert contents(new) == {"b.pdf": b"mine"}


def test_an_output_folder_that_may_be_only_unmounted_is_remembered_until_forgotten(archive, out):
    new = shutil.copytree(out.rename(archive.root / "away"), archive.root / "duplicate")
    assert "2 already up to date" in archive.run("ocr", "--output", new).stdout
    assert f"{out}/a.pdf" in archive.run("forget", archive.folder / "a.pdf", "--yes", "--prune").stdout
    assert f"forget {out}" in archive.run("status").stdout
    archive.run("forget", out, "--yes")
    assert status(archive)["gone_folders"] == [] and list(contents(new)) == ["b.pdf"]


def test_copies_that_were_moved_over_their_originals_are_not_adopted(archive, out):
    shutil.rmtree(archive.folder)
    before = contents(out.rename(archive.folder))
    archive.scan().run("ocr", "--output", archive.folder, "--prune", code=2)
    assert contents(archive.folder) == before


@pytest.mark.parametrize(
    "lose_original", [lambda path: path.unlink(), lambda path: path.rename(path.with_stem("c"))]
)
def test_a_copy_does_not_take_the_fate_of_a_lost_one_whose_path_it_moves_to(archive, out, lose_original):
    before = contents(out)
    (out / "b.pdf").unlink()
    lose_original(archive.folder / "b.pdf")
    archive.scan()
    (archive.folder / "a.pdf").rename(archive.folder / "b.pdf")
    archive.scan().run("ocr", "--prune")
    assert contents(out) == {"b.pdf": before["a.pdf"]}


def test_an_output_folder_that_was_deleted_while_it_had_no_copies_stops_no_run(archive):
    archive.add("a.pdf", text_pdf())
    archive.scan().run("ocr", "--output", archive.root / "out")
    (archive.root / "out").rmdir()
    archive.add("b.pdf", A)
    assert "Read 1 page" in archive.scan().run("ocr").stdout
