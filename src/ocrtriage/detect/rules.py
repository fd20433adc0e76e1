"""Evidence in, decision out. Nothing here reads a file."""

import math
from typing import NamedTuple

from ocrtriage.detection_settings import Thresholds
from ocrtriage.evidence import Evidence, Pixels
from ocrtriage.results import Reason

# With no text at all, this many path segments could be writing that no shape betrayed.
_BUSY_DRAWING = 40
_WORDS_TO_JUDGE_A_LAYER = 6


class Decision(NamedTuple):
    """While it wants more evidence, the reason is the one to give if none comes."""

    reason: Reason
    confidence: float
    layer: int
    wants_fonts: bool = False
    wants_pixels: bool = False


def decide(evidence: Evidence, limits: Thresholds) -> Decision:
    if evidence.damaged:
        return Decision(Reason.UNREADABLE, 1.0, 1)
    if evidence.overrun:
        return Decision(Reason.UNCERTAIN, 0.5, 1)
    text = _decide_text(evidence, limits)
    if text.wants_fonts or text.reason.needs_ocr:
        return text
    if evidence.pixels is not None:
        rest = _decide_pixels(evidence, evidence.pixels, limits)
        return (
            rest if rest.reason.needs_ocr else rest._replace(confidence=min(rest.confidence, text.confidence))
        )
    if evidence.pictures or (not evidence.chars and evidence.path_segments >= _BUSY_DRAWING):
        return _decide_area(evidence, limits)
    if not evidence.chars:
        return Decision(Reason.PICTURE if evidence.image_area else Reason.BLANK, 0.98, 2)
    return text


def _decide_text(evidence: Evidence, limits: Thresholds) -> Decision:
    # On a page with little else, a few wrong characters are all its text.
    enough = max(1, min(limits.garbled_chars, evidence.chars * 2 // 3), limits.garbled_chars // 2)
    garbled = Reason.BAD_OCR_LAYER if _mostly_hidden(evidence) and evidence.pictures else Reason.GARBLED_TEXT
    check = evidence.fonts
    if check is not None:
        if check.garbled_chars >= enough:
            return Decision(garbled, _sureness(check.garbled_chars / enough), 3)
        if check.garbled_chars + check.unsettled_chars >= enough:
            return Decision(Reason.UNCERTAIN, 0.5, 3)
        return Decision(Reason.TEXT, min(0.95, _sureness(check.garbled_chars / enough)), 3)
    if evidence.lost_chars >= enough:
        return Decision(garbled, 0.8, 1, wants_fonts=True)
    if evidence.lost_chars + evidence.doubtful_chars >= enough:
        return Decision(Reason.UNCERTAIN, 0.5, 1, wants_fonts=True)
    if evidence.chars >= limits.text_chars:
        return Decision(Reason.TEXT, 0.9 if evidence.lost_chars else 0.99, 1)
    return Decision(Reason.TEXT, 0.97, 2)


def _decide_area(evidence: Evidence, limits: Thresholds) -> Decision:
    page_sized = evidence.image_area >= limits.scan_area
    if page_sized and evidence.chars < limits.scan_chars:
        return Decision(Reason.SCANNED, 0.9, 2, wants_pixels=True)
    return Decision(Reason.UNCERTAIN, 0.5, 2, wants_pixels=True)


def _decide_pixels(evidence: Evidence, pixels: Pixels, limits: Thresholds) -> Decision:
    if pixels.like_neighbours:
        return Decision(Reason.SCANNED, 0.9, 2)
    has_layer = pixels.covered_letters >= max(limits.line_letters, pixels.loose_letters / 20)
    if has_layer and (_mostly_hidden(evidence) or pixels.covered_letters * 3 >= evidence.chars):
        return _decide_layer(pixels, limits)
    weight = _weight_of_loose_text(pixels, limits)
    sparse = evidence.chars < limits.text_chars
    if (
        sparse and evidence.image_area + bool(evidence.outline_shapes) >= limits.picture_area
    ) or not evidence.chars:
        weight = max(weight, pixels.marks / max(limits.scan_marks, 1))
        if evidence.chars < limits.scan_chars or not pixels.pictorial:
            weight = max(weight, pixels.loose_letters / max(limits.scan_letters, 1))
    if weight >= 1:
        return Decision(_kind_of_loose_text(evidence, pixels, limits), _sureness(weight), 3)
    reason = Reason.TEXT if evidence.chars else Reason.PICTURE if pixels.pictorial else Reason.BLANK
    return Decision(reason, min(0.97, _sureness(weight)), 3)


def _decide_layer(pixels: Pixels, limits: Thresholds) -> Decision:
    left_out = pixels.loose_letters / (pixels.loose_letters + pixels.covered_letters or 1)
    weight = min(pixels.loose_letters / max(limits.line_letters, 1), left_out / max(limits.layer_gap, 0.001))
    weight = max(weight, pixels.loose_letters / max(limits.layer_letters, 1))
    if pixels.layer_words >= _WORDS_TO_JUDGE_A_LAYER:
        wrong = 1 - pixels.layer_words_found / pixels.layer_words
        weight = max(weight, wrong / max(1 - limits.layer_agreement, 0.001))
    if pixels.layer_words_unsure >= max(_WORDS_TO_JUDGE_A_LAYER, pixels.layer_words):
        # Neither reading makes sense, as when one script was read as another.
        weight = max(weight, pixels.layer_oddity / max(limits.layer_oddity, 0.001))
    if weight >= 1:
        return Decision(Reason.BAD_OCR_LAYER, _sureness(weight), 3)
    if pixels.layer_unchecked:
        return Decision(Reason.UNCERTAIN, 0.5, 3)
    return Decision(Reason.GOOD_OCR_LAYER, min(0.93, _sureness(weight)), 3)


def _weight_of_loose_text(pixels: Pixels, limits: Thresholds) -> float:
    """1 at the threshold of a line or more."""
    return max(
        pixels.longest_loose_row / max(limits.line_letters, 1),
        pixels.phrase_letters / max(limits.phrase_letters, 1),
        pixels.loose_letters / max(limits.picture_letters, 1),
    )


def _kind_of_loose_text(evidence: Evidence, pixels: Pixels, limits: Thresholds) -> Reason:
    if pixels.outlined:
        return Reason.VECTOR_TEXT
    if _mostly_hidden(evidence):
        return Reason.BAD_OCR_LAYER
    stamped = evidence.image_area >= limits.picture_area and evidence.chars * 2 < pixels.loose_letters
    return Reason.SCANNED if stamped or evidence.chars < limits.scan_chars else Reason.IMAGE_TEXT


def _mostly_hidden(evidence: Evidence) -> bool:
    return evidence.hidden_chars * 2 > evidence.chars


def _sureness(weight: float) -> float:
    """0.5 for evidence just at its threshold, nearing 1 as it lies several times above or below."""
    if weight <= 0:
        return 0.99
    return round(min(0.99, 1 - 0.5 * math.exp(-1.5 * abs(math.log(weight)))), 3)
