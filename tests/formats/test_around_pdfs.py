"""A PDF that shares its file: with other PDFs, or with bytes before and after it."""

import base64
import random
import re
from io import BytesIO
from pathlib import Path

import pikepdf
import pytest
from support.containers import scanned_image, scanned_pdf, zipped
from support.looking import held, look, member
from support.small_pdfs import CASES, put, text_pdf

import ocrtriage
from ocrtriage.formats import pdf_bounds, searching
from ocrtriage.formats.pdf_bounds import pdf_spans

HARM = Path(__file__).parents[1] / "fixtures" / "harm"
PDF, SCAN = text_pdf(1), scanned_pdf()
NOISE = random.Random(1).randbytes(600)


def resaved(data, *attachments, **options):
    with pikepdf.open(BytesIO(data)) as pdf:
        for number, attachment in enumerate(attachments):
            pdf.attachments[f"{number}.bin"] = attachment
        pdf.save(file := BytesIO(), compress_streams=False, deterministic_id=True, **options)
    return file.getvalue()


def updated(data, start=b""):
    """`text_pdf` with an incremental update, which starts with these bytes."""
    previous = int(re.findall(rb"startxref\s+(\d+)", data)[-1])
    data += start
    added = b"20 0 obj\n<</Title(A later title)>>\nendobj\n"
    table = b"xref\n20 1\n%010d 00000 n \n" % len(data)
    trailer = b"trailer\n<</Size 21/Root 1 0 R/Info 20 0 R/Prev %d>>\n" % previous
    return data + added + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(data + added)


def with_wrong_offset(data):
    return data.replace(b"startxref\n", b"startxref\n1")


LINEARIZED = resaved(PDF, linearize=True)
SINGLE = {
    "plain": PDF,
    "updated": updated(updated(PDF)),
    "update with a header": updated(PDF, b"%PDF-1.4\n"),
    "linearized": LINEARIZED,
    "object streams": resaved(PDF, object_stream_mode=pikepdf.ObjectStreamMode.generate),
    "attached PDF": resaved(PDF, SCAN),
    "both linearized": resaved(PDF, LINEARIZED, linearize=True),
    "attached joined PDFs": resaved(PDF, PDF + SCAN),
    "attached stored ZIP": resaved(PDF, zipped(("a.pdf", SCAN), method=0)),
    "attached half PDF": resaved(PDF, SCAN[:2000]),
    "header in its text": PDF.replace(b"The tenant", b"%PDF-1.7 a"),
    "wrong offset": with_wrong_offset(PDF),
    "wrong offset, attached PDF": with_wrong_offset(resaved(PDF, SCAN)),
}


def pieces(data):
    return [data[start:end] for start, end in pdf_spans(BytesIO(data))]


@pytest.mark.parametrize("name", SINGLE)
def test_a_pdf_is_cut_out_whole_wherever_it_stands(name):
    one = SINGLE[name]
    assert pieces(one) == [one]
    assert pieces(one + one) == [one, one]
    assert pieces(SCAN + one + b"\r\n\0\0" + PDF) == [SCAN, one, PDF]


@pytest.mark.parametrize("block", [7, 64, 1000])
def test_the_edges_of_blocks_hide_nothing(block, monkeypatch):
    monkeypatch.setattr(searching, "BLOCK_BYTES", block)
    monkeypatch.setattr(searching, "_NEAR_BYTES", block)
    for shift in range(8):
        assert pieces(PDF + b" " * shift + LINEARIZED + b" " * shift) == [PDF, LINEARIZED]


def test_every_joined_pdf_is_read():
    result = ocrtriage.inspect(HARM / "joined.pdf", isolate=False)
    assert (result.verdict, result.page_count) == ("PARTIAL", 0)
    assert held(result) == {"part-1.pdf": "SKIP", "part-2.pdf": "OCR_REQUIRED"}
    data = (HARM / "joined.pdf").read_bytes()
    assert member(data, "part-1.pdf") + member(data, "part-2.pdf") == data


@pytest.mark.parametrize(
    ("data", "verdicts"),
    [(PDF + SCAN[:900], ["SKIP", "CORRUPT"]), (SCAN[:900] + PDF, ["CORRUPT", "SKIP"])],
    ids=["last", "first"],
)
def test_a_joined_pdf_that_is_cut_short_is_named(data, verdicts):
    assert list(held(look(data)).values()) == verdicts


def test_many_broken_pdfs_take_no_quadratic_work(monkeypatch):
    reads, read = [], pdf_bounds.read_between
    monkeypatch.setattr(pdf_bounds, "read_between", lambda *given: reads.append(1) or read(*given))
    assert len(pieces(with_wrong_offset(PDF) * 500)) == 500
    assert len(reads) < 500 * 100


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"\xef\xbb\xbf\r\n", b"\r\n \t" * 3000),
        (bytes(128), bytes(2_000_000)),
        (b"%%EOF\r\n", b"\r\xff"),
        (b"", b"%%EOF\n" + b"\x1a" * 100),
        (b"HTTP/1.1 200 OK\r\nServer: nginx\r\nContent-Type: application/pdf\r\n\r\n", b"\r\n0\r\n\r\n"),
        (b"--b1\nContent-Type: application/octet-stream\n\n", b"\n--b1--\n"),
        (b'Content-Disposition: attachment;\r\n filename="a.pdf"\r\n\r\n', b""),
    ],
    ids=["space", "zeros", "stray", "marker twice", "http", "mime", "folded"],
)
def test_padding_is_passed_in_silence(before, after):
    result = look(before + PDF + after)
    assert (result.verdict, result.page_count, result.members) == ("SKIP", 1, ())
    assert held(look(before + SCAN + after + before + PDF)).keys() == {"part-1.pdf", "part-2.pdf"}


@pytest.mark.parametrize(
    ("margin", "verdict"),
    [
        (NOISE, "UNSUPPORTED"),
        (bytes(5000) + NOISE, "UNSUPPORTED"),
        (b"Paid", "SKIP"),
        ("Оплачено".encode(), "SKIP"),
        (b"HTTP/1.1 200 OK\r\n\r\nThe lease follows.", "SKIP"),
        (b"<html><p>The object of this page</p>" * 100, "SKIP"),
        (b"A long letter. " * 100_000, "SKIP"),
        (scanned_image(), "OCR_REQUIRED"),
        (zipped(("a.pdf", SCAN)), "OCR_REQUIRED"),
    ],
    ids=["noise", "late noise", "word", "russian", "http body", "html", "long", "image", "zip"],
)
def test_what_follows_a_pdf_is_read_or_named(margin, verdict):
    result = look(PDF + margin)
    assert (held(result), result.page_count, result.damaged) == ({"after-pdf": verdict}, 1, False)
    assert result.verdict == ("SKIP" if verdict == "SKIP" else "PARTIAL")
    assert member(PDF + margin, "after-pdf") == margin


def test_what_comes_before_and_between_is_named_too():
    assert held(look(NOISE + PDF)) == {"before-pdf": "UNSUPPORTED"}
    assert held(look(PDF + NOISE + PDF))["after-part-1"] == "UNSUPPORTED"


@pytest.mark.parametrize("start", [b"<html>" + b"<p>Please wait</p>" * 99, NOISE * 3], ids=["html", "noise"])
def test_a_pdf_that_starts_too_late_for_a_viewer_is_cut_out(start, tmp_path):
    document = ocrtriage.extract(put(tmp_path / "a.pdf", start + PDF), ocr=False, isolate=False)
    assert [inner.name for inner in document.members] == ["part-1.pdf", "before-pdf"]
    assert "Lease number 1" in document.members[0].text


def test_a_page_that_only_speaks_of_pdfs_keeps_its_pictures():
    picture = scanned_image()
    page = b'<html>%%PDF-1.4 starts a file <img src="data:image/png;base64,%s">' % base64.b64encode(picture)
    assert member(page, "picture-1.png") == picture


def test_a_long_update_that_is_cut_short_is_damage():
    result = look(PDF + b"9 0 obj\n<</Length 3000000>>\nstream\n" + b"added " * 400_000)
    assert (result.damaged, result.members) == (True, ())


def test_search_finds_what_was_read_and_names_what_was_not(cli):
    put("in/joined.pdf", PDF.replace(b"Lease", b"Cedar") + PDF)
    put("in/noted.pdf", PDF + b"Paid by Hargreaves")
    put("in/junk.pdf", (CASES / "junk_before_header.pdf").read_bytes())
    cli.scan("in")
    assert "joined.pdf!/part-1.pdf" in cli("search", "Cedar").stdout
    assert "noted.pdf!/after-pdf" in cli("search", "Hargreaves").stdout
    assert "unsupported" not in cli("search", "Cedar").output
    put("in/noise.pdf", PDF + NOISE)
    cli.scan("in")
    assert "1 file of an unsupported kind" in cli("search", "Cedar").output
