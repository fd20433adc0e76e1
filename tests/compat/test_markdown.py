import re

import pikepdf
import pytest
from support import layouts, scans
from support.small_pdfs import CASES

from ocrtriage import Reason, process_pdf
from ocrtriage.model.ocr import NativeMatch, OcrLine, OcrResult, OcrStatus, OcrWord
from ocrtriage.model.results import PageResult
from ocrtriage.text.best import warning_for
from ocrtriage.text.markdown.documents import document_page
from ocrtriage.text.markdown.tidy import blocks_of, compacted, lost_lines, paragraph


def markdown_of(source, *pages, **options):
    source = scans.as_file(source) if isinstance(source, pikepdf.Pdf) else source
    return process_pdf(source, pages or None, **options).markdown


def test_headings_lists_links_tables_and_columns(report):
    markdown = markdown_of(report)
    assert markdown.startswith("# Harbour Report\n\nThe tenant shall keep")
    assert "1. Dredge the channel\n2. Repaint the lighthouse" in markdown
    assert f"[Tide tables]({layouts.URL})" in markdown
    assert "| Vessel | Berth | Tonnage |\n|---|---|---|\n| Aurora | North | 1200 |" in markdown
    assert re.findall(r"(\w+) quay", markdown) == ["western"] * 30 + ["eastern"] * 30


def test_a_heading_of_one_short_word():
    assert markdown_of(layouts.text_pages("Results")).startswith("# Results\n\nThe tenant")


def test_what_an_annotation_shows_is_there_once():
    pdf = layouts.text_pages("Tenancy")
    fonts = pdf.pages[0].Resources.Font
    shown = f"BT {next(iter(fonts.keys()))} 11 Tf 2 5 Td (Approved by Quimby) Tj ET".encode()
    look = pdf.make_stream(shown, Subtype=pikepdf.Name.Form, BBox=[0, 0, 200, 20], Resources={"/Font": fonts})
    note = pikepdf.Dictionary(Subtype=pikepdf.Name.FreeText, Rect=[72, 400, 272, 420], AP={"/N": look})
    pdf.pages[0].Annots = [pdf.make_indirect(note)]
    assert markdown_of(pdf).count("Approved by Quimby") == 1
    assert markdown_of(CASES / "acroform_filled.pdf").count("Quendra Holdings") == 1


def test_there_is_no_page_cap():
    pdf = layouts.text_pages("Tenancy")
    for _ in range(1002):
        pdf.pages.append(pdf.pages[0])
    assert markdown_of(pdf).count("# Tenancy") == 1003


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_turned_page_reads_as_an_upright_one(turn):
    pdf = layouts.text_pages("Lease")
    upright = markdown_of(pdf)
    pdf.pages[0].Rotate = turn
    assert markdown_of(pdf) == upright


@pytest.mark.parametrize("junk", [b"\xef\xbb\xbf", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_junk_before_the_header_changes_nothing(report, junk):
    assert markdown_of(junk + report.read_bytes()) == markdown_of(report)


def test_a_blank_page_and_a_logo_leave_nothing_behind():
    assert markdown_of(CASES / "blank_file.pdf") == ""
    assert "img_" not in markdown_of(CASES / "digital_logo.pdf")


def test_running_footers_are_kept():
    pdf = layouts.text_pages(*["Lease"] * 4)
    for number in range(1, 5):
        scans.write_on(pdf, number, f"ABC-00012{number}", (500, 20))
    assert len(re.findall("ABC-00012", markdown_of(pdf))) == 4


def test_a_good_ocr_layer_gives_its_text():
    markdown = markdown_of(CASES / "ocr_layer_invisible.pdf")
    assert "The brief report had not received that laboratory" in markdown
    assert "needs OCR" not in markdown


def test_a_garbled_page_has_a_marker_and_no_gibberish():
    assert markdown_of(CASES / "font_wrong_letters_table.pdf", 1) == (
        "> **[Page 1 needs OCR: text that extracts as the wrong characters]**\n"
    )


def test_a_picture_of_text_is_marked_and_then_read_into_its_place():
    path = CASES / "pasted_paragraph_picture.pdf"
    marker, *own = markdown_of(path, 1).strip().split("\n\n")
    assert marker == "> **[Page 1 needs OCR: a picture of text beside real text]**"
    blocks = markdown_of(path, 1, ocr="auto").strip().split("\n\n")
    assert blocks[:4] + blocks[7:] == own
    assert blocks[4].startswith("As a result, this survey examined our formal clinic")


def test_a_documents_words_cannot_act_as_markup():
    line = "Use <script>, <!-- Page 9 --> or ![a](http://example.org/b.png) and [c](javascript:d) if 1 < 2."
    markdown = markdown_of(layouts.add_text_page(pikepdf.new(), (*layouts.PROSE, line)))
    assert (
        r"\<script>, \<!-- Page 9 --> or ![a]\(http://example.org/b.png) and [c]\(javascript:d) if 1 < 2."
        in markdown
    )


@pytest.mark.parametrize(
    ("markdown", "blocks"),
    [
        ("one\ntwo\n\n\n  - three\n", ["one\ntwo", "  - three"]),
        ("a\x1b[2J\x9bb", ["a[2Jb"]),
        ("```python\n<b>\n\nx\n```\n\n<b>", ["```\n<b>\n\nx\n```", r"\<b>"]),
        ("```\n ```\n<b>\n```", ["````\n ```\n<b>\n````"]),
        ("```text\n\n```", []),
        ("```\nopen <b>", ["\\```\nopen \\<b>"]),
        (r"\<b> \\<b>", [r"\<b> \\\<b>"]),
        ("[a](<https://example.org/a(1)>) [b]: c", [r"[a](<https://example.org/a(1)>) [b]\: c"]),
    ],
)
def test_blocks(markdown, blocks):
    assert blocks_of(markdown) == blocks


def test_plain_text_and_filler():
    assert paragraph("# a  *b*\r") == r"\# a \*b\*"
    assert compacted(r"A . . . . . . 3 B_______ C\_\_\_\_\_ wait...") == r"A ... 3 B___ C\_\_\_ wait..."


def test_only_lines_that_are_really_gone_count_as_lost():
    lines = ["Annual re-", "port", "Annual report", "cba fed", "Draft copy 77"]
    assert lost_lines(lines, "# Annual report\n\nabc def") == ["Draft copy 77"]


KNOWN = (OcrLine((OcrWord("known", 0.9, 0, 0, 9, 9, NativeMatch.VISIBLE),)),)


@pytest.mark.parametrize(
    ("reason", "outcome", "lines", "warning"),
    [
        (Reason.SCANNED, OcrStatus.VERIFIED, KNOWN, None),
        (Reason.SCANNED, OcrStatus.LOW_CONFIDENCE, KNOWN, "Page 7 was read by OCR with low confidence"),
        (Reason.SCANNED, OcrStatus.FAILED, (), "Page 7 needs OCR, which failed: no luck"),
        (Reason.IMAGE_TEXT, OcrStatus.EMPTY, KNOWN, "Page 7 needs OCR, which read nothing new"),
        (Reason.GARBLED_TEXT, OcrStatus.EMPTY, (), "Page 7 needs OCR, which read nothing new"),
        (Reason.GARBLED_TEXT, OcrStatus.EMPTY, KNOWN, None),
        (Reason.UNCERTAIN, OcrStatus.EMPTY, KNOWN, None),
        (
            Reason.UNREADABLE,
            OcrStatus.VERIFIED,
            KNOWN,
            "Page 7 is damaged, so some or all of it cannot be read",
        ),
        (Reason.BLANK, OcrStatus.EMPTY, (), None),
    ],
)
def test_a_marker_stays_until_ocr_has_settled_the_page(reason, outcome, lines, warning):
    reading = OcrResult(page=7, engine="tesseract", outcome=outcome, lines=lines, error="no luck")
    assert warning_for(PageResult(7, reason), reading) == warning


def test_the_words_of_html_cannot_act_as_markup():
    html = "<h1>Order #</h1><p>[a](http://example.org)</p>"
    assert document_page(1, "", html).markdown == "# Order \\#\n\n[a]\\(http://example.org)"
