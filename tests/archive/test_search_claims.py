"""What a search finds in comments, and when it may say that it has searched everything."""

import json

import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name
from support.containers import zipped
from support.scans import digital, scan
from support.small_pdfs import put, text_pdf

from ocrtriage.archive import search
from ocrtriage.formats.comments import comments_on
from ocrtriage.pdf.layers import Layers

pytestmark = pytest.mark.usefixtures("recorded_readings")

CLAIM = "Every page of every file was searched."


def note(text=None, kind="Text", **entries):
    entries |= {} if text is None else {"Contents": text}
    return Dictionary(Subtype=Name(f"/{kind}"), Rect=[5, 5, 25, 25], **entries)


def with_notes(pdf, *notes, page=1):
    pdf.pages[page - 1].Annots = Array(map(pdf.make_indirect, notes))
    return pdf


def comments(pdf, *notes):
    return comments_on(with_notes(pdf, *notes).pages[0].obj, Layers(pdf))


def as_an_earlier_release_left_it(archive):
    archive.sql("UPDATE page_texts SET comments = NULL")
    archive.sql("UPDATE search_index SET terms = replace(terms, 'zanzibar', '')")
    archive.sql("INSERT INTO unread_comments SELECT sha256 FROM extracted")


def test_comments_are_found_on_flagged_and_other_pages_and_are_no_part_of_the_text(archive):
    path = archive.add("a.pdf", with_notes(digital("Cover", "The lease"), note("Ask Zanzibar"), page=2))
    archive.add("scan.pdf", with_notes(scan(), note("Zanzibar again", "Highlight")))
    assert archive.scan().find("zanzibar") == [("a.pdf", 2), ("scan.pdf", 1)]
    archive.run("ocr")
    assert archive.find("zanzibar", "lighthouse") == [("scan.pdf", 1)]
    assert archive.run("search", "ask").stdout.splitlines() == [
        f"{path}, page 2, comment: Ask Zanzibar",
        "",
        "Found on 1 page.",
        CLAIM,
    ]
    hits = [json.loads(archive.run("search", "--jsonl", word).stdout) for word in ("ask", "lease")]
    assert [hit["in_comment"] for hit in hits] == [True, False]
    assert "Zanzibar" not in archive.run("export", "-", "--pages", "--text").stdout
    archive.run("forget", archive.folder, "--yes")
    assert not archive.catalog_holds("Zanzibar") and not archive.catalog_holds("zanzibar")


def test_plain_and_rich_text_are_read_in_any_encoding():
    pdf, rich = digital("Page"), '<?xml version="1.0"?><body><p>{}</p></body>'.format
    assert comments(
        pdf,
        note("Café\rcorner"),
        note("合同", "Ink"),
        note("Once only", RC=rich("On<b>ce</b> only")),
        note(RC=pdf.make_stream(rich("Łódź &amp; more").encode())),
        note(pikepdf.String(b"\xef\xbb\xbf" + "Straße".encode())),
        note(7),
    ) == ("Café\ncorner\n合同\nOnce only\nŁódź & more\nStraße", False)


def test_only_what_a_reader_can_open_is_read():
    pdf = digital("Page")
    on, off = (pdf.make_indirect(Dictionary(Type=Name.OCG, Name=name)) for name in ("on", "off"))
    pdf.Root.OCProperties = Dictionary(OCGs=[on, off], D=Dictionary(OFF=[off]))
    hidden, circular = pdf.make_indirect(note("hidden", F=2)), pdf.make_indirect(note("circular"))
    circular.IRT = circular
    assert comments(
        pdf,
        hidden,
        circular,
        note("unviewed", F=32),
        note("reply", IRT=circular),
        note("reply to hidden", IRT=hidden),
        note("link", "Link"),
        note("field", "Widget"),
        note("layer", OC=on),
        note("layer off", OC=off),
        note("any", OC=Dictionary(Type=Name.OCMD, OCGs=[on, off])),
        note("all", OC=Dictionary(Type=Name.OCMD, OCGs=[on, off], P=Name.AllOn)),
        note("not off", OC=Dictionary(Type=Name.OCMD, VE=[Name.Not, off])),
        note("both", OC=Dictionary(Type=Name.OCMD, VE=[Name.And, on, off])),
    )[0].splitlines() == ["circular", "reply", "layer", "any", "not off"]


def test_a_comment_that_cannot_be_read_is_counted_and_costs_the_page_no_text(archive):
    pdf = digital("The lease")
    broken = pdf.make_stream(b"not deflated", Filter=Name.FlateDecode)
    archive.add("a.pdf", with_notes(pdf, note("Zanzibar"), note(RC=broken)))
    assert archive.scan().find("lease", "zanzibar") == [("a.pdf", 1)]
    assert "1 page whose text cannot be extracted" in archive.run("search", "lease").stdout


def test_an_earlier_index_gains_comments_and_loses_nothing_meanwhile(archive):
    path = archive.add("a.pdf", with_notes(digital("The lease"), note("Zanzibar")))
    locked = with_notes(digital("The lease"), note("Zanzibar"))
    archive.add("locked.pdf", locked, encryption=pikepdf.Encryption(user="tide", owner="x"))
    passwords = "--password-file", put(archive.root / "passwords", b"tide")
    archive.scan(*passwords).find("lease", *passwords, "--store-protected-text")
    as_an_earlier_release_left_it(archive)
    away = path.rename(archive.root / "away")
    summary = archive.run("search", "lease").stdout
    assert "Found on 2 pages" in summary and "1 file out of reach, whose comments" in summary
    away.rename(path)
    assert archive.find("zanzibar", *passwords) == [("a.pdf", 1)]
    assert "1 locked file whose comments" in archive.run("search", "zanzibar").stdout
    assert len(archive.find("zanzibar", "lease", *passwords, "--store-protected-text")) == 2
    assert CLAIM in archive.run("search", "lease").stdout


@pytest.fixture
def damaged():
    """Its second page is lost."""
    return text_pdf(pages=2).replace(b"6 0 obj\n<</Type/Page", bytes(20))


@pytest.mark.parametrize("in_a_zip", [False, True])
def test_a_damaged_file_is_counted_whatever_a_reviewer_says(archive, damaged, in_a_zip):
    archive.add("a", zipped(("a.pdf", damaged)) if in_a_zip else damaged)
    archive.scan().sql("UPDATE pages SET reason = 'text', needs_ocr = 0")
    archive.sql("UPDATE analyses SET ocr_page_count = 0")
    summary = archive.run("search", "lease").stdout
    assert "1 damaged file in part" in summary and CLAIM not in summary


def test_the_claim_needs_status_to_agree(archive, monkeypatch):
    archive.add_cases("scan_ccitt")
    monkeypatch.setattr(
        "ocrtriage.archive.search._named_gaps", lambda *_: ()
    )  # as for a cause that nobody foresaw
    assert "1 file in part: see status" in archive.scan().run("search", "lease").stdout


def test_text_that_is_not_indexed_yet_is_counted(archive, monkeypatch):
    archive.add("a.pdf", text_pdf())
    monkeypatch.setattr(search, "update_index", lambda *_: None)  # as if `ocr` had written just after it
    assert "1 file that gained text" in archive.scan().run("search", "lease").stdout
