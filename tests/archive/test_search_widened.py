import csv
import json
import os
from pathlib import Path

import pyarrow.parquet
import pytest
from msgspec.structs import replace
from pikepdf import Dictionary, Name
from PIL import Image, ImageChops
from support.containers import locked_zip, scanned_image
from support.scans import as_file, digital, scan
from support.small_pdfs import locked_pdf, put
from support.typeset import Sheet

import ocrtriage
from ocrtriage.archive.exports.ownership import is_replaceable
from ocrtriage.catalog import vocabulary
from ocrtriage.document import recognise

pytestmark = pytest.mark.usefixtures("recorded_readings")


@pytest.fixture
def misread(archive, monkeypatch):
    """The scan's "lighthouse" is read wrongly, with the right runner-up."""
    real = recognise.recognise_page

    def spoilt(word):
        return replace(word, text="lightbouse", runner_up=word.text) if word.text == "lighthouse" else word

    def read(*arguments, **options):
        result = real(*arguments, **options)
        lines = (replace(line, words=tuple(map(spoilt, line.words))) for line in result.lines)
        return replace(result, lines=tuple(lines))

    monkeypatch.setattr(recognise, "recognise_page", read)
    archive.add("a scan.pdf", scan())
    archive.add("typed.pdf", digital("The lighthouse cost $3,912.40 in all", "The lighthoose keeper"))
    archive.scan().run("ocr")
    return archive


def hits(archive, *arguments):
    return list(map(json.loads, archive.run("search", "--jsonl", *arguments).stdout.splitlines()))


def test_widened_hits_come_after_exact_ones_and_are_marked(misread):
    exact, widened, _, count, *_ = misread.run("search", "lighthouse").stdout.splitlines()
    assert exact.startswith(f"{misread.folder}/typed.pdf, page 1: ")
    assert widened.startswith(f'{misread.folder}/a scan.pdf, page 1, as "lightbouse": ')
    assert "the lightbouse repairs" in widened
    assert count == "Found on 2 pages, 1 of them with another spelling."
    assert [(hit["widened"], hit["matched"]) for hit in hits(misread, "--fuzzy", "lighthouse")] == [
        (False, []),
        (True, ["lightbouse"]),
        (True, ["lighthoose"]),
    ]
    found = ocrtriage.Archive(misread.catalog).search("lighthouse", fuzzy=True, limit=2)
    assert (found.total, found.widened, [hit.widened for hit in found]) == (3, 2, [False, True])
    assert misread.find("lighthouse", "--in", misread.folder / "typed.pdf") == [("typed.pdf", 1)]
    assert misread.find("--near=2", "approved", "lighthouse") == [("a scan.pdf", 1)]
    assert "cannot be used with --any" in misread.run("search", "--near=2", "--any", "a", code=2).stderr
    [amount] = hits(misread, "--boxes", "3912.40")
    assert (amount["matched"], len(amount["boxes"])) == (["3 912 40"], 1)


def test_other_readings_outlast_replace_and_reach_the_exports(misread):
    misread.run("replace", "--backup", misread.root / "backup", "--yes")
    assert ("a scan.pdf", 1) in misread.scan().find("lighthouse")
    misread.run("export", out := misread.root / "pages.parquet", "--pages", "--text")
    pages = pyarrow.parquet.read_table(out).to_pylist()
    assert ["lighthouse" in page["other_readings"] for page in pages] == [True, False, False]
    bulk = map(json.loads, misread.run("export", "--format=bulk", "-").stdout.splitlines()[1::2])
    assert sum("lighthouse" in page["other_readings"] for page in bulk) == 1


def test_the_vocabulary_follows_new_text_and_keeps_nothing_forgotten(misread, monkeypatch):
    monkeypatch.setattr(vocabulary, "_AT_ONCE", 5)
    assert misread.find("--fuzzy", "treasurar") == [("a scan.pdf", 1)]
    misread.add("new.txt", b"Aabenraa and Zanzibar")
    assert misread.scan().find("--fuzzy", "abenraa", "zansibar") == [("new.txt", 1)]
    misread.run("forget", misread.folder / "a scan.pdf", "--yes")
    assert not any(map(misread.catalog_holds, ("treasurer", "lightbouse")))
    assert misread.find("--fuzzy", "zansibar") == [("new.txt", 1)]


def test_withheld_and_excluded_files_are_not_found_by_widening(misread, monkeypatch):
    assert len(misread.find("--fuzzy", "lighthouse")) == 3
    passwords = "--password-file", put(misread.root / "passwords", b"sesame")
    misread.add("other.zip", locked_zip("sesame", ("note.txt", b"Never indexed")))
    assert misread.scan(*passwords).sql("SELECT 1 FROM vocabulary WHERE term = 'lightbouse'")
    path = misread.folder / "a scan.pdf"
    misread.add("safe.zip", locked_zip("sesame", ("scan.pdf", path.read_bytes())))
    path.unlink()
    misread.scan(*passwords, "--exclude", "typed.pdf")
    assert misread.sql("SELECT term FROM vocabulary") == []
    assert misread.find("--fuzzy", "lighthouse") == []


def test_a_picture_marks_the_word_that_matched_and_harms_no_file(misread):
    out = misread.root / "hits"
    _, hit = hits(misread, "lighthouse", "--boxes", "--image", out)
    path, [box] = Path(hit["image"]), hit["boxes"]
    with Image.open(path) as image:
        red, _, blue = image.split()
        marked = ImageChops.subtract(red, blue).point(lambda level: level > 128).getbbox()
        scale = image.width / (900 * 72 / 200)
    assert [edge / scale for edge in marked] == pytest.approx(box, abs=2)
    assert os.name == "nt" or (path.stat().st_mode & 0o777, out.stat().st_mode & 0o777) == (0o600, 0o700)
    assert f"\n  {path}\n" in misread.run("search", "lighthouse", "--image", out).stdout
    path.write_bytes(b"my notes")
    assert "was edited" in misread.run("search", "lighthouse", "--image", out, code=1).stderr
    assert path.read_bytes() == b"my notes"
    assert "needs a folder" in misread.run("search", "lighthouse", "--image", path, code=2).stderr


def test_pictures_have_safe_names_and_locked_files_get_none_unasked(archive):
    archive.add("-\x1b[2J.pdf", digital("Lease"))
    archive.add("locked.pdf", locked_pdf("sesame"))
    archive.add("safe.zip", locked_zip("sesame", ("in.pdf", as_file(digital("Lease two")).getvalue())))
    archive.add("plain.txt", b"Lease")
    passwords = "--password-file", put(archive.root / "passwords", b"sesame")
    archive.scan(*passwords).find("lease", *passwords, "--store-protected-text")
    out = archive.root / "hits"
    assert "No picture of 3 pages" in archive.run("search", "lease", *passwords, "--image", out).stdout
    assert [path.name[:10] for path in out.iterdir()] == ["__[2J.pdf."]
    archive.run("search", "lease", *passwords, "--store-protected-text", "--image", out)
    assert len(list(out.iterdir())) == 3


def test_an_image_and_its_pdf_count_once_while_both_are_found(archive):
    image = archive.add("fax.png", scanned_image())
    archive.scan().run("ocr")
    archive.run("replace", "--backup", archive.root / "backup", "--yes")
    assert "Found on 1 page." in archive.run("search", "lighthouse").stdout
    [hit] = hits(archive, "--fuzzy", "lighthoose", "--image", archive.root / "hits")
    assert hit["path"] == str(image) and hit["image"]
    assert archive.find("lighthouse", "--in", f"{image}.pdf") == [("fax.png.pdf", 1)]
    image.unlink()
    assert archive.scan().find("lighthouse") == [("fax.png.pdf", 1)]


def test_doubtful_pages_are_exported_worst_first(archive):
    archive.add("=a.pdf", scan(*[["The harbour board met on Monday morning"] * 3] * 4))
    archive.scan().run("ocr")
    for page, outcome, confidence in (
        (1, "low_confidence", 0.7),
        (2, "low_confidence", 0.4),
        (4, "failed", 0),
    ):
        archive.sql(
            "UPDATE ocr_results SET outcome = ?, confidence = ? WHERE page = ?", outcome, confidence, page
        )
    rows = map(json.loads, archive.run("export", "--format=doubtful", "-").stdout.splitlines())
    assert [(row["page"], row["ocr_confidence"]) for row in rows] == [(4, 0), (2, 0.4), (1, 0.7)]
    for name in ("list.csv", "list.jsonl"):
        archive.run("export", "--format=doubtful", out := archive.root / name)
        copy = put(archive.root / f"copy of {name}", out.read_bytes())
        assert is_replaceable(copy)
    rows = csv.DictReader((archive.root / "list.csv").read_text("utf-8-sig").splitlines())
    assert [row["page"] for row in rows] == ["4", "2", "1"]


def test_what_only_the_index_holds_makes_no_hit_and_ends_no_snippet(archive):
    sheet = (
        Sheet().write("Footer Zeta", 72, 770).write("Subtotal due", 72, 200).write("Invoice Acme", 72, 100)
    )
    note = Dictionary(Subtype=Name.Text, Rect=[10, 10, 30, 30], Contents="Privileged remark")
    sheet.page.Annots = [sheet.pdf.make_indirect(note)]
    archive.add("a.pdf", sheet.data)
    [hit] = hits(archive.scan(), "zeta")
    assert hit["snippet"] == "Invoice Acme Subtotal due Footer Zeta"
    assert "Zeta Subtotal" in hits(archive, "--phrase", "zeta subtotal")[0]["snippet"]
    assert archive.find("acme", "privileged")
    assert not archive.find("--near=25", "acme", "privileged") + archive.find("--phrase", "zeta footer")


def test_a_word_that_is_too_long_for_the_index_stops_no_fuzzy_search(archive):
    archive.add("long.txt", f"Zanzibar {'क' * 12_000}".encode())
    assert archive.scan().find("--fuzzy", "zansibar") == [("long.txt", 1)]
