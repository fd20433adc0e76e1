"""The rule function, on evidence alone."""

import pytest

from ocrtriage import Reason, Verdict
from ocrtriage.detect.rules import decide
from ocrtriage.model.evidence import Evidence, FontCheck, Pixels
from ocrtriage.model.thresholds import Thresholds
from ocrtriage.model.verdicts import verdict_for

WHOLE_PAGE = {"image_area": 0.9, "pictures": ((0, 0, 1, 0.9),)}
CORNER = {"image_area": 0.1, "pictures": ((0, 0, 0.5, 0.2),)}
LAYER = {"chars": 900, "hidden_chars": 900, **WHOLE_PAGE}


def test_doubt_asks_for_the_next_stage_and_ends_in_ocr_if_none_comes():
    picture = decide(Evidence(chars=900, **CORNER), Thresholds())
    font = decide(Evidence(chars=900, doubtful_chars=900), Thresholds())
    assert (picture.wants_pixels, picture.reason) == (True, Reason.UNCERTAIN)
    assert (font.wants_fonts, font.reason) == (True, Reason.UNCERTAIN)


@pytest.mark.parametrize(
    ("evidence", "change", "before", "after"),
    [
        (Evidence(chars=19, **WHOLE_PAGE), {"scan_chars": 19}, "scanned", "uncertain"),
        (Evidence(**WHOLE_PAGE), {"scan_area": 0.95}, "scanned", "uncertain"),
        (Evidence(chars=79, pixels=Pixels(marks=20), **WHOLE_PAGE), {"text_chars": 79}, "image_text", "text"),
        (
            Evidence(chars=9, pixels=Pixels(loose_letters=15), **CORNER),
            {"picture_area": 0.1},
            "text",
            "scanned",
        ),
        (
            Evidence(chars=900, fonts=FontCheck(garbled_chars=16)),
            {"garbled_chars": 17},
            "garbled_text",
            "text",
        ),
        (
            Evidence(chars=900, pixels=Pixels(longest_loose_row=26)),
            {"line_letters": 27},
            "image_text",
            "text",
        ),
        (Evidence(chars=900, pixels=Pixels(phrase_letters=50)), {"phrase_letters": 51}, "image_text", "text"),
        (Evidence(chars=900, pixels=Pixels(loose_letters=90)), {"picture_letters": 91}, "image_text", "text"),
        (Evidence(pixels=Pixels(loose_letters=10), **WHOLE_PAGE), {"scan_letters": 11}, "scanned", "blank"),
        (Evidence(pixels=Pixels(marks=12), **WHOLE_PAGE), {"scan_marks": 13}, "scanned", "blank"),
    ],
)
def test_each_threshold_moves_its_decision(evidence, change, before, after):
    assert [decide(evidence, limits).reason for limits in (Thresholds(), Thresholds(**change))] == [
        before,
        after,
    ]


CONFIRMED = {"layer_words": 6, "layer_words_found": 6}


@pytest.mark.parametrize(
    "read", [{}, {"layer_words": 2}, {"layer_words_unsure": 9}, {"layer_unchecked": True}]
)
def test_a_layer_passes_only_on_words_that_were_found(read):
    evidence = Evidence(pixels=Pixels(covered_letters=900, layer_oddity=0.1, **read), **LAYER)
    assert decide(evidence, Thresholds()).reason is Reason.UNCERTAIN
    odd = Reason.UNCERTAIN if "layer_unchecked" in read else Reason.BAD_OCR_LAYER
    assert decide(evidence, Thresholds(layer_oddity=0.1)).reason is odd


@pytest.mark.parametrize(
    ("pixels", "change"),
    [
        (Pixels(covered_letters=400, loose_letters=100, **CONFIRMED), {"layer_gap": 0.25}),
        (Pixels(covered_letters=4000, loose_letters=150, **CONFIRMED), {"layer_letters": 151}),
        (Pixels(covered_letters=900, lost_letters=60, **CONFIRMED), {"layer_agreement": 0.9}),
        (Pixels(covered_letters=900, lost_letters=60, **CONFIRMED), {"misspelt_chars": 61}),
        (Pixels(covered_letters=900, junk_letters=50, **CONFIRMED), {"phrase_letters": 51}),
    ],
)
def test_each_layer_threshold_moves_its_decision(pixels, change):
    evidence = Evidence(pixels=pixels, **LAYER)
    assert decide(evidence, Thresholds()).reason is Reason.BAD_OCR_LAYER
    assert decide(evidence, Thresholds(**change)).reason is Reason.GOOD_OCR_LAYER


def test_confidence_falls_towards_a_threshold_from_both_sides():
    scores = [
        decide(Evidence(chars=900, pixels=Pixels(longest_loose_row=letters)), Thresholds()).confidence
        for letters in (2, 12, 24, 26, 30, 60, 200)
    ]
    assert scores[0] > scores[1] > scores[2] > scores[3] < scores[4] < scores[5] < scores[6]


@pytest.mark.parametrize(
    ("reasons", "verdict"),
    [
        ("blank picture", Verdict.SKIP),
        ("text good_ocr_layer", Verdict.SKIP),
        ("scanned blank picture", Verdict.OCR_REQUIRED),
        ("unreadable good_ocr_layer", Verdict.PARTIAL),
    ],
)
def test_a_files_verdict_follows_its_pages(reasons, verdict):
    assert verdict_for(map(Reason, reasons.split())) is verdict
