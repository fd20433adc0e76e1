"""Every file of the sample archive, with its right answer."""

import json

import pytest
from support import evidence_record
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage import Reason, Verdict

LABELS = [json.loads(line) for line in (CASES / "labels.jsonl").read_text(encoding="utf-8").splitlines()]
each_case = pytest.mark.parametrize("label", LABELS, ids=[label["file"] for label in LABELS])


def classify(name, **options):
    return ocrtriage.inspect(CASES / name, isolate=False, **options)


@each_case
def test_just_the_pages_that_need_ocr_are_flagged(label):
    result = classify(label["file"])
    evidence_record.check(label["file"], 3, result)
    if label["status"] != "ok":
        assert result.verdict == label["status"].upper()
        return
    assert (result.page_count, list(result.pages_needing_ocr)) == (label["pages"], label["needs_ocr"])
    assert Reason.UNCERTAIN not in {page.reason for page in result.pages}
    assert not result.damaged


@each_case
def test_depth_2_flags_whatever_the_pixels_would(label):
    result = classify(label["file"], depth=2)
    evidence_record.check(label["file"], 2, result)
    assert set(label["needs_ocr"]) <= set(result.pages_needing_ocr)
    assert all(page.layer < 3 for page in result.pages)


@pytest.mark.parametrize(
    ("name", "verdict", "reasons"),
    [
        ("digital_plain", Verdict.SKIP, {"text"}),
        ("blank_file", Verdict.SKIP, {"blank"}),
        ("blank_scan_noise", Verdict.SKIP, {"blank"}),
        ("photo_only", Verdict.SKIP, {"text", "picture"}),
        ("ocr_layer_invisible", Verdict.SKIP, {"good_ocr_layer"}),
        ("scan_after_digital_cover", Verdict.PARTIAL, {"text", "scanned"}),
        ("scan_with_blank_backs", Verdict.OCR_REQUIRED, {"scanned", "blank"}),
        ("scan_bates_stamp", Verdict.PARTIAL, {"text", "scanned"}),
        ("scan_layer_misread", Verdict.OCR_REQUIRED, {"bad_ocr_layer"}),
        ("outlines_page", Verdict.PARTIAL, {"text", "vector_text"}),
        ("font_wrong_letters", Verdict.OCR_REQUIRED, {"garbled_text"}),
    ],
)
def test_verdicts_and_reasons(name, verdict, reasons):
    result = classify(f"{name}.pdf")
    assert (result.verdict, {page.reason for page in result.pages}) == (verdict, reasons)


def test_plain_text_is_settled_by_the_first_stage():
    assert {page.layer for page in classify("digital_plain.pdf").pages} == {1}
