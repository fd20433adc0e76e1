import json

import pdf_inspector
import pikepdf
import pytest
from support import layouts, scans
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage import PdfError, PdfType, Reason, Settings, detect_pdf_type, process_pdf
from ocrtriage.compat.pdf_types import PdfInfo, reason_name, type_of
from ocrtriage.model.evidence import Evidence, FontCheck
from ocrtriage.model.results import PageResult


def page(reason, **evidence):
    return PageResult(1, reason, evidence=Evidence(**evidence))


TEXT, SCAN, BLANK = page(Reason.TEXT, chars=900), page(Reason.SCANNED, image_area=1), page(Reason.BLANK)


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([TEXT], ("text_based", 1.0)),
        ([TEXT, TEXT, TEXT, BLANK], ("text_based", 0.75)),
        ([BLANK], ("text_based", 0.0)),
        ([page(Reason.GOOD_OCR_LAYER, chars=900)], ("text_based", 1.0)),
        ([SCAN, BLANK], ("scanned", 0.95)),
        ([SCAN, page(Reason.SCANNED, chars=120)], ("image_based", 0.8)),
        ([page(Reason.VECTOR_TEXT, outline_shapes=500)], ("image_based", 0.8)),
        ([page(Reason.GARBLED_TEXT, chars=900)], ("image_based", 0.8)),
        ([page(Reason.UNCERTAIN, chars=900, doubtful_chars=900)], ("image_based", 0.8)),
        ([TEXT, SCAN], ("mixed", 0.65)),
        ([TEXT] * 999 + [SCAN], ("mixed", 0.8)),
        ([page(Reason.IMAGE_TEXT, chars=900)], ("mixed", 0.8)),
        ([page(Reason.VECTOR_TEXT, chars=900)], ("mixed", 0.8)),
    ],
)
def test_type_and_confidence(pages, expected):
    assert type_of(pages, Settings()) == expected


@pytest.mark.parametrize(
    ("judged", "name"),
    [
        (SCAN, "scanned"),
        (page(Reason.IMAGE_TEXT), "scanned"),
        (page(Reason.VECTOR_TEXT), "vector_text"),
        (page(Reason.GARBLED_TEXT), "suspected_garbled_text"),
        (page(Reason.BAD_OCR_LAYER), "invisible_text_layer"),
        (page(Reason.UNREADABLE), "no_text"),
        (page(Reason.UNCERTAIN, fonts=FontCheck(unsettled_chars=50)), "suspected_garbled_text"),
        (page(Reason.UNCERTAIN, doubtful_chars=50, fonts=FontCheck(), image_area=0.5), "scanned"),
        (page(Reason.UNCERTAIN, path_segments=900), "vector_text"),
        (page(Reason.UNCERTAIN, overrun=True), "no_text"),
    ],
)
def test_reasons_have_pdf_inspectors_names(judged, name):
    assert reason_name(judged) == name


@pytest.mark.parametrize("name", ["digital_plain", "scan_ccitt", "outlines_page", "pasted_paragraph_picture"])
def test_it_is_a_view_of_inspect(name):
    path = CASES / f"{name}.pdf"
    labels = map(json.loads, (CASES / "labels.jsonl").read_text().splitlines())
    found = detect_pdf_type(path)
    assert found.result == ocrtriage.inspect(path)
    assert found.pages_needing_ocr == next(row["needs_ocr"] for row in labels if row["file"] == path.name)
    assert (found.pdf_type is PdfType.TEXT_BASED) == (not found.ocr_recommended) == (name == "digital_plain")


def test_a_scan_that_a_sample_misses_is_found_by_default():
    pdf = layouts.text_pages(*["Tenancy"] * 13)
    scanned = scans.scan()
    pdf.pages.insert(1, scanned.pages[0])
    data = scans.as_file(pdf).getvalue()
    whole, sampled = detect_pdf_type(data), detect_pdf_type(data, sample=8)
    assert (whole.pdf_type, whole.pages_sampled, whole.pages_needing_ocr) == (PdfType.MIXED, 14, [2])
    assert (sampled.pdf_type, sampled.pages_sampled, sampled.page_count) == (PdfType.TEXT_BASED, 8, 14)
    converted = process_pdf(data, sample=8)
    assert converted.pages_sampled == 14
    assert "Page 2 needs OCR" in converted.markdown


def test_every_kind_of_source_gives_the_same(mixed):
    with mixed.open("rb") as file:
        found = [process_pdf(source).markdown for source in (mixed, str(mixed), mixed.read_bytes(), file)]
        assert not file.closed
    assert "# Tenancy" in found[0]
    assert set(found) == {process_pdf(mixed, isolate=False).markdown}


def test_a_file_of_many_blocks_reaches_the_worker_whole():
    pdf = layouts.text_pages("Tenancy")
    pdf.Root.Padding = pdf.make_stream(bytes(3 << 20))
    assert "# Tenancy" in process_pdf(scans.as_file(pdf, compress_streams=False)).markdown


def test_a_scan_stops_before_extraction(scan):
    found = process_pdf(scan)
    assert (found.pdf_type, found.confidence, found.markdown) == (PdfType.SCANNED, 0.95, None)
    assert [(entry.page, entry.reasons) for entry in found.ocr_reasons_by_page] == [
        (n, ["scanned"]) for n in (1, 2, 3)
    ]


def test_metadata_and_page_count_are_pdf_inspectors(save):
    pdf = layouts.text_pages("One", "Two")
    for key, value in {
        "/Title": "Überblick 年報",
        "/Author": pikepdf.String(b"Caf\xe9 \x80"),
        "/Subject": pikepdf.String(b"\xef\xbb\xbfna\xc3\xafve"),
        "/Keywords": "",
        "/Creator": pikepdf.Name.NoString,
        "/CreationDate": "D:20240115103000+01'00'",
    }.items():
        pdf.docinfo[key] = value
    path = save(pdf)
    ours, theirs = detect_pdf_type(path), pdf_inspector.detect_pdf(str(path))
    assert (ours.title, ours.author, ours.subject) == ("Überblick 年報", "Café •", "naïve")
    for name in ("page_count", "pdf_type", "confidence", *PdfInfo.__struct_fields__):
        assert getattr(ours, name) == getattr(theirs, name), name


@pytest.mark.parametrize("name", ["zero_bytes", "html_error_page", "truncated", "user_password", "absent"])
def test_errors_begin_as_pdf_inspectors_do(name):
    path = str(CASES / f"{name}.pdf")
    with pytest.raises(ValueError) as theirs:
        pdf_inspector.detect_pdf(path)
    with pytest.raises(PdfError) as ours:
        detect_pdf_type(path)
    assert isinstance(ours.value, ValueError)
    assert str(ours.value).partition(": ")[0] == str(theirs.value).partition(": ")[0]


@pytest.mark.parametrize(
    ("arguments", "message"), [({"sample": 0}, "sample"), ({"ocr": "yes"}, "ocr"), ({"pages": [4]}, "has 3")]
)
def test_wrong_arguments(report, arguments, message):
    with pytest.raises(ValueError, match=message):
        process_pdf(report, **arguments)
