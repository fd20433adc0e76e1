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
    decision = _decide_by_layers(evidence, limits)
    check = evidence.cross_check
    if check is None or decision.reason.needs_ocr:
        return decision
    disputed = check.letters - check.shared_letters
    if disputed >= limits.garbled_chars and check.shared_letters < limits.extractor_agreement * check.letters:
        return Decision(Reason.UNCERTAIN, 0.5, decision.layer)
    return decision


def _decide_by_layers(evidence: Evidence, limits: Thresholds) -> Decision:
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
    weight = max(_weight_beside_text(pixels, limits), _weight_alone(evidence, pixels, limits))
    if weight >= 1:
        return Decision(_kind_of_loose_text(evidence, pixels, limits), _sureness(weight), 3)
    reason = Reason.TEXT if evidence.chars else Reason.PICTURE if pixels.pictorial else Reason.BLANK
    return Decision(reason, min(0.97, _sureness(weight)), 3)


def _decide_layer(pixels: Pixels, limits: Thresholds) -> Decision:
    loose = pixels.loose_letters - pixels.tall_letters // 2
    left_out = loose / (loose + pixels.covered_letters or 1)
    weight = min(_over(loose, limits.line_letters), _over(left_out, limits.layer_gap))
    weight = max(weight, _over(loose, limits.layer_letters))
    lacking = pixels.layer_words - pixels.layer_words_found
    if pixels.layer_words >= _WORDS_TO_JUDGE_A_LAYER or lacking > 3:
        # The probe is sure only of easy words. Once those show slips, malformed words are slips
        # too, and each stands for another that looks well formed.
        slips = lacking > (1 if pixels.layer_oddity >= limits.layer_oddity / 3 else 2)
        wrong = lacking / pixels.layer_words + (2 * pixels.layer_oddity if slips else 0)
        weight = max(weight, _over(wrong, 1 - limits.layer_agreement))
    if pixels.layer_words_unsure >= max(_WORDS_TO_JUDGE_A_LAYER, pixels.layer_words):
        # Neither reading makes sense, as when one script was read as another.
        weight = max(weight, _over(pixels.layer_oddity, limits.layer_oddity))
    if weight >= 1:
        return Decision(Reason.BAD_OCR_LAYER, _sureness(weight), 3)
    if pixels.layer_unchecked:
        return Decision(Reason.UNCERTAIN, 0.5, 3)
    return Decision(Reason.GOOD_OCR_LAYER, min(0.93, _sureness(weight)), 3)


def _weight_beside_text(pixels: Pixels, limits: Thresholds) -> float:
    return max(
        _over(pixels.longest_loose_row, limits.line_letters),
        _over(pixels.phrase_letters, limits.phrase_letters),
        _over(pixels.loose_letters, limits.picture_letters),
    )


def _weight_alone(evidence: Evidence, pixels: Pixels, limits: Thresholds) -> float:
    """On a page with little text of its own, far less ink is worth reading."""
    if evidence.chars >= limits.text_chars or evidence.small:
        return 0.0
    if evidence.chars and not evidence.outline_shapes and evidence.image_area < limits.picture_area:
        return _over(pixels.loose_letters, max(limits.line_letters, 3 * evidence.chars))
    captioned = evidence.chars >= limits.scan_chars and pixels.pictorial
    letters = 0.0 if captioned else _over(pixels.loose_letters, limits.scan_letters)
    return max(letters, _over(pixels.marks, limits.scan_marks))


def _kind_of_loose_text(evidence: Evidence, pixels: Pixels, limits: Thresholds) -> Reason:
    if pixels.outlined:
        return Reason.VECTOR_TEXT
    if _mostly_hidden(evidence):
        return Reason.BAD_OCR_LAYER
    stamped = evidence.image_area >= limits.picture_area and evidence.chars * 2 < pixels.loose_letters
    return Reason.SCANNED if stamped or evidence.chars < limits.scan_chars else Reason.IMAGE_TEXT


def _mostly_hidden(evidence: Evidence) -> bool:
    return evidence.hidden_chars * 2 > evidence.chars


def _over(found: float, threshold: float) -> float:
    """A weight: 1 for evidence that just meets its threshold."""
    return found / max(threshold, 0.001)


def _sureness(weight: float) -> float:
    """0.5 for evidence just at its threshold, nearing 1 as it lies several times above or below."""
    if weight <= 0:
        return 0.99
    return round(min(0.99, 1 - 0.5 * math.exp(-1.5 * abs(math.log(weight)))), 3)
