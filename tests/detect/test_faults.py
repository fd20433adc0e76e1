"""Corners of the PDF standard, and faults that users of other tools have met. Each file has one."""

from pathlib import Path

import pytest

import ocrtriage
from ocrtriage import Reason

FAULTS = Path(__file__).parents[1] / "fixtures" / "faults"
REASONS = {
    "actualtext_space": Reason.GARBLED_TEXT,
    "annot_dict_no_as": Reason.SCANNED,
    "cad_stroke_notes": Reason.VECTOR_TEXT,
    "digital_words_glued": Reason.GARBLED_TEXT,
    "font_digits_nul": Reason.GARBLED_TEXT,
    "font_legacy_cyrillic": Reason.GARBLED_TEXT,
    "font_ligatures_wrong": Reason.GARBLED_TEXT,
    "identity_labelled_japan1": Reason.GARBLED_TEXT,
    "tex_accents_apart": Reason.GARBLED_TEXT,
    "type3_scan_glyph": Reason.SCANNED,
    "userunit10_scan_ccitt": Reason.SCANNED,
}


@pytest.mark.parametrize("name", REASONS)
def test_the_page_is_flagged_for_its_fault(name):
    assert ocrtriage.inspect(FAULTS / f"{name}.pdf", isolate=False).pages[0].reason is REASONS[name]


def test_ocr_gives_glued_words_their_spaces():
    assert "had not visited our factory" in ocrtriage.extract(FAULTS / "digital_words_glued.pdf").text
